#include "dynasweep/nets/forecast.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "dynasweep/core/pack_math.hpp"
#include "dynasweep/core/schema.hpp"

namespace dynasweep {
namespace {

/// The states in the window that ends at `sample`.
std::span<const double> window_at(const Dataset& data, std::size_t sample) {
  const std::size_t reach = data.encoding().window.reach();
  return std::span(data.series().states)
      .subspan((sample - reach) * data.variables(), (reach + 1) * data.variables());
}

bool has_failed(const ClosedLoop& loop, std::size_t lane, const Dataset& data, std::size_t sample) {
  double squares = 0;
  for (std::size_t variable = 0; variable < data.variables(); ++variable) {
    const double error = loop.present(variable).lanes()[lane] - data.series().state(sample)[variable];
    squares += std::pow(error / data.spread(variable).standard.scale, 2);
  }
  return !(squares <= forecast_threshold * forecast_threshold * static_cast<double>(data.variables()));
}

/// Runs one strip of forecasts until each has failed or the series ends. Returns how many did not fail.
std::size_t run_forecasts(const Regressor& regressor, const Dataset& data,
                          std::span<const std::size_t> starts, std::span<double> durations,
                          const StopFlag& stop) {
  const std::vector<double>& times = data.series().times;
  ClosedLoop loop(regressor, data.encoding());
  std::vector<std::size_t> running;
  for (std::size_t lane = 0; lane < Strip::width; ++lane) {
    loop.start(lane, window_at(data, starts[lane]));
    running.push_back(lane);
  }
  std::size_t unfailed = 0;
  Strip now{};
  for (std::size_t step = 1; !running.empty(); ++step) {
    stop.throw_if_requested();
    for (const std::size_t lane : running) now.lanes()[lane] = times[starts[lane] + step - 1];
    loop.advance(now);
    std::erase_if(running, [&](std::size_t lane) {
      const std::size_t sample = starts[lane] + step;
      durations[lane] = times[sample] - times[starts[lane]];
      if (has_failed(loop, lane, data, sample)) return true;
      if (sample + 1 == times.size()) ++unfailed;
      return sample + 1 == times.size();
    });
  }
  return unfailed;
}

}  // namespace

ClosedLoop::ClosedLoop(const Regressor& regressor, const Encoding& encoding)
    : regressor_(regressor),
      encoding_(encoding),
      depth_(encoding.window.reach() + 1),
      states_(depth_ * encoding.variables()),
      rows_(regressor.scratch_rows()) {}

void ClosedLoop::start(std::size_t lane, std::span<const double> states) {
  const std::size_t variables = encoding_.variables();
  for (std::size_t index = 0; index < states.size(); ++index) {
    states_[slot(depth_ - 1 - index / variables) + index % variables].lanes()[lane] = states[index];
  }
}

void ClosedLoop::advance(const Strip& time) {
  const auto value = [&](std::size_t variable, std::size_t age) { return states_[slot(age) + variable]; };
  Strip* phase = encoding_.encode(value, rows_.data());
  if (encoding_.window.has_phase()) {
    const Strip angle = time * *encoding_.window.frequency;
    phase[0] = angle.map([](Pack x) { return math::sin(x); });
    phase[1] = angle.map([](Pack x) { return math::cos(x); });
  }
  const Strip* outputs = regressor_.evaluate(rows_.data());
  const std::size_t before = slot(0);
  newest_ = (newest_ + 1) % depth_;
  for (std::size_t variable = 0; variable < encoding_.variables(); ++variable) {
    states_[slot(0) + variable] =
        encoding_.next_value(variable, states_[before + variable], outputs[variable]);
  }
}

ForecastSkill forecast_skill(const Regressor& regressor, const Dataset& data, const StopFlag& stop) {
  constexpr std::size_t count = 24;
  static_assert(count % Strip::width == 0);
  const Examples& test = data.split().test;
  std::array<std::size_t, count> starts{};
  std::array<double, count> durations{};
  for (std::size_t index = 0; index < count; ++index)
    starts[index] = test.sample(index * test.count / (2 * count));
  std::size_t unfailed = 0;
  for (std::size_t first = 0; first < count; first += Strip::width) {
    unfailed += run_forecasts(regressor, data, std::span(starts).subspan(first),
                              std::span(durations).subspan(first), stop);
  }
  std::sort(durations.begin(), durations.end());
  return {(durations[count / 2 - 1] + durations[count / 2]) / 2, static_cast<double>(unfailed) / count};
}

std::vector<double> prediction_rows(const Regressor& regressor, const Dataset& data, std::size_t max_rows) {
  // A long test part is cut short, since a coarser picture would no longer show the orbit.
  constexpr std::size_t longest_stride = 8;
  const Series& series = data.series();
  const Examples& test = data.split().test;
  const std::size_t stride = std::min(longest_stride, (test.count + max_rows - 1) / max_rows);
  constexpr std::size_t one_step_lane = 0;
  constexpr std::size_t forecast_lane = 1;
  ClosedLoop loop(regressor, data.encoding());
  loop.start(forecast_lane, window_at(data, test.first));
  std::vector<double> rows;
  for (std::size_t index = 0; index < std::min(test.count, stride * max_rows); ++index) {
    const std::size_t sample = test.sample(index);
    const bool shown = index % stride == 0;
    if (shown) loop.start(one_step_lane, window_at(data, sample));
    loop.advance(Strip::filled(series.times[sample]));
    if (!shown) continue;
    rows.push_back(series.times[sample + 1]);
    rows.insert(rows.end(), series.state(sample + 1).begin(), series.state(sample + 1).end());
    for (const std::size_t lane : {one_step_lane, forecast_lane}) {
      for (std::size_t variable = 0; variable < data.variables(); ++variable) {
        const double value = loop.present(variable).lanes()[lane];
        rows.push_back(std::isfinite(value) ? value : missing);
      }
    }
  }
  return rows;
}

}  // namespace dynasweep
