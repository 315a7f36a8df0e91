#include "predictor_scores.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "dynasweep/jobs/integration_settings.hpp"
#include "dynasweep/nets/legendre/expansion.hpp"
#include "dynasweep/nets/predictor/forecast.hpp"
#include "dynasweep/nets/predictor/long_run.hpp"
#include "dynasweep/nets/predictor/scores.hpp"

namespace dynasweep::jobs {
namespace {

constexpr std::size_t error_blocks = 24;

/// Room for a default series' whole test part, or less of it for many variables.
std::size_t prediction_room(const Subject& subject) {
  constexpr std::size_t fewest = 400, most = 2600, values = 4 * most;
  return std::clamp(values / subject.variables().size(), fewest, most);
}

std::size_t excerpt_room(const Subject& subject) { return prediction_room(subject) * 2 / 5; }

double linear_mse(const nets::Dataset& data, const StopFlag& stop) {
  // Just enough to give duplicated columns a unique fit.
  constexpr double ridge = 1e-14;
  return nets::mse(nets::fit_expansion(data, 1, ridge, stop).expansion, data, data.split().test, stop);
}

std::vector<double> block_errors(const nets::Predictor& model, const nets::Dataset& data,
                                 const StopFlag& stop) {
  const nets::Split& split = data.split();
  const std::size_t blocks = std::min({error_blocks, split.validation.count, split.test.count});
  std::vector<double> rows;
  for (std::size_t block = 0; block < blocks; ++block) {
    for (const nets::Examples* part : {&split.validation, &split.test})
      rows.push_back(nets::mean_of(model.one_step_mse(data, part->block(block, blocks), stop)));
  }
  return rows;
}

void write_ranges(const Series& series, std::size_t row, Records& records) {
  for (std::size_t variable = 0; variable < series.variables.size(); ++variable) {
    double lowest = HUGE_VAL, highest = -HUGE_VAL;
    for (std::size_t sample = 0; sample < series.size(); ++sample) {
      lowest = std::min(lowest, series.state(sample)[variable]);
      highest = std::max(highest, series.state(sample)[variable]);
    }
    records.set(row, series.variables[variable] + "_lowest", lowest);
    records.set(row, series.variables[variable] + "_highest", highest);
  }
}

void write_forecasts(const nets::Predictor& model, const nets::Dataset& data, Lesson& lesson,
                     const StopFlag& stop, std::size_t row, Records& records) {
  // On a chaotic orbit every forecast fails in the end. On a regular one, a good forecast never does.
  constexpr std::size_t chaotic_steps = 1'000'000, regular_steps = 50'000;
  const std::size_t steps =
      std::max(lesson.is_chaotic ? chaotic_steps : regular_steps, lesson.truth->known());
  nets::ForecastSkill skill = nets::forecast_skill(model, data, *lesson.truth, steps, stop);
  records.set(row, "forecast_time", skill.time);
  records.set(row, "forecast_at_least", skill.is_lower_bound ? 1 : 0);
  records.set(row, "forecast_unfailed", skill.unfailed);
  if (lesson.is_chaotic) records.set(row, "forecast_lyapunov", skill.time * lesson.lyapunov);
  std::vector<double> rows;
  for (const nets::Forecast& forecast : skill.forecasts)
    rows.insert(rows.end(), {forecast.start, forecast.time, forecast.has_failed ? 1.0 : 0.0});
  records.store(row, "forecasts", std::move(rows));
  records.store(row, "skill", std::move(skill.errors));
}

void write_long_run(const nets::Predictor& model, const nets::Dataset& data, Lesson& lesson,
                    const Batch& batch, std::size_t row, Records& records) {
  nets::LongRunOptions options{.steps = free_run_steps(batch.settings, data.series().size()),
                               .excerpt_rows = records.keeps("free_run") ? excerpt_room(batch.subject) : 0,
                               .stop = &batch.stop};
  if (options.steps == 0) return;
  if (lesson.is_chaotic) options.true_exponent = lesson.lyapunov;
  nets::LongRun run = nets::run_freely(model, data, *lesson.truth, options);
  records.set(row, "stable_share", run.stable_share);
  records.set(row, "long_run", static_cast<double>(run.fate));
  records.set(row, "model_lyapunov", run.lyapunov);
  records.set(row, "climate_error", run.climate_error);
  const Observation observation(batch.subject.variables(), batch.settings);
  records.store(row, "free_run", observation.widened(std::move(run.excerpt), 1, 2));
  records.store(row, "climate", observation.widened(std::move(run.densities), 0, 3));
}

}  // namespace

RevisionNote long_run_note() {
  return {.revision = 3,
          .reason = "forecasts go on past the series, and models are scored in the long run",
          .new_defaults = {"samples"}};
}

void add_score_outputs(const Subject& subject, const Settings& settings, Outputs& outputs) {
  using enum ColumnType;
  std::vector<ColumnSpec>& columns = outputs.columns;
  columns.insert(
      columns.end(),
      {{"train_mse", real,
        "one-step mean squared error on the training part, over all variables in their own units"},
       {"val_mse", real, "the same on the validation part, by which the model is chosen"},
       {"test_mse", real, "the same on the test part, on which nothing is chosen"},
       {"persistence_mse", real, "test error of predicting no change"},
       {"linear_mse", real, "test error of the least-squares linear map from the same inputs"},
       {"forecast_time", real, "median time until a closed-loop forecast is 0.4 standard deviations off"},
       {"forecast_at_least", integer, "1 if that is only a lower bound, as forecasts outlasted the truth"},
       {"forecast_unfailed", real, "share of the forecasts that outlasted the truth"},
       {"forecast_lyapunov", real, "forecast_time in Lyapunov times, where the truth is known to be chaotic"},
       {"stable_share", real, "share of the long free runs that neither diverge nor collapse"},
       {"long_run",
        label,
        "what the free runs do; one of the last two unless stable_share is at least 0.9",
        {"chaotic", "regular", "collapses", "diverges"}},
       {"model_lyapunov", real,
        "the model's largest Lyapunov exponent, over the free runs that do not diverge"},
       {"true_lyapunov", real, "that of as many true orbits, over about as long"},
       {"climate_error", real,
        "Wasserstein distance between their values and the truth's, in standard deviations"},
       {"outside_share", real, "share of the test states with a variable outside its training range"}});
  add_variable_columns(columns, subject, "_mse", "the variable's test error");
  add_variable_columns(columns, subject, "_rmse", "its square root");
  add_variable_columns(columns, subject, "_nmse",
                       "the variable's test error over its variance in the test part");
  add_variable_columns(columns, subject, "_lowest", "its lowest value in the series");
  add_variable_columns(columns, subject, "_highest", "its highest value there");

  const Words names = time_and(subject.variables(), {"", "_predicted", "_forecast"});
  outputs.arrays.push_back({"prediction",
                            "the test part, predicted one step ahead and in closed loop from its start",
                            names, prediction_room(subject)});
  outputs.arrays.insert(
      outputs.arrays.end(),
      {{"block_errors",
        "the errors in consecutive blocks of two parts, which the ranking needs on a single series",
        {"val_mse", "test_mse"},
        error_blocks},
       {"forecasts",
        "each forecast's start, how long it lasted, and whether it failed then",
        {"t", "forecast_time", "failed"},
        nets::forecast_count},
       {"skill",
        "the forecasts' errors against the lead time, in standard deviations",
        {"lead", "lower_quartile", "median", "upper_quartile"},
        nets::most_leads}});
  if (free_run_steps(settings, 0) == 0) return;
  Words densities = time_and(subject.variables(), {"", "_density", "_free_density"});
  densities.erase(densities.begin());
  outputs.arrays.insert(outputs.arrays.end(),
                        {{"free_run", "a stretch of the truth, and the end of a typical free run",
                          time_and(subject.variables(), {"", "_free"}), excerpt_room(subject)},
                         {"climate", "the distribution of each variable, in the truth and in the free runs",
                          densities, nets::density_bins}});
}

Status write_scores(const nets::Predictor& model, const nets::Dataset& data, Lesson& lesson,
                    const Batch& batch, std::size_t row, Records& records) {
  const StopFlag& stop = batch.stop;
  const nets::Split& split = data.split();
  const double training = nets::mean_of(model.one_step_mse(data, split.training, stop));
  const double validation = nets::mean_of(model.one_step_mse(data, split.validation, stop));
  const std::vector<double> errors = model.one_step_mse(data, split.test, stop);
  if (!std::isfinite(training + validation + nets::mean_of(errors))) {
    records.finish(row, Status::non_finite,
                   fmt::format("after the fit, the model's squared error on the {} part is not finite",
                               !std::isfinite(training)     ? "training"
                               : !std::isfinite(validation) ? "validation"
                                                            : "test"));
    return Status::non_finite;
  }
  records.set(row, "train_mse", training);
  records.set(row, "val_mse", validation);
  records.set(row, "test_mse", nets::mean_of(errors));
  records.set(row, "persistence_mse", nets::persistence_mse(data));
  records.set(row, "linear_mse", linear_mse(data, stop));
  records.set(row, "true_lyapunov", lesson.lyapunov);
  write_ranges(data.series(), row, records);
  write_forecasts(model, data, lesson, stop, row, records);
  write_long_run(model, data, lesson, batch, row, records);
  records.set(row, "outside_share", nets::share_outside_training(data));

  const std::vector<double> variances = nets::test_variances(data);
  for (std::size_t index = 0; index < errors.size(); ++index) {
    const std::string& variable = data.series().variables[index];
    records.set(row, variable + "_mse", errors[index]);
    records.set(row, variable + "_rmse", std::sqrt(errors[index]));
    records.set(row, variable + "_nmse", variances[index] > 0 ? errors[index] / variances[index] : missing);
  }
  if (records.keeps("block_errors")) records.store(row, "block_errors", block_errors(model, data, stop));
  if (records.keeps("prediction")) {
    records.store(row, "prediction",
                  Observation(batch.subject.variables(), batch.settings)
                      .widened(nets::prediction_rows(model, data, prediction_room(batch.subject)), 1, 3));
  }
  return Status::ok;
}

}  // namespace dynasweep::jobs
