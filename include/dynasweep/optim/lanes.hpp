#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "dynasweep/core/pack.hpp"

namespace dynasweep::optim {

/// Set in the lanes below `count`.
inline Mask first_lanes(std::size_t count) {
  Mask lanes{};
  for (std::size_t lane = 0; lane < pack_width; ++lane) lanes[lane] = static_cast<std::int64_t>(lane);
  return lanes < static_cast<std::int64_t>(count);
}

inline double largest_lane(Pack values) {
  double largest = values[0];
  for (std::size_t lane = 1; lane < pack_width; ++lane) largest = std::max(largest, double{values[lane]});
  return largest;
}

/// Of the packs `term(0)` to `term(count - 1)`, lane by lane.
template <class Term>
[[gnu::always_inline]] inline Pack sum_of_squares(std::size_t count, Term&& term) {
  // Separate sums hide the latency of the additions.
  std::array<Pack, 4> sums{};
  const auto add = [&](Pack& sum, std::size_t index) {
    const Pack value = term(index);
    sum += value * value;
  };
  std::size_t index = 0;
  for (; index + sums.size() <= count; index += sums.size()) {
    for (std::size_t part = 0; part < sums.size(); ++part) add(sums[part], index + part);
  }
  for (; index < count; ++index) add(sums[0], index);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

}  // namespace dynasweep::optim
