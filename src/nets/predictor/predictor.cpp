#include "dynasweep/nets/predictor/predictor.hpp"

#include <algorithm>

namespace dynasweep::nets {

namespace {

std::size_t sample_in(const Examples& examples, std::size_t strip, std::size_t lane) {
  return examples.sample(std::min(strip * Strip::width + lane, examples.count - 1));
}

}  // namespace

Pasts pasts_of(const Dataset& data, const Examples& examples, std::size_t strip) {
  const Series& series = data.series();
  Pasts pasts;
  for (std::size_t lane = 0; lane < Strip::width; ++lane) {
    const std::size_t sample = sample_in(examples, strip, lane);
    const std::size_t first = data.gaps().stretch_start(sample);
    const std::size_t count = sample + 1 - first;
    pasts[lane] = {std::span(series.times).subspan(first, count),
                   std::span(series.states).subspan(first * data.variables(), count * data.variables())};
  }
  return pasts;
}

std::vector<double> Predictor::one_step_mse(const Dataset& data, const Examples& examples,
                                            const StopFlag& stop) const {
  const std::unique_ptr<Forecaster> forecast = forecaster();
  std::vector<double> means(data.variables());
  for (std::size_t strip = 0; strip < examples.strips(); ++strip) {
    stop.throw_if_requested();
    step_once(*forecast, data, examples, strip);
    const Strip weight = examples.weights_of(strip);
    for (std::size_t variable = 0; variable < means.size(); ++variable) {
      const Strip error = forecast->present(variable) - data.values(variable, examples, strip, 1);
      means[variable] += (error * error * weight).sum() / static_cast<double>(examples.count);
    }
  }
  return means;
}

void step_once(Forecaster& forecaster, const Dataset& data, const Examples& examples, std::size_t strip) {
  Strip time{};
  Strip next_time{};
  for (std::size_t lane = 0; lane < Strip::width; ++lane) {
    const std::size_t sample = sample_in(examples, strip, lane);
    time.lanes()[lane] = data.series().times[sample];
    next_time.lanes()[lane] = data.series().times[sample + 1];
  }
  forecaster.warm_up(pasts_of(data, examples, strip));
  forecaster.step(time, next_time);
}

}  // namespace dynasweep::nets
