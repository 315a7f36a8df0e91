#include <algorithm>
#include <cmath>
#include <limits>

#include "dynasweep/chaos/trace.hpp"
#include "dynasweep/core/error.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/dynamics/sampling.hpp"
#include "dynasweep/jobs/integration_settings.hpp"
#include "kinds.hpp"
#include "presentation/kinds.hpp"

namespace dynasweep {
namespace {

const Words directions{"rising", "falling", "both"};

/// Even times from the end of the transient to `t_end`.
std::vector<double> sample_times(const Settings& settings) {
  const double t_start = settings.real("t_start"), t_end = settings.real("t_end");
  return even_times(t_start + std::copysign(settings.real("transient"), t_end - t_start), t_end,
                    settings.count("samples"));
}

/// Without `max_events`, a list holds all that the orbit meets.
ArraySpec event_list(ArraySpec list, const Settings& settings, std::string_view asked_for_by) {
  if (!settings.has(asked_for_by)) return list;
  list.open_ended = !settings.has("max_events");
  if (!list.open_ended) list.max_rows = settings.count("max_events");
  return list;
}

class OrbitJob final : public Job {
 public:
  JobInfo info() const override {
    return {.kind = "orbit",
            .summary = "the series, Poincare section and local maxima of each orbit",
            .revision = 2,
            .revision_notes = {new_integrator_note()}};
  }

  void present(Presentation& shown) const override { jobs::present_orbit(shown); }

  std::vector<SettingSpec> settings(const Subject& subject) const override {
    using enum SettingType;
    const SystemInfo& system = subject.system->info();
    std::vector<SettingSpec> specs = integration_settings(system, system.horizons.series);
    specs.insert(specs.end(),
                 {{"transient", real, "the series and the events start once this much time has passed", 0.0,
                   not_negative},
                  {"samples", integer, "even samples of the series, both ends included", 2001.0, {0, 1e8}},
                  {"section.variable",
                   word,
                   "the variable that is constant on the section; by default there is no section",
                   std::nullopt,
                   {},
                   system.variables},
                  {"section.value", real, "its value there; by default 0"},
                  {"section.direction",
                   word,
                   "which crossings count; by default rising",
                   std::nullopt,
                   {},
                   directions},
                  {"maxima",
                   word,
                   "the variable whose local maxima to find; by default none",
                   std::nullopt,
                   {},
                   system.variables},
                  {"max_events",
                   integer,
                   "store only the first so many crossings, and maxima; by default all",
                   std::nullopt,
                   {1, 1e8}}});
    return specs;
  }

  void resolve(const Subject& /*subject*/, Settings& settings) const override {
    require_transient_before_end(settings);
    for (const char* detail : {"section.value", "section.direction"}) {
      if (settings.has(detail) && !settings.has("section.variable"))
        throw SettingError(detail, "a section needs a 'variable'");
    }
    if (settings.has("section.variable")) {
      settings.set_default("section.value", 0.0);
      settings.set_default("section.direction", "rising");
    }
  }

  Outputs outputs(const Subject& subject, const Settings& settings) const override {
    using enum ColumnType;
    const Words columns = time_and(subject.variables());
    Outputs outputs{
        .columns = {{"t_reached", real, "the time to which the orbit was followed"}},
        .arrays = {
            {"series", "the states at even times", columns, settings.count("samples")},
            event_list({"section", "the crossings of the section", columns}, settings, "section.variable"),
            event_list({"maxima", "the states at the local maxima", columns}, settings, "maxima")}};
    add_variable_columns(outputs.columns, subject, "_end", "the last state");
    outputs.columns.insert(
        outputs.columns.end(),
        {{"crossings", integer, "how often the orbit crossed the section"},
         {"maxima_count", integer, "how many local maxima it had"},
         {"events_dropped", integer, "crossings and maxima beyond max_events: counted, but not stored"}});
    return outputs;
  }

  Demand demand(const Subject& subject, const Settings& settings) const override {
    Demand demand = integration_demand(*subject.system, settings, 0);
    const double values = settings.real("samples") * static_cast<double>(subject.variables().size());
    const bool has_events = settings.has("section.variable") || settings.has("maxima");
    demand.seconds = demand.seconds * (has_events ? 4 : 1) + 2e-8 * values;
    demand.memory_bytes += values * sizeof(double) * static_cast<double>(demand.lanes);
    return demand;
  }

  Settings pilot(const Subject& subject, const Settings& settings) const override {
    Settings brief = shortened(settings, subject.system->info().horizons.series);
    brief.set("samples", std::min(settings.real("samples"), 1e4));
    return brief;
  }

  void run(const Batch& batch, Records& records) const override {
    const Settings& settings = batch.settings;
    const Words& variables = batch.subject.variables();
    const std::vector<double> times =
        records.keeps("series") ? sample_times(settings) : std::vector<double>();
    TraceOptions options{
        .integration = integration_options(batch), .times = times, .transient = settings.real("transient")};
    if (settings.has("section.variable")) {
      options.section = {index_of(variables, settings.word("section.variable")),
                         settings.real("section.value"),
                         static_cast<Direction>(index_of(directions, settings.word("section.direction")))};
    }
    if (settings.has("maxima")) options.maxima = index_of(variables, settings.word("maxima"));
    options.most_events =
        settings.has("max_events") ? settings.count("max_events") : std::numeric_limits<std::size_t>::max();

    const std::size_t t_reached = records.column("t_reached");
    const std::size_t first_end = records.column(variables.front() + "_end");
    trace_orbits(*batch.subject.system, batch.points, options, [&](std::size_t row, Trace trace) {
      records.set(row, t_reached, trace.t_reached);
      for (std::size_t i = 0; i < trace.end.size(); ++i) records.set(row, first_end + i, trace.end[i]);
      if (!times.empty())
        records.store(row, "series", rows_with_times(times, trace.samples, variables.size()));
      if (options.section || options.maxima) write_events(options, trace, row, records);
      records.finish(row, status_of(trace.outcome), std::move(trace.message));
    });
  }

 private:
  static void write_events(const TraceOptions& options, Trace& trace, std::size_t row, Records& records) {
    const auto excess = [&](const Events& events) {
      return events.count - std::min(events.count, options.most_events);
    };
    if (options.section) records.set(row, "crossings", static_cast<double>(trace.crossings.count));
    if (options.maxima) records.set(row, "maxima_count", static_cast<double>(trace.maxima.count));
    records.set(row, "events_dropped", static_cast<double>(excess(trace.crossings) + excess(trace.maxima)));
    records.store(row, "section", std::move(trace.crossings.rows));
    records.store(row, "maxima", std::move(trace.maxima.rows));
  }
};

}  // namespace

std::shared_ptr<const Job> make_orbit_job() { return std::make_shared<OrbitJob>(); }

}  // namespace dynasweep
