#include "predictor_scores.hpp"

#include <cmath>

#include <fmt/format.h>

#include "dynasweep/jobs/integration_settings.hpp"
#include "dynasweep/nets/legendre/expansion.hpp"
#include "dynasweep/nets/predictor/forecast.hpp"
#include "dynasweep/nets/predictor/scores.hpp"

namespace dynasweep {
namespace {

constexpr std::size_t prediction_room = 400;

double linear_mse(const nets::Dataset& data, const StopFlag& stop) {
  // Just enough to give duplicated columns a unique fit.
  constexpr double ridge = 1e-14;
  return nets::mse(nets::fit_expansion(data, 1, ridge, stop).expansion, data, data.split().test, stop);
}

}  // namespace

void add_score_outputs(const Subject& subject, Outputs& outputs) {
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
       {"forecast_unfailed", real,
        "share of the forecasts that outlasted the series; above 0, forecast_time may be too low"},
       {"outside_share", real, "share of the test states with a variable outside its training range"}});
  add_variable_columns(columns, subject, "_mse", "the variable's test error");
  add_variable_columns(columns, subject, "_rmse", "its square root");
  add_variable_columns(columns, subject, "_nmse",
                       "the variable's test error over its variance in the test part");

  const Words names = time_and(subject.variables(), {"", "_predicted", "_forecast"});
  outputs.arrays.push_back({"prediction",
                            "the test part, predicted one step ahead and in closed loop from its start",
                            names, prediction_room});
}

Status write_scores(const nets::Predictor& model, const nets::Dataset& data, const StopFlag& stop,
                    std::size_t row, Records& records) {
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
  const nets::ForecastSkill skill = nets::forecast_skill(model, data, stop);
  records.set(row, "forecast_time", skill.time);
  records.set(row, "forecast_unfailed", skill.unfailed);
  records.set(row, "outside_share", nets::share_outside_training(data));

  const std::vector<double> variances = nets::test_variances(data);
  for (std::size_t index = 0; index < errors.size(); ++index) {
    const std::string& variable = data.series().variables[index];
    records.set(row, variable + "_mse", errors[index]);
    records.set(row, variable + "_rmse", std::sqrt(errors[index]));
    records.set(row, variable + "_nmse", variances[index] > 0 ? errors[index] / variances[index] : missing);
  }
  if (records.keeps("prediction"))
    records.store(row, "prediction", nets::prediction_rows(model, data, prediction_room));
  return Status::ok;
}

}  // namespace dynasweep
