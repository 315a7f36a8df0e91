#pragma once

#include <cstddef>
#include <span>

#include "dynasweep/chaos/regime.hpp"

namespace dynasweep::chaos {

/// An orbit that has been found periodic. Its result has the period, and the time and state at which it
/// ended.
struct Cycle {
  std::size_t point;
  RegimeResult result;
  /// The slopes at that state; empty under a force, when no exponent need be zero.
  Numbers heading;
};

/// Follows the cycles for a few more periods, and completes their results from the last: the exponents, the
/// multiplier and the peaks, and the statistics too unless the study has set their time.
void measure_cycles(const System& system, std::span<const Point> points, const RegimeOptions& options,
                    std::span<Cycle> cycles);

}  // namespace dynasweep::chaos
