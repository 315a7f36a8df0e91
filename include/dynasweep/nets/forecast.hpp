#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/core/stop.hpp"
#include "dynasweep/nets/dataset.hpp"

namespace dynasweep {

/// Feeds a predictor its own output, for one orbit in each lane of a strip.
class ClosedLoop {
 public:
  ClosedLoop(const Regressor& regressor, const Encoding& encoding);

  /// Gives one lane the `reach() + 1` consecutive states that it starts from, oldest first.
  void start(std::size_t lane, std::span<const double> states);
  /// `time` is that of the present states.
  void advance(const Strip& time);
  const Strip& present(std::size_t variable) const { return states_[slot(0) + variable]; }

 private:
  std::size_t slot(std::size_t age) const {
    return (newest_ + depth_ - age) % depth_ * encoding_.variables();
  }

  const Regressor& regressor_;
  const Encoding& encoding_;
  std::size_t depth_;
  std::size_t newest_ = 0;
  /// A ring of the last `depth_` states.
  std::vector<Strip> states_;
  std::vector<Strip> rows_;
};

/// A forecast has failed when its root mean square error, in standard deviations of the training part, passes
/// this.
inline constexpr double forecast_threshold = 0.4;

struct ForecastSkill {
  /// The median time to failure over starts in the first half of the test part.
  double time = 0;
  /// The share of starts that lasted to the end of the series, and count with the time that they had.
  double unfailed = 0;
};

ForecastSkill forecast_skill(const Regressor& regressor, const Dataset& data,
                             const StopFlag& stop = never_stop);

/// At most `max_rows` rows from the test part: the time, the state, the state as predicted one step ahead,
/// and the forecast from the start of the test part.
std::vector<double> prediction_rows(const Regressor& regressor, const Dataset& data, std::size_t max_rows);

}  // namespace dynasweep
