#include "dynasweep/jobs/predictor_job.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/jobs/integration_settings.hpp"
#include "dynasweep/nets/legendre/expansion.hpp"
#include "dynasweep/nets/predictor/stored_encoding.hpp"
#include "dynasweep/nets/predictor/training_orbit.hpp"
#include "predictor_scores.hpp"
#include "presentation/kinds.hpp"

namespace dynasweep {
namespace {

/// The paper's 17,272 pairs.
constexpr double even_samples = 17'273;
constexpr double most_ode45_samples = 50'000;
/// On the paper's orbit, ode45 sampling gives about the paper's number of points with this.
constexpr double ode45_tolerance = 2.4e-13;
/// The linear baseline takes memory for their square.
constexpr std::size_t most_inputs = 10'000;

Words parameter_names(const Subject& subject) {
  Words names;
  if (!subject.system) return names;
  for (const Parameter& parameter : subject.system->info().parameters) names.push_back(parameter.name);
  return names;
}

void require_phase_if_forced(const Subject& subject, const Settings& settings) {
  if (settings.has("period") && settings.has("frequency")) {
    throw SettingError("frequency", "give either 'period' or 'frequency', not both");
  }
  if (subject.system && subject.system->info().forced && !settings.has("period") &&
      !settings.has("frequency")) {
    throw SettingError(
        "period", fmt::format("the equations of '{}' contain the time, so the next state depends on the "
                              "phase of the forcing: give the job "
                              "its 'period' or its angular 'frequency', as a number or a parameter's name",
                              subject.name()));
  }
}

void require_enough_samples(const Subject& subject, const Settings& settings) {
  const std::size_t samples = settings.count("samples");
  if (subject.data && samples > subject.data->size()) {
    throw SettingError("samples", fmt::format("samples is {}, but '{}' has only {} rows", samples,
                                              subject.name(), subject.data->size()));
  }
  const nets::InputWindow window{settings.count("embedding"), settings.count("delay")};
  if (samples < nets::fewest_samples(window)) {
    throw SettingError(window.reach() > 0 ? "embedding" : "samples",
                       fmt::format("{} samples are too few: with embedding {} and delay {}, the training, "
                                   "validation and test parts need {}",
                                   samples, window.embedding, window.delay, nets::fewest_samples(window)));
  }
}

/// 52 bits, so that a double holds it exactly.
double hash_of(const Series& series) {
  const std::uint64_t times = checksum_of(std::as_bytes(std::span(series.times)));
  return static_cast<double>(checksum_of(std::as_bytes(std::span(series.states)), times) >> 12);
}

Series first_samples(const Series& series, std::size_t count) {
  const auto times = std::span(series.times).first(count);
  const auto states = std::span(series.states).first(count * series.variables.size());
  return {series.variables, {times.begin(), times.end()}, {states.begin(), states.end()}};
}

}  // namespace

std::optional<double> PredictorJob::number_of(const Settings& settings, std::string_view name) {
  const double* number = std::get_if<double>(&settings.value(name));
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

nets::Target PredictorJob::target_of(const Settings& settings) {
  return settings.is("target", "next") ? nets::Target::next_state : nets::Target::increment;
}

nets::InputWindow PredictorJob::window_of(const Settings& settings,
                                          const std::function<double(const std::string&)>& parameter) {
  const auto value_of = [&](const char* name) {
    return number_of(settings, name) ? settings.real(name) : parameter(settings.word(name));
  };
  nets::InputWindow window{settings.count("embedding"), settings.count("delay")};
  if (settings.has("period")) window.frequency = 2 * std::numbers::pi / value_of("period");
  if (settings.has("frequency")) window.frequency = value_of("frequency");
  return window;
}

PredictorJob::Shape PredictorJob::shape_of(std::size_t variables, const Settings& settings) {
  return {window_of(settings, [](const std::string&) { return 1.0; }).inputs(variables), variables};
}

std::vector<SettingSpec> PredictorJob::settings(const Subject& subject) const {
  using enum SettingType;
  std::vector<SettingSpec> specs = model_settings(subject);
  const Words parameters = parameter_names(subject);
  specs.insert(
      specs.end(),
      {{"target",
        word,
        "what the model outputs: the increment of the state (by default) or the next state",
        std::nullopt,
        {},
        {"increment", "next"}},
       {"embedding",
        integer,
        "how many states the model sees: the present one and earlier ones",
        1.0,
        {1, 1000}},
       {"delay", integer, "the samples between those states", 1.0, {1, 1e5}},
       {"period", real, "of a forcing, whose phase then becomes an input; a number or a parameter's name",
        std::nullopt, positive, parameters},
       {"frequency", real, "the same as an angular frequency: w in sin(w t)", std::nullopt, positive,
        parameters}});
  if (!subject.system) {
    specs.push_back({"samples",
                     integer,
                     "use only this many rows, from the first; by default all",
                     std::nullopt,
                     {1, 1e9}});
    return specs;
  }
  specs.insert(
      specs.end(),
      {{"sampling",
        word,
        "even times (by default), or four points in each step of the integrator, as MATLAB's ode45 gives",
        std::nullopt,
        {},
        {"even", "ode45"}},
       {"samples",
        integer,
        "points of the orbit, by default 17273; with ode45 sampling a limit that thins them, by default "
        "50000",
        std::nullopt,
        {1, 1e8}}});
  const SystemInfo& system = subject.system->info();
  for (SettingSpec& spec : integration_settings(system, system.horizons.series, std::nullopt)) {
    if (spec.name == "tolerance")
      spec.help += fmt::format("; by default {}, and {} with ode45 sampling", IntegrationOptions{}.tolerance,
                               ode45_tolerance);
    specs.push_back(std::move(spec));
  }
  return specs;
}

void PredictorJob::resolve(const Subject& subject, Settings& settings) const {
  require_phase_if_forced(subject, settings);
  const Shape shape = shape_of(subject.variables().size(), settings);
  if (shape.inputs > most_inputs) {
    throw SettingError("embedding", fmt::format("the model would have {} inputs, and the limit is {}",
                                                shape.inputs, most_inputs));
  }
  resolve_model(subject, shape, settings);
  settings.set_default("target", "increment");
  if (subject.system) {
    require_forward_time(settings);
    settings.set_default("sampling", "even");
    const bool even = settings.is("sampling", "even");
    settings.set_default("samples", even ? even_samples : most_ode45_samples);
    settings.set_default("tolerance", even ? IntegrationOptions{}.tolerance : ode45_tolerance);
  } else {
    settings.set_default("samples", static_cast<double>(subject.data->size()));
  }
  require_enough_samples(subject, settings);
}

Outputs PredictorJob::outputs(const Subject& subject, const Settings& settings) const {
  using enum ColumnType;
  const Words& variables = subject.variables();
  Outputs outputs;
  add_score_outputs(subject, outputs);
  outputs.columns.insert(outputs.columns.end(),
                         {{"epochs_run", integer, "accepted steps of the fit"},
                          {"stop_reason",
                           label,
                           "why it ended: all epochs done, no progress on validation, or no better step",
                           {"epochs", "patience", "converged"}},
                          {"samples_used", integer, "points in the series"},
                          {"time_step", real, "the mean time between them"},
                          {"orbit_hash", integer, "equal in rows that learnt from the same series"}});
  if (subject.system)
    outputs.columns.push_back({"t_reached", real, "the time to which the orbit was followed"});

  outputs.arrays.push_back(nets::scalers_spec(variables.size()));
  outputs.arrays.push_back(
      {"series", "the whole series", time_and(variables), settings.count("samples"), false});

  Outputs own = model_outputs(subject, shape_of(variables.size(), settings), settings);
  outputs.descriptions = std::move(own.descriptions);
  outputs.columns.insert(outputs.columns.end(), own.columns.begin(), own.columns.end());
  outputs.arrays.insert(outputs.arrays.begin(), own.arrays.begin(), own.arrays.end());
  return outputs;
}

Demand PredictorJob::demand(const Subject& subject, const Settings& settings) const {
  const Shape shape = shape_of(subject.variables().size(), settings);
  double samples = settings.real("samples");
  double orbit_seconds = 0;
  if (subject.system) {
    const Demand orbit = integration_demand(*subject.system, settings, 0);
    orbit_seconds = orbit.seconds * static_cast<double>(orbit.lanes);
    if (settings.is("sampling", "ode45")) {
      const double per_event = 24 * std::pow(ode45_tolerance / settings.real("tolerance"), 1.0 / 8);
      samples =
          std::min(samples, 100 + per_event * subject.system->info().events_per_time * time_span(settings));
    }
  }
  const std::size_t examples = nets::split_in_time(static_cast<std::size_t>(samples), {}).training.count;
  const nets::Effort model = effort(shape, settings, examples);
  const nets::Effort baseline =
      nets::expansion_effort(static_cast<double>(shape.inputs + 1), shape.outputs, examples, false);
  const double values = static_cast<double>(shape.outputs + 2);
  constexpr double seconds_per_value = 2e-8;
  constexpr double copies_of_the_series = 3;
  return {.seconds = orbit_seconds + samples * values * seconds_per_value + model.seconds + baseline.seconds,
          .memory_bytes =
              copies_of_the_series * settings.real("samples") * values * sizeof(double) + model.bytes};
}

Settings PredictorJob::pilot(const Subject& subject, const Settings& settings) const {
  constexpr double seconds = 0.1;
  constexpr double most_samples = 50'000;
  Settings brief = subject.system ? shortened(settings, subject.system->info().horizons.series) : settings;
  if (settings.real("samples") > most_samples) {
    brief.set("samples", most_samples);
    brief.set("delay", 1.0);
  }
  // Shrinking ends at the smallest model, which may still be too slow.
  for (Settings before; demand(subject, brief).seconds > seconds && brief != before;) {
    before = brief;
    shrink(brief);
  }
  return brief;
}

void PredictorJob::run(const Batch& batch, Records& records) const {
  const std::size_t samples = batch.settings.count("samples");
  for_each_task(batch, records, [&](std::size_t row) {
    if (const auto& data = batch.subject.data) {
      return samples == data->size() ? learn(*data, batch, row, records)
                                     : learn(first_samples(*data, samples), batch, row, records);
    }
    const nets::Sampling sampling =
        batch.settings.is("sampling", "even") ? nets::Sampling::even : nets::Sampling::ode45;
    const SampledOrbit orbit = nets::training_orbit(*batch.subject.system, batch.points[row], sampling,
                                                    samples, integration_options(batch));
    records.set(row, "t_reached", orbit.t_reached);
    if (orbit.outcome == Outcome::reached_end) return learn(orbit.series, batch, row, records);
    records.finish(row, status_of(orbit.outcome), orbit.message);
    return records.status(row);
  });
}

void PredictorJob::present(Presentation& shown) const { jobs::present_predictor(shown); }

Status PredictorJob::learn(const Series& series, const Batch& batch, std::size_t row,
                           Records& records) const {
  const nets::InputWindow window = window_of(batch.settings, [&](const std::string& name) {
    const Words names = parameter_names(batch.subject);
    return batch.points[row].parameters[index_of(names, name)];
  });
  records.set(row, "samples_used", static_cast<double>(series.size()));
  records.set(row, "time_step",
              (series.times.back() - series.times.front()) / static_cast<double>(series.size() - 1));
  records.set(row, "orbit_hash", hash_of(series));
  if (records.keeps("series"))
    records.store(row, "series", rows_with_times(series.times, series.states, series.variables.size()));

  const nets::Dataset data(series, window, target_of(batch.settings), input_scaling());
  const Fitted fitted = fit(data, batch, row, records);
  records.set(row, "epochs_run", static_cast<double>(fitted.epochs_run));
  records.set(row, "stop_reason", static_cast<double>(fitted.stop));
  records.store(row, "scalers", nets::scaler_rows(data.encoding()));
  return write_scores(*fitted.model, data, batch.stop, row, records);
}

}  // namespace dynasweep
