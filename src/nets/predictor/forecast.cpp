#include "dynasweep/nets/predictor/forecast.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "dynasweep/core/schema.hpp"

namespace dynasweep::nets {
namespace {

bool has_failed(const Forecaster& forecast, std::size_t lane, const Dataset& data, std::size_t sample) {
  double squares = 0;
  for (std::size_t variable = 0; variable < data.variables(); ++variable) {
    const double error = forecast.present(variable).lanes()[lane] - data.series().state(sample)[variable];
    squares += std::pow(error / data.spread(variable).standard.scale, 2);
  }
  return !(squares <= forecast_threshold * forecast_threshold * static_cast<double>(data.variables()));
}

/// Runs one strip of forecasts until each has failed or the series ends. Returns how many did not fail.
std::size_t run_forecasts(const Predictor& model, const Dataset& data, std::span<const std::size_t> starts,
                          std::span<double> durations, const StopFlag& stop) {
  const std::vector<double>& times = data.series().times;
  Pasts pasts;
  std::vector<std::size_t> running;
  for (std::size_t lane = 0; lane < Strip::width; ++lane) {
    pasts[lane] = past_at(data.series(), starts[lane]);
    running.push_back(lane);
  }
  const std::unique_ptr<Forecaster> forecast = model.forecaster();
  forecast->warm_up(pasts);
  std::size_t unfailed = 0;
  Strip now{};
  Strip next{};
  for (std::size_t step = 1; !running.empty(); ++step) {
    stop.throw_if_requested();
    for (const std::size_t lane : running) {
      now.lanes()[lane] = times[starts[lane] + step - 1];
      next.lanes()[lane] = times[starts[lane] + step];
    }
    forecast->step(now, next);
    std::erase_if(running, [&](std::size_t lane) {
      const std::size_t sample = starts[lane] + step;
      durations[lane] = times[sample] - times[starts[lane]];
      if (has_failed(*forecast, lane, data, sample)) return true;
      if (sample + 1 == times.size()) ++unfailed;
      return sample + 1 == times.size();
    });
  }
  return unfailed;
}

}  // namespace

ForecastSkill forecast_skill(const Predictor& model, const Dataset& data, const StopFlag& stop) {
  constexpr std::size_t count = 24;
  static_assert(count % Strip::width == 0);
  const Examples& test = data.split().test;
  std::array<std::size_t, count> starts{};
  std::array<double, count> durations{};
  for (std::size_t index = 0; index < count; ++index)
    starts[index] = test.sample(index * test.count / (2 * count));
  std::size_t unfailed = 0;
  for (std::size_t first = 0; first < count; first += Strip::width) {
    unfailed += run_forecasts(model, data, std::span(starts).subspan(first),
                              std::span(durations).subspan(first), stop);
  }
  std::sort(durations.begin(), durations.end());
  return {(durations[count / 2 - 1] + durations[count / 2]) / 2, static_cast<double>(unfailed) / count};
}

std::vector<double> prediction_rows(const Predictor& model, const Dataset& data, std::size_t max_rows) {
  // A long test part is cut short, since a coarser picture would no longer show the orbit.
  constexpr std::size_t longest_stride = 8;
  const Series& series = data.series();
  const Examples& test = data.split().test;
  const std::size_t stride = std::min(longest_stride, (test.count + max_rows - 1) / max_rows);
  Examples shown;
  for (std::size_t index = 0; index < std::min(test.count, stride * max_rows); index += stride)
    shown.picks.push_back(test.sample(index));
  shown.count = shown.picks.size();

  const std::unique_ptr<Forecaster> one_step = model.forecaster();
  const std::unique_ptr<Forecaster> closed_loop = model.forecaster();
  Pasts start;
  start.fill(past_at(series, test.first));
  closed_loop->warm_up(start);
  std::size_t reached = test.first;
  std::vector<double> rows;
  const auto add_state = [&](const Forecaster& forecast, std::size_t lane) {
    for (std::size_t variable = 0; variable < data.variables(); ++variable) {
      const double value = forecast.present(variable).lanes()[lane];
      rows.push_back(std::isfinite(value) ? value : missing);
    }
  };
  for (std::size_t index = 0; index < shown.count; ++index) {
    const std::size_t lane = index % Strip::width;
    if (lane == 0) step_once(*one_step, series, pasts_of(series, shown, index / Strip::width));
    const std::size_t sample = shown.sample(index) + 1;
    for (; reached < sample; ++reached)
      closed_loop->step(Strip::filled(series.times[reached]), Strip::filled(series.times[reached + 1]));
    rows.push_back(series.times[sample]);
    rows.insert(rows.end(), series.state(sample).begin(), series.state(sample).end());
    add_state(*one_step, lane);
    add_state(*closed_loop, 0);
  }
  return rows;
}

}  // namespace dynasweep::nets
