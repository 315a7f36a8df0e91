// The whole dynasweep command line, with one more system and one more job, which brings its own table,
// figure and methods text.

#include "dynasweep/chaos/trace.hpp"
#include "dynasweep/cli/command_line.hpp"
#include "dynasweep/dynamics/compiled_system.hpp"
#include "dynasweep/jobs/integration_settings.hpp"
#include "dynasweep/report/presentation.hpp"

namespace {

using namespace dynasweep;

struct VanDerPol {
  static constexpr std::size_t dimension = 2, parameter_count = 1;

  static SystemInfo info() {
    return {.name = "van-der-pol",
            .summary = "a relaxation oscillator",
            .variables = {"x", "v"},
            .parameters = {{"mu", 1}},
            .initial = {2, 0}};
  }

  template <class T, class K>
  static std::array<T, 2> rhs(const std::array<T, 2>& state, const std::array<K, 1>& parameters, K /*time*/) {
    const auto& [x, v] = state;
    const auto& [mu] = parameters;
    return {v, mu * (1 - x * x) * v - x};
  }
};

/// `table --view frequencies`: a row for each combination of the inputs.
report::Table frequencies_table(const report::Selection& selection, const report::TableRequest& request) {
  report::GroupedTable table(selection, input_keys(selection, selection.all_rows(), request.by),
                             "periods and frequencies");
  for (const report::Rows& rows : table.groups()) {
    const double period = report::median(table.values("period", rows));
    table.add_row(rows);
    table.put({.name = "period", .digits = 6}, period);
    table.put({.name = "frequency", .digits = 6}, 1 / period);
  }
  return table.finish();
}

/// `plot ARCHIVE periods`: the period against the input with the most values.
report::Figure draw_periods(const report::Scene& scene) {
  const Words inputs = ranked_axes(scene.selection, scene.rows);
  if (inputs.empty()) throw InputError("periods needs an input that varies");
  const Column& input = scene.numeric_column(inputs.front());
  const Column& period = scene.numeric_column("period");
  Array points{.columns = {input.spec.name, "period"}};
  for (const std::size_t row : scene.rows)
    points.values.insert(points.values.end(), {input.values[row], period.values[row]});

  report::Figure figure({.width = 4, .height = 2.5}, 1);
  const report::Panel panel{
      .x = report::axis_around(input.spec.name, report::column_of(points, 0)),
      .y = report::axis_around("period", report::column_of(points, 1)),
      .layers = {report::layer(figure.add_data(points), 0, 1, report::circles(report::series_colour(0)))}};
  figure.add_facet("", {panel});
  figure.add_caption("The period against " + input.spec.name + ".");
  return figure;
}

class PeriodJob final : public Job {
 public:
  JobInfo info() const override {
    return {.kind = "period", .summary = "the time between maxima of the first variable"};
  }

  std::vector<SettingSpec> settings(const Subject& subject) const override {
    return integration_settings(subject.system->info(), subject.system->info().horizons.series);
  }

  Outputs outputs(const Subject& /*subject*/, const Settings& /*settings*/) const override {
    return {.columns = {
                {"period", ColumnType::real, "from the first two maxima in the second half of the time"}}};
  }

  Demand demand(const Subject& subject, const Settings& settings) const override {
    return integration_demand(*subject.system, settings, 0);
  }

  void run(const Batch& batch, Records& records) const override {
    const TraceOptions options{.integration = integration_options(batch),
                               .transient = batch.settings.real("t_end") / 2,
                               .maxima = 0,
                               .most_events = 2};
    trace_orbits(*batch.subject.system, batch.points, options, [&](std::size_t row, const Trace& trace) {
      const std::vector<double>& maxima = trace.maxima.rows;
      if (trace.maxima.count >= 2) records.set(row, "period", maxima[maxima.size() / 2] - maxima[0]);
      records.finish(row, status_of(trace.outcome));
    });
  }

  void present(Presentation& shown) const override {
    shown.score = "period";
    shown.tables = {
        {.name = "frequencies", .make = frequencies_table, .options = {"--by"}, .columns = {"period"}}};
    shown.figures = {{.name = "periods", .draw = draw_periods, .column = "period"}};
    shown.methods = {
        {"Each orbit was integrated to t = {t_end}, and its period taken from the first two maxima in the "
         "second half of that time."}};
  }
};

}  // namespace

int main(int argc, char** argv) {
  Catalogue catalogue = builtin_catalogue();
  catalogue.systems.push_back(make_system<VanDerPol>());
  catalogue.jobs.push_back(std::make_shared<PeriodJob>());
  return run_command_line(argc, argv, catalogue);
}
