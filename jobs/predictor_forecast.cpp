// The `predict` command for every job that fits a model to a series.

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/jobs/predictor_job.hpp"
#include "dynasweep/nets/predictor/stored_encoding.hpp"
#include "dynasweep/sweep/column_names.hpp"
#include "predictor_series.hpp"

namespace dynasweep {
namespace {

constexpr std::size_t most_predicted_values = 100'000'000;

const Array& stored_array(const StoredTask& task, const std::string& name) {
  const auto found = task.arrays.find(name);
  if (found == task.arrays.end() || found->second.rows() == 0) {
    throw InputError(
        fmt::format("task {} holds no model: the study's 'keep' leaves out '{}'", task.id.hex(), name));
  }
  return found->second;
}

void require_valid(const PredictRequest& request, std::size_t states, const Words& variables) {
  if (request.from.size() != states * variables.size()) {
    throw InputError(
        fmt::format("--from has {} values, and this model needs {}: {}{}", request.from.size(),
                    states * variables.size(), fmt::join(variables, ", "),
                    states > 1 ? fmt::format(" at {} consecutive samples, oldest first", states) : ""));
  }
  if (request.times.size() > 1)
    throw InputError("a one-step predictor takes --steps; --times can only give the time of its start");
  if (!request.steps) throw InputError("--steps is needed: how many steps to forecast");
  if (*request.steps > most_predicted_values / (variables.size() + 2)) {
    throw InputError(
        fmt::format("--steps is beyond the limit of {} values in one forecast", most_predicted_values));
  }
}

/// Without the columns of the variables that were not observed.
Array without_missing_columns(const Array& array) {
  Array kept;
  for (std::size_t at = 0; at < array.values.size(); ++at) {
    const std::size_t column = at % array.columns.size();
    if (std::isnan(array.values[column])) continue;
    if (at == column) kept.columns.push_back(array.columns[column]);
    kept.values.push_back(array.values[at]);
  }
  return kept;
}

/// Where the forecast first goes further than a sound model would. Empty if it never does.
std::string departure_from_range(const Array& forecast, const Frame& row) {
  // A series only comes close to its source's extremes.
  constexpr double margin = 0.05;
  // Version 0.1 did not store the range.
  const auto stored = [&](const std::string& name) {
    return sweep::find_job_column(row, name) != nullptr ? sweep::job_cell(row, name) : missing;
  };
  std::size_t first = forecast.rows();
  std::string cause;
  for (std::size_t place = 1; place < forecast.columns.size(); ++place) {
    const std::string& name = forecast.columns[place];
    const double lowest = stored(name + "_lowest"), highest = stored(name + "_highest");
    const double room = margin * (highest - lowest);
    for (std::size_t step = 0; step < first; ++step) {
      const double value = forecast.row(step)[place];
      if (std::isfinite(value) && !(value < lowest - room || value > highest + room)) continue;
      first = step;
      cause = fmt::format("{} is {:.4g}", name, value);
      if (!std::isnan(room))
        cause += fmt::format(", and the data run from {:.4g} to {:.4g}", lowest, highest);
    }
  }
  if (cause.empty()) return "";
  return fmt::format(
      "at step {} the forecast leaves the data's range, and cannot be trusted from there on: {}", first,
      cause);
}

}  // namespace

Array PredictorJob::predict(const StoredTask& task, const PredictRequest& request) const {
  const auto cell = [&](const std::string& column) { return task.row.at(column).values.front(); };
  if (const auto status = static_cast<std::size_t>(cell("status")); Status(status) != Status::ok) {
    throw InputError(
        fmt::format("task {} holds no model: its status is '{}'", task.id.hex(), status_names().at(status)));
  }
  const Array weights = without_missing_columns(stored_array(task, "weights"));
  const Array& scalers = stored_array(task, "scalers");
  const Words variables = jobs::Observation(task.variables, task.settings).names();
  const nets::Encoding encoding =
      nets::read_encoding(scalers, window_of(task.settings, cell), target_of(task.settings));
  const auto model = read_model(weights, encoding, task);
  require_valid(request, model->states_to_start(), variables);

  Array forecast{.columns = {"t"}};
  forecast.columns.insert(forecast.columns.end(), variables.begin(), variables.end());
  const double t_start = task.settings.has("t_start") ? task.settings.real("t_start") : 0;
  const double start = request.times.empty() ? t_start : request.times.front();
  const double time_step = sweep::job_cell(task.row, "time_step");
  const auto time_after = [&](double steps) { return start + steps * time_step; };
  std::vector<double> past_times;
  for (std::size_t age = model->states_to_start(); age-- > 0;)
    past_times.push_back(time_after(-static_cast<double>(age)));
  nets::Pasts pasts;
  pasts.fill({past_times, request.from});
  const auto forecaster = model->forecaster();
  forecaster->warm_up(pasts);
  for (std::size_t step = 0; step <= *request.steps; ++step) {
    const double time = time_after(static_cast<double>(step));
    forecast.values.push_back(time);
    for (std::size_t variable = 0; variable < variables.size(); ++variable)
      forecast.values.push_back(forecaster->present(variable).lanes()[0]);
    forecaster->step(optim::Strip::filled(time), optim::Strip::filled(time + time_step));
  }
  if (const std::string notice = departure_from_range(forecast, task.row); !notice.empty())
    request.notice(notice);
  return forecast;
}

}  // namespace dynasweep
