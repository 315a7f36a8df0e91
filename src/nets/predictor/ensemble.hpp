#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <memory>

#include "dynasweep/nets/predictor/forecast.hpp"

namespace dynasweep::nets {

/// A number for each run of an ensemble.
using PerRun = std::array<double, forecast_count>;

/// Forecasts from several starts that take their steps together, in as many strips as they need.
class Ensemble {
 public:
  static constexpr std::size_t strips = forecast_count / Strip::width;
  static_assert(forecast_count % Strip::width == 0);

  /// `starts` has a pick for each run.
  Ensemble(const Predictor& model, const Dataset& data, const Examples& starts) {
    for (std::size_t index = 0; index < strips; ++index) {
      forecasters_[index] = model.forecaster();
      forecasters_[index]->warm_up(pasts_of(data, starts, index));
    }
  }

  void step(const PerRun& times, const PerRun& next_times) {
    for (std::size_t index = 0; index < strips; ++index)
      forecasters_[index]->step(strip_of(times, index), strip_of(next_times, index));
  }

  PerRun present(std::size_t variable) const {
    PerRun values;
    for (std::size_t index = 0; index < strips; ++index)
      std::memcpy(&values[index * Strip::width], forecasters_[index]->present(variable).lanes(),
                  sizeof(Strip));
    return values;
  }

  /// Multiplies each run's difference from its counterpart in `other` by a factor.
  void scale_difference(Ensemble& other, const PerRun& factors) {
    for (std::size_t index = 0; index < strips; ++index) {
      const Strip factor = strip_of(factors, index);
      const std::span<Strip> own = forecasters_[index]->memory();
      const std::span<const Strip> theirs = other.forecasters_[index]->memory();
      for (std::size_t at = 0; at < own.size(); ++at) own[at] = theirs[at] + (own[at] - theirs[at]) * factor;
    }
  }

 private:
  static Strip strip_of(const PerRun& values, std::size_t index) {
    Strip strip;
    std::memcpy(strip.lanes(), &values[index * Strip::width], sizeof strip);
    return strip;
  }

  std::array<std::unique_ptr<Forecaster>, strips> forecasters_;
};

/// A start for each run, evenly spread over the candidates. Starts repeat where those are few.
inline Examples spread_starts(const Examples& candidates) {
  Examples starts{.count = forecast_count};
  for (std::size_t run = 0; run < forecast_count; ++run)
    starts.picks.push_back(candidates.sample(run * candidates.count / forecast_count));
  return starts;
}

}  // namespace dynasweep::nets
