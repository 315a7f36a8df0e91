#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "dynasweep/dynamics/dense_output.hpp"
#include "dynasweep/dynamics/lanes.hpp"
#include "dynasweep/dynamics/point.hpp"

namespace dynasweep {

/// Watches orbits as they are integrated. What it records for an orbit must depend on that lane alone, and
/// must not change in a lane that took no step. Its times are readings of the lanes' clocks.
class OrbitObserver {
 public:
  virtual ~OrbitObserver() = default;

  /// An orbit is about to enter the lane, and may be given another time or other tangents.
  virtual void place(std::size_t /*lane*/) {}
  /// An orbit has entered the lane. Returns the first time to stop at.
  virtual double begin(std::size_t lane) = 0;
  virtual void after_step(DenseOutput& /*dense*/) {}
  /// The lanes that should count as at their stop now. `at_stop` must clear that wish.
  virtual Mask wants_stop(std::size_t /*pack*/) const { return Mask{}; }
  /// The orbit has reached its stop, or cannot go on. After `reached_end`, a later time keeps it going.
  virtual std::optional<double> at_stop(std::size_t lane, Ending ending) = 0;
};

/// Integrates each point in a lane with its own step size and stepper, and refills a lane as soon as its
/// orbit ends. The observer, and not `t_end`, says how far. Lanes serve one such call.
void integrate_orbits(Lanes& lanes, std::span<const Point> points, OrbitObserver& observer);

}  // namespace dynasweep
