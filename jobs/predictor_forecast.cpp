// The `predict` command for every job that fits a model to a series.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/jobs/predictor_job.hpp"
#include "dynasweep/nets/predictor/stored_encoding.hpp"
#include "dynasweep/sweep/column_names.hpp"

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

}  // namespace

Array PredictorJob::predict(const StoredTask& task, const PredictRequest& request) const {
  const auto cell = [&](const std::string& column) { return task.row.at(column).values.front(); };
  if (const auto status = static_cast<std::size_t>(cell("status")); Status(status) != Status::ok) {
    throw InputError(
        fmt::format("task {} holds no model: its status is '{}'", task.id.hex(), status_names().at(status)));
  }
  const Array& weights = stored_array(task, "weights");
  const nets::Encoding encoding = nets::read_encoding(
      stored_array(task, "scalers"), window_of(task.settings, cell), target_of(task.settings));
  const auto model = read_model(weights, encoding, task);
  require_valid(request, model->states_to_start(), task.variables);

  Array forecast{.columns = {"t"}};
  forecast.columns.insert(forecast.columns.end(), task.variables.begin(), task.variables.end());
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
    for (std::size_t variable = 0; variable < task.variables.size(); ++variable)
      forecast.values.push_back(forecaster->present(variable).lanes()[0]);
    forecaster->step(optim::Strip::filled(time), optim::Strip::filled(time + time_step));
  }
  return forecast;
}

}  // namespace dynasweep
