// The whole dynasweep command line, with one more system and one more job.

#include "dynasweep/chaos/trace.hpp"
#include "dynasweep/cli/command_line.hpp"
#include "dynasweep/dynamics/compiled_system.hpp"
#include "dynasweep/jobs/integration_settings.hpp"

namespace {

using namespace dynasweep;

struct VanDerPol {
  static constexpr std::size_t dimension = 2, parameter_count = 1;

  static SystemInfo info() {
    return {.name = "van-der-pol",
            .summary = "a relaxation oscillator",
            .equations = "x' = v\nv' = mu (1 - x^2) v - x\n",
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
};

}  // namespace

int main(int argc, char** argv) {
  Catalogue catalogue = builtin_catalogue();
  catalogue.systems.push_back(make_system<VanDerPol>());
  catalogue.jobs.push_back(std::make_shared<PeriodJob>());
  return run_command_line(argc, argv, catalogue);
}
