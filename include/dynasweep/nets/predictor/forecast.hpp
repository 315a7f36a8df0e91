#pragma once

#include <cstddef>
#include <vector>

#include "dynasweep/core/stop.hpp"
#include "dynasweep/nets/predictor/predictor.hpp"

namespace dynasweep::nets {

/// A forecast has failed when its root mean square error, in standard deviations of the training part, passes
/// this.
inline constexpr double forecast_threshold = 0.4;

struct ForecastSkill {
  /// The median time to failure over starts in the first half of the test part.
  double time = 0;
  /// The share of starts that lasted to the end of the series, and count with the time that they had.
  double unfailed = 0;
};

ForecastSkill forecast_skill(const Predictor& model, const Dataset& data, const StopFlag& stop = never_stop);

/// At most `max_rows` rows from the test part: the time, the state, the state as predicted one step ahead,
/// and the forecast from the start of the test part.
std::vector<double> prediction_rows(const Predictor& model, const Dataset& data, std::size_t max_rows);

}  // namespace dynasweep::nets
