#include "dynasweep/nets/predictor/predictor.hpp"

#include <algorithm>

namespace dynasweep::nets {

Past past_at(const Series& series, std::size_t sample) {
  return {std::span(series.times).first(sample + 1),
          std::span(series.states).first((sample + 1) * series.variables.size())};
}

Pasts pasts_of(const Series& series, const Examples& examples, std::size_t strip) {
  Pasts pasts;
  for (std::size_t lane = 0; lane < Strip::width; ++lane) {
    pasts[lane] = past_at(series, examples.sample(std::min(strip * Strip::width + lane, examples.count - 1)));
  }
  return pasts;
}

std::vector<double> Predictor::one_step_mse(const Dataset& data, const Examples& examples,
                                            const StopFlag& stop) const {
  const std::unique_ptr<Forecaster> forecast = forecaster();
  std::vector<double> means(data.variables());
  for (std::size_t strip = 0; strip < examples.strips(); ++strip) {
    stop.throw_if_requested();
    step_once(*forecast, data.series(), pasts_of(data.series(), examples, strip));
    const Strip weight = examples.weights_of(strip);
    for (std::size_t variable = 0; variable < means.size(); ++variable) {
      const Strip error = forecast->present(variable) - data.values(variable, examples, strip, 1);
      means[variable] += (error * error * weight).sum() / static_cast<double>(examples.count);
    }
  }
  return means;
}

void step_once(Forecaster& forecaster, const Series& series, const Pasts& pasts) {
  Strip time{};
  Strip next_time{};
  for (std::size_t lane = 0; lane < Strip::width; ++lane) {
    time.lanes()[lane] = pasts[lane].times.back();
    next_time.lanes()[lane] = series.times[pasts[lane].times.size()];
  }
  forecaster.warm_up(pasts);
  forecaster.step(time, next_time);
}

}  // namespace dynasweep::nets
