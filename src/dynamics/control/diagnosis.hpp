#pragma once

#include <cstddef>

#include "dynasweep/dynamics/lanes.hpp"
#include "dynasweep/dynamics/point.hpp"

namespace dynasweep::dynamics {

/// What keeps an orbit from going on.
enum class Obstacle { radius, no_progress, budget };

struct LastAttempt {
  double step;
  /// Whether the orbit's latest steps were cut short by switches.
  bool was_switching;
  /// The lane's estimates, or null before the first attempt.
  const LaneTable* errors;
};

/// Says how the lane's orbit ends, when, and which variable or term is the cause.
Ending diagnose(const Lanes& lanes, std::size_t lane, const Point& point, Obstacle obstacle,
                const LastAttempt& attempt);

}  // namespace dynasweep::dynamics
