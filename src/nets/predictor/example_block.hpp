#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "dynasweep/core/stop.hpp"
#include "dynasweep/nets/predictor/dataset.hpp"
#include "dynasweep/optim/strip.hpp"

namespace dynasweep::nets {

/// Rows of values for a few hundred examples: enough for a dot product to outweigh its final sum, and few
/// enough to stay in the cache.
class ExampleBlock {
 public:
  static constexpr std::size_t strips = 288 / Strip::width;

  // An odd stride spreads the strips over the sets of the cache.
  explicit ExampleBlock(std::size_t rows) : stride_(rows | 1), data_(stride_ * strips) {}

  Strip* strip(std::size_t index) { return &data_[index * stride_]; }
  optim::StripRows rows(std::size_t first, std::size_t count) const {
    return {&data_[first], count, stride_};
  }

  /// Takes the examples a block at a time: calls `fill(strip of the examples, its rows)` for each strip, and
  /// then `use(first strip, number of strips)`.
  template <class Fill, class Use>
  void sweep(const Examples& examples, const StopFlag& stop, Fill fill, Use use) {
    for (std::size_t first = 0; first < examples.strips(); first += strips) {
      stop.throw_if_requested();
      const std::size_t count = std::min(strips, examples.strips() - first);
      for (std::size_t index = 0; index < count; ++index) fill(first + index, strip(index));
      use(first, count);
    }
  }

 private:
  std::size_t stride_;
  std::vector<Strip> data_;
};

}  // namespace dynasweep::nets
