#include "dynasweep/chaos/regime.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "dynasweep/chaos/spectrum.hpp"
#include "dynasweep/core/error.hpp"
#include "dynasweep/jobs/integration_settings.hpp"
#include "kinds.hpp"
#include "presentation/kinds.hpp"

namespace dynasweep {
namespace {

/// Puts results into rows. The columns are looked up once, as a batch may hold thousands of short tasks.
class RowWriter {
 public:
  RowWriter(Records& records, const Words& variables, std::size_t exponents) : records_(records) {
    for (std::size_t k = 1; k <= exponents; ++k) {
      exponents_.push_back({records.column(fmt::format("lyapunov_{}", k)),
                            records.column(fmt::format("lyapunov_{}_error", k))});
    }
    for (const std::string& x : variables) {
      variables_.push_back({records.column(x + "_end"), records.column(x + "_min"),
                            records.column(x + "_max"), records.column(x + "_rms")});
    }
  }

  void operator()(std::size_t row, const RegimeResult& result) const {
    const OrbitHistory& history = result.history;
    const bool escaped = result.outcome == Outcome::escaped;
    const double t_reached = history.segments.back().t_stop;
    records_.set(row, regime_, static_cast<double>(result.regime));
    records_.set(row, t_reached_, t_reached);
    if (escaped) records_.set(row, escape_time_, t_reached);
    for (std::size_t i = 0; i < variables_.size(); ++i) records_.set(row, variables_[i].end, result.end[i]);
    if (history.span() > 0) write_averages(row, history);
    if (keeps_history_) records_.store(row, "history", running_exponents(history));
    if (escaped) return records_.finish(row, Status::ok);
    records_.finish(row, status_of(result.outcome), std::string(result.message));
  }

 private:
  struct ExponentColumns {
    std::size_t value, error;
  };
  struct VariableColumns {
    std::size_t end, min, max, rms;
  };

  void write_averages(std::size_t row, const OrbitHistory& history) const {
    const std::vector<Exponent> spectrum = lyapunov_spectrum(history);
    double sum = 0;
    for (std::size_t k = 0; k < spectrum.size() && std::isfinite(spectrum[k].value); ++k) {
      records_.set(row, exponents_[k].value, spectrum[k].value);
      records_.set(row, exponents_[k].error, spectrum[k].error);
      sum += spectrum[k].value;
    }
    if (history.lost_dimensions == 0) {
      if (spectrum.size() == variables_.size()) records_.set(row, sum_, sum);
      records_.set(row, divergence_, history.divergence);
    }
    records_.set(row, kaplan_yorke_, kaplan_yorke_dimension(spectrum, variables_.size()));
    records_.set(row, megno_, history.megno);
    const std::size_t last = history.segments.size() - 1;
    for (std::size_t i = 0; i < variables_.size(); ++i) {
      records_.set(row, variables_[i].min, history.lowest(i, 1, last));
      records_.set(row, variables_[i].max, history.highest(i, 1, last));
      records_.set(row, variables_[i].rms, std::sqrt(std::max(0.0, history.mean_squares[i])));
    }
  }

  std::vector<double> running_exponents(const OrbitHistory& history) const {
    std::vector<double> rows;
    for (std::size_t mark = 1; mark < history.segments.size(); ++mark) {
      double largest = history.rate(0, 0, mark);
      for (std::size_t k = 1; k < exponents_.size(); ++k)
        largest = std::max(largest, history.rate(k, 0, mark));
      rows.insert(rows.end(), {history.segments[mark].t_stop, largest});
    }
    return rows;
  }

  Records& records_;
  bool keeps_history_ = records_.keeps("history");
  std::size_t regime_ = records_.column("regime");
  std::size_t t_reached_ = records_.column("t_reached");
  std::size_t escape_time_ = records_.column("escape_time");
  std::size_t sum_ = records_.column("lyapunov_sum");
  std::size_t divergence_ = records_.column("divergence");
  std::size_t kaplan_yorke_ = records_.column("kaplan_yorke");
  std::size_t megno_ = records_.column("megno");
  std::vector<ExponentColumns> exponents_;
  std::vector<VariableColumns> variables_;
};

class RegimeJob final : public Job {
 public:
  JobInfo info() const override {
    return {.kind = "regime",
            .summary = "Lyapunov exponents and a verdict on each orbit",
            .revision = 2,
            .revision_notes = {new_integrator_note()}};
  }

