#include "dynasweep/jobs/predictor_job.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/jobs/integration_settings.hpp"
#include "dynasweep/nets/legendre/expansion.hpp"
#include "dynasweep/nets/predictor/forecast.hpp"
#include "dynasweep/nets/predictor/stored_encoding.hpp"
#include "predictor_scores.hpp"
#include "presentation/kinds.hpp"

namespace dynasweep {
namespace {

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

/// Of the series and of the samples that are scored. It has 52 bits, so that a double holds it exactly.
double hash_of(const nets::Dataset& data) {
  std::uint64_t hash = checksum_of(std::as_bytes(std::span(data.series().times)));
  hash = checksum_of(std::as_bytes(std::span(data.series().states)), hash);
  for (const nets::Examples* scored : {&data.split().validation, &data.split().test}) {
    const std::array extent{scored->first, scored->count};
    hash = checksum_of(std::as_bytes(std::span(extent)), hash);
  }
  return static_cast<double>(hash >> 12);
}

bool is_same(const Point& first, const Point& second) {
  return std::ranges::equal(first.parameters, second.parameters) &&
         std::ranges::equal(first.initial, second.initial);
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

PredictorJob::Shape PredictorJob::shape_of(const Subject& subject, const Settings& settings) {
  const std::size_t variables = jobs::Observation(subject.variables(), settings).names().size();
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
  for (SettingSpec& spec : jobs::series_settings(subject)) specs.push_back(std::move(spec));
  return specs;
}

void PredictorJob::resolve(const Subject& subject, Settings& settings) const {
  require_phase_if_forced(subject, settings);
  const Shape shape = shape_of(subject, settings);
  if (shape.inputs > most_inputs) {
    throw SettingError("embedding", fmt::format("the model would have {} inputs, and the limit is {}",
                                                shape.inputs, most_inputs));
  }
  resolve_model(subject, shape, settings);
  settings.set_default("target", "increment");
  jobs::resolve_series(subject, {settings.count("embedding"), settings.count("delay")}, settings);
}

Outputs PredictorJob::outputs(const Subject& subject, const Settings& settings) const {
  using enum ColumnType;
  const Words& variables = subject.variables();
  Outputs outputs;
  jobs::add_score_outputs(subject, settings, outputs);
  outputs.columns.insert(outputs.columns.end(),
                         {{"epochs_run", integer, "accepted steps of the fit"},
                          {"stop_reason",
                           label,
                           "why it ended: all epochs done, no progress on validation, or no better step",
                           {"epochs", "patience", "converged"}},
                          {"samples_used", integer, "points in the series"},
                          {"time_step", real, "the mean time between them"},
                          {"orbit_hash", integer, "equal in rows that are scored on the same targets"}});
  if (subject.system)
    outputs.columns.push_back({"t_reached", real, "the time to which the orbit was followed"});

  outputs.arrays.push_back(nets::scalers_spec(variables.size()));
  const bool is_open = settings.is("samples", "auto");
  outputs.arrays.push_back(
      {.name = "series",
       .help = "the whole series, with its noise",
       .columns = time_and(variables),
       .max_rows = is_open ? static_cast<std::size_t>(jobs::usual_samples) : settings.count("samples"),
       .kept_by_default = false,
       .open_ended = is_open});

  Outputs own = model_outputs(subject, shape_of(subject, settings), settings);
  outputs.descriptions = std::move(own.descriptions);
  outputs.columns.insert(outputs.columns.end(), own.columns.begin(), own.columns.end());
  outputs.arrays.insert(outputs.arrays.begin(), own.arrays.begin(), own.arrays.end());
  return outputs;
}

Demand PredictorJob::demand(const Subject& subject, const Settings& settings) const {
  constexpr double seconds_per_value = 2e-8;
  constexpr double copies_of_the_series = 5;
  // The free runs, their twins and the forecasts; and the orbit with its sequel and its exponent.
  constexpr double runs = 3 * nets::forecast_count, seconds_per_run_and_value = 1e-9, orbits = 6;
  const Shape shape = shape_of(subject, settings);
  const double samples = jobs::expected_samples(subject, settings);
  const auto count = static_cast<std::size_t>(samples);
  const std::size_t examples =
      nets::split_in_time(count, {}, {.parts = jobs::split_rule(subject, settings).parts}).training.count;
  const nets::Effort model = effort(shape, settings, examples);
  const nets::Effort baseline =
      nets::expansion_effort(static_cast<double>(shape.inputs + 1), shape.outputs, examples, false);
  const double values = static_cast<double>(subject.variables().size() + 2);
  const auto free_steps = static_cast<double>(jobs::free_run_steps(settings, count));
  double seconds = samples * values * seconds_per_value + model.seconds + baseline.seconds +
                   free_steps * runs * (model.step_seconds + values * seconds_per_run_and_value);
  if (subject.system) {
    const Demand orbit = integration_demand(*subject.system, settings, 0);
    seconds += orbits * orbit.seconds * static_cast<double>(orbit.lanes);
  }
  return {
      .seconds = seconds,
      .memory_bytes = (copies_of_the_series * samples + free_steps) * values * sizeof(double) + model.bytes};
}

Settings PredictorJob::pilot(const Subject& subject, const Settings& settings) const {
  constexpr double seconds = 0.2;
  Settings brief = jobs::with_short_series(subject, settings);
  // Shrinking ends at the smallest model, which may still be too slow.
  for (Settings before; demand(subject, brief).seconds > seconds && brief != before;) {
    before = brief;
    shrink(brief);
  }
  return brief;
}

void PredictorJob::run(const Batch& batch, Records& records) const {
  // Repeats follow each other, and share their lesson.
  std::optional<jobs::Lesson> lesson;
  for_each_task(batch, records, [&](std::size_t row) {
    if (lesson && batch.subject.system && !is_same(batch.points[row], batch.points[row - 1])) lesson.reset();
    if (!lesson) lesson = jobs::lesson_at(batch, row, records.keeps("series"));
    if (batch.subject.system) records.set(row, "t_reached", lesson->t_reached);
    if (lesson->ending.outcome == Outcome::reached_end) return learn(*lesson, batch, row, records);
    records.finish(row, status_of(lesson->ending.outcome), lesson->ending.message);
    return records.status(row);
  });
}

std::vector<double> PredictorJob::for_all_variables(const Batch& batch, std::vector<double> rows,
                                                    std::size_t leading) {
  return jobs::Observation(batch.subject.variables(), batch.settings).widened(std::move(rows), leading, 1);
}

void PredictorJob::present(Presentation& shown) const { jobs::present_predictor(shown); }

Status PredictorJob::learn(jobs::Lesson& lesson, const Batch& batch, std::size_t row,
                           Records& records) const {
  const nets::InputWindow window = window_of(batch.settings, [&](const std::string& name) {
    const Words names = parameter_names(batch.subject);
    return batch.points[row].parameters[index_of(names, name)];
  });
  const nets::Dataset data(lesson.observed, window, target_of(batch.settings), input_scaling(),
                           jobs::split_rule(batch.subject, batch.settings));
  const Series& series = lesson.measured;
  records.set(row, "samples_used", static_cast<double>(data.series().size()));
  records.set(row, "time_step", data.time_step());
  records.set(row, "orbit_hash", hash_of(data));
  if (records.keeps("series"))
    records.store(row, "series", rows_with_times(series.times, series.states, series.variables.size()));

  const Fitted fitted = fit(data, batch, row, records);
  records.set(row, "epochs_run", static_cast<double>(fitted.epochs_run));
  records.set(row, "stop_reason", static_cast<double>(fitted.stop));
  records.store(row, "scalers", nets::scaler_rows(data.encoding()));
  return jobs::write_scores(*fitted.model, data, lesson, batch, row, records);
}

}  // namespace dynasweep
