#include "dynasweep/chaos/regime.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/jobs/integration_settings.hpp"
#include "kinds.hpp"
#include "presentation/kinds.hpp"

namespace dynasweep {
namespace {

/// Puts results into rows. The columns are looked up once, as a batch may hold thousands of short tasks.
class RowWriter {
 public:
  RowWriter(Records& records, const Words& variables, std::size_t exponents) : records_(records) {
    using Result = RegimeResult;
    for (const auto& [name, field] : {std::pair("t_reached", &Result::t_reached),
                                      {"turns", &Result::turns},
                                      {"escape_time", &Result::escape_time},
                                      {"divergence", &Result::divergence},
                                      {"megno", &Result::megno},
                                      {"rotation", &Result::rotation},
                                      {"period", &Result::period},
                                      {"peaks", &Result::peaks},
                                      {"forcing_periods", &Result::forcing_periods},
                                      {"multiplier", &Result::multiplier}}) {
      numbers_.emplace_back(records.column(name), field);
    }
    for (std::size_t k = 1; k <= exponents; ++k) {
      exponents_.push_back({records.column(fmt::format("lyapunov_{}", k)),
                            records.column(fmt::format("lyapunov_{}_error", k))});
    }
    for (const std::string& x : variables) {
      variables_.push_back({records.column(x + "_end"), records.column(x + "_min"),
                            records.column(x + "_max"), records.column(x + "_mean"),
                            records.column(x + "_rms")});
    }
  }

  void operator()(std::size_t row, const RegimeResult& result) const {
    // Sliding makes some numbers infinite, and their cells stay empty.
    const auto set = [&](std::size_t column, double value) {
      if (std::isfinite(value)) records_.set(row, column, value);
    };
    if (result.regime) set(regime_, static_cast<double>(*result.regime));
    for (const auto& [column, field] : numbers_) set(column, result.*field);
    for (std::size_t i = 0; i < variables_.size(); ++i) set(variables_[i].end, result.end[i]);
    for (std::size_t i = 0; i < result.statistics.size(); ++i) {
      set(variables_[i].min, result.statistics[i].lowest);
      set(variables_[i].max, result.statistics[i].highest);
      set(variables_[i].mean, result.statistics[i].mean);
      set(variables_[i].rms, result.statistics[i].rms);
    }
    double sum = 0;
    for (std::size_t k = 0; k < result.spectrum.size(); ++k) {
      set(exponents_[k].value, result.spectrum[k].value);
      if (std::isfinite(result.spectrum[k].value)) set(exponents_[k].error, result.spectrum[k].error);
      sum += result.spectrum[k].value;
    }
    if (result.spectrum.size() == variables_.size()) set(sum_, sum);
    set(kaplan_yorke_, kaplan_yorke_dimension(result.spectrum, variables_.size()));
    if (keeps_history_) records_.store(row, "history", result.convergence);
    if (result.regime) return records_.finish(row, Status::ok);
    records_.finish(row, status_of(result.ending.outcome), result.ending.message);
  }

 private:
  struct ExponentColumns {
    std::size_t value, error;
  };
  struct VariableColumns {
    std::size_t end, min, max, mean, rms;
  };

  Records& records_;
  bool keeps_history_ = records_.keeps("history");
  std::size_t regime_ = records_.column("regime");
  std::size_t sum_ = records_.column("lyapunov_sum");
  std::size_t kaplan_yorke_ = records_.column("kaplan_yorke");
  std::vector<std::pair<std::size_t, double RegimeResult::*>> numbers_;
  std::vector<ExponentColumns> exponents_;
  std::vector<VariableColumns> variables_;
};

class RegimeJob final : public Job {
 public:
  JobInfo info() const override {
    RevisionNote note = new_integrator_note();
    note.reason += ", and verdicts follow new rules";
    note.new_defaults.insert(note.new_defaults.end(), {"t_end", "t_max", "transient", "precision", "maxima"});
    return {.kind = "regime",
            .summary = "Lyapunov exponents and a verdict on each orbit",
            .revision = 2,
            .revision_notes = {note}};
  }

  void present(Presentation& shown) const override { jobs::present_regime(shown); }

