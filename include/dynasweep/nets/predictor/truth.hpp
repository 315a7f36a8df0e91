#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "dynasweep/core/series.hpp"
#include "dynasweep/nets/predictor/split.hpp"

namespace dynasweep::nets {

/// What forecasts are held against: a dataset's samples without the noise that was added, and what follows
/// them.
class Truth {
 public:
  /// Gives the next samples, or none if the orbit cannot go on.
  using Sequel = std::function<Series()>;

  explicit Truth(Series known, Gaps gaps = {}, Sequel sequel = {});

  /// Whether the sample is there, after following the orbit on if need be. That moves the samples in memory.
  bool reach(std::size_t sample);
  /// Its size depends on what has been asked for.
  const Series& series() const { return series_; }
  /// How many samples were given at the start.
  std::size_t known() const { return known_; }
  /// False for measurements.
  bool goes_on() const { return static_cast<bool>(sequel_); }
  /// The end of the stretch that holds the sample. An orbit has none.
  std::size_t stretch_end(std::size_t sample) const {
    return gaps_.stretch_end(sample, goes_on() ? SIZE_MAX : known_);
  }

 private:
  Series series_;
  std::size_t known_;
  Gaps gaps_;
  Sequel sequel_;
  bool has_ended_ = false;
};

}  // namespace dynasweep::nets
