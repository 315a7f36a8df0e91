#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "dynasweep/core/stop.hpp"
#include "dynasweep/nets/predictor/predictor.hpp"
#include "dynasweep/nets/predictor/truth.hpp"

namespace dynasweep::nets {

/// A forecast has failed when its root mean square error, in standard deviations of the training part, passes
/// this.
inline constexpr double forecast_threshold = 0.4;
/// How many forecasts, or free runs, a model is judged by.
inline constexpr std::size_t forecast_count = 24;
/// The most rows of `ForecastSkill::errors`.
inline constexpr std::size_t most_leads = 200;

struct Forecast {
  double start = 0;
  /// Until it failed, or until the truth or the steps ran out.
  double time = 0;
  bool has_failed = false;
};

struct ForecastSkill {
  std::array<Forecast, forecast_count> forecasts;
  /// The median of their times.
  double time = 0;
  /// Whether forecasts that did not fail could have raised the median.
  bool is_lower_bound = false;
  /// The share of those that did not fail.
  double unfailed = 0;
  /// Rows of a lead time, and the lower quartile, the median and the upper quartile of the errors there.
  std::vector<double> errors;
};

/// Runs forecasts from the test part until each has failed, or for `most_steps`.
ForecastSkill forecast_skill(const Predictor& model, const Dataset& data, Truth& truth,
                             std::size_t most_steps, const StopFlag& stop = never_stop);

/// A row for each example at the start of the test part: the time, the state, the state as predicted one step
/// ahead, and the forecast from the first example. A gap gets a row with a time alone, and a new forecast.
std::vector<double> prediction_rows(const Predictor& model, const Dataset& data, std::size_t max_rows);

}  // namespace dynasweep::nets
