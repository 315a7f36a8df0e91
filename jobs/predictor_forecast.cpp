// The `predict` command for the ffnn and legendre jobs.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/nets/forecast.hpp"
#include "dynasweep/nets/stored_model.hpp"
#include "predictor_job.hpp"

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

void require_valid(const PredictRequest& request, const Window& window, const Words& variables) {
  const std::size_t states = window.reach() + 1;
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
  const Shape shape = shape_of(task.variables.size(), task.settings);
  const auto model = read_model(stored_array(task, "weights"), shape, task.settings);
  const Encoding encoding =
      read_encoding(stored_array(task, "scalers"), window_of(task.settings, cell), target_of(task.settings));
  require_valid(request, encoding.window, task.variables);

  Array forecast{.columns = {"t"}};
  forecast.columns.insert(forecast.columns.end(), task.variables.begin(), task.variables.end());
  ClosedLoop loop(*model, encoding);
  loop.start(0, request.from);
  const double time_step = cell("time_step");
  for (std::size_t step = 0; step <= *request.steps; ++step) {
    const double time =
        (request.times.empty() ? 0 : request.times.front()) + static_cast<double>(step) * time_step;
    forecast.values.push_back(time);
    for (std::size_t variable = 0; variable < shape.outputs; ++variable)
      forecast.values.push_back(loop.present(variable).lanes()[0]);
    loop.advance(Strip::filled(time));
  }
  return forecast;
}

}  // namespace dynasweep