  std::vector<SettingSpec> settings(const Subject& subject) const override {
    using enum SettingType;
    const SystemInfo& system = subject.system->info();
    const auto dimension = static_cast<double>(system.variables.size());
    std::vector<SettingSpec> specs = integration_settings(system, system.horizons.regime, std::nullopt);
    specs.front() = {
        "t_end", real, "the time to integrate to; with auto, until each orbit's verdict is settled",
        "auto",  {},   {"auto"}};
    std::ranges::find(specs, "tolerance", &SettingSpec::name)->help += "; by default 1e-9, or 1e-7 with auto";
    specs.insert(
        specs.end(),
        {{"exponents",
          integer,
          "how many Lyapunov exponents; the verdict needs only one",
          std::min(dimension, 8.0),
          {1, dimension}},
         {"precision",
          real,
          "with auto, the share of a chaotic orbit's lyapunov_1 that its error must reach; by default 0.05",
          std::nullopt,
          {1e-4, 1}},
         {"maxima",
          word,
          "the variable whose maxima peaks counts; by default the first",
          std::nullopt,
          {},
          system.variables},
         {"transient", real,
          "the time that the averages leave out; by default a tenth of the time, or with auto a quarter",
          std::nullopt, not_negative},
         {"t_max", real,
          "undecided orbits go on until then, by default t_end; with auto, no orbit goes further"}});
    return specs;
  }

  void resolve(const Subject& subject, Settings& settings) const override {
    settings.set_default("maxima", subject.variables().front());
    // With auto the last state is no result in itself, and the verdicts need fewer digits.
    settings.set_default("tolerance", settings.is("t_end", "auto") ? 1e-7 : 1e-9);
    if (settings.is("t_end", "auto")) {
      settings.set_default("precision", RegimeOptions().precision);
      const double transient = settings.has("transient") ? settings.real("transient") : 0;
      if (settings.has("t_max") && settings.real("t_max") <= settings.real("t_start") + transient)
        throw SettingError("t_max", "t_max must be after t_start and the transient");
      return;
    }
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
    columns.insert(
        columns.end(),
        {{"lyapunov_sum", real, "the sum of a full spectrum, which should equal the divergence"},
         {"divergence", real, "the mean divergence of the flow along the orbit"},
         {"kaplan_yorke", real, "the Kaplan-Yorke dimension, where the exponents suffice"},
         {"megno", real, "the mean MEGNO: at most about 2 on a regular orbit"},
         {"t_reached", real, "the time to which the orbit was followed"},
         {"escape_time", real, "when it passed the escape radius, blew up or began to drift away"},
         {"turns", integer, "about how many turns it made by t_reached"},
         {"period", real, "of a periodic orbit"},
         {"peaks", integer, "the maxima in one period"},
         {"forcing_periods", integer, "the period over that of the force"},
         {"multiplier", real, "the largest modulus of a Floquet multiplier, leaving out the flow's own"},
         {"rotation", real, "the mean rate of the first angle that winds"}});
    add_variable_columns(columns, subject, "_end", "the last state");
    add_variable_columns(columns, subject, "_min", "the least value after the transient");
    add_variable_columns(columns, subject, "_max", "the greatest value after the transient");
    add_variable_columns(columns, subject, "_mean", "the mean after the transient");
    add_variable_columns(columns, subject, "_rms", "the root mean square after the transient");
    return outputs;
  }

  Demand demand(const Subject& subject, const Settings& settings) const override {
    if (!settings.is("t_end", "auto"))
      return integration_demand(*subject.system, settings, settings.count("exponents"));
    // An orbit takes some hundred turns, and a chaotic one more as the inverse square of the precision.
    constexpr double usual_turns = 500;
    const double turns =
        usual_turns * std::max(1.0, std::pow(RegimeOptions().precision / settings.real("precision"), 2));
    Settings usual = settings;
    usual.set("t_end", settings.real("t_start") + turns / subject.system->info().events_per_time);
    return integration_demand(*subject.system, usual, settings.count("exponents"));
  }

  Settings pilot(const Subject& subject, const Settings& settings) const override {
    return settings.is("t_end", "auto") ? settings
                                        : shortened(settings, subject.system->info().horizons.regime / 4);
  }

  void run(const Batch& batch, Records& records) const override {
    const Settings& settings = batch.settings;
    RegimeOptions options{.integration = integration_options(batch),
                          .exponents = settings.count("exponents"),
                          .maxima = index_of(batch.subject.variables(), settings.word("maxima"))};
    if (settings.has("transient")) options.transient = settings.real("transient");
    if (settings.has("t_max")) options.t_max = settings.real("t_max");
    if (settings.has("precision")) options.precision = settings.real("precision");
    map_regimes(*batch.subject.system, batch.points, options,
                RowWriter(records, batch.subject.variables(), options.exponents));
  }
};

}  // namespace

std::shared_ptr<const Job> make_regime_job() { return std::make_shared<RegimeJob>(); }

}  // namespace dynasweep