  void present(Presentation& shown) const override { jobs::present_regime(shown); }

  std::vector<SettingSpec> settings(const Subject& subject) const override {
    using enum SettingType;
    const SystemInfo& system = subject.system->info();
    const auto dimension = static_cast<double>(system.variables.size());
    std::vector<SettingSpec> specs = integration_settings(system, system.horizons.regime, 1e-9);
    specs.insert(
        specs.end(),
        {{"exponents",
          integer,
          "how many Lyapunov exponents; the verdict needs only one",
          std::min(dimension, 8.0),
          {1, dimension}},
         {"transient", real, "the time that the averages leave out; by default a tenth of the time to t_end",
          std::nullopt, not_negative},
         {"t_max", real, "undecided orbits go on until then; by default t_end"}});
    return specs;
  }

  void resolve(const Subject& /*subject*/, Settings& settings) const override {
    const double t_end = settings.real("t_end");
    require_forward_time(settings);
    settings.set_default("transient", time_span(settings) / 10);
    settings.set_default("t_max", t_end);
    require_transient_before_end(settings);
    if (settings.real("t_max") < t_end)
      throw SettingError("t_max", fmt::format("t_max must be at least t_end, which is {}", t_end));
  }

  Outputs outputs(const Subject& subject, const Settings& settings) const override {
    using enum ColumnType;
    Outputs outputs{
        .columns = {{"regime", label, "the verdict", regime_names()}},
        .arrays = {
            {"history", "the largest exponent as it converges", {"t", "lyapunov_1"}, segment_count, false}}};
    auto& columns = outputs.columns;
    for (std::size_t k = 1; k <= settings.count("exponents"); ++k) {
      columns.push_back({fmt::format("lyapunov_{}", k), real, "a Lyapunov exponent, largest first"});
      columns.push_back({fmt::format("lyapunov_{}_error", k), real, "its scatter and drift over the time"});
    }
    columns.insert(columns.end(),
                   {{"lyapunov_sum", real, "the sum of a full spectrum, which should equal the divergence"},
                    {"divergence", real, "the mean divergence of the flow along the orbit"},
                    {"kaplan_yorke", real, "the Kaplan-Yorke dimension, where the exponents suffice"},
                    {"megno", real, "the mean MEGNO: at most about 2 on a regular orbit"},
                    {"t_reached", real, "the time to which the orbit was followed"},
                    {"escape_time", real, "when it passed the escape radius"}});
    add_variable_columns(columns, subject, "_end", "the last state");
    add_variable_columns(columns, subject, "_min", "the least value after the transient");
    add_variable_columns(columns, subject, "_max", "the greatest value after the transient");
    add_variable_columns(columns, subject, "_rms", "the root mean square after the transient");
    return outputs;
  }

  Demand demand(const Subject& subject, const Settings& settings) const override {
    return integration_demand(*subject.system, settings, settings.count("exponents"));
  }

  Settings pilot(const Subject& subject, const Settings& settings) const override {
    return shortened(settings, subject.system->info().horizons.regime / 4);
  }

  void run(const Batch& batch, Records& records) const override {
    const RegimeOptions options{.integration = integration_options(batch),
                                .exponents = batch.settings.count("exponents"),
                                .transient = batch.settings.real("transient"),
                                .t_max = batch.settings.real("t_max")};
    map_regimes(*batch.subject.system, batch.points, options,
                RowWriter(records, batch.subject.variables(), options.exponents));
  }
};

}  // namespace

std::shared_ptr<const Job> make_regime_job() { return std::make_shared<RegimeJob>(); }

}  // namespace dynasweep
