#pragma once

#include <cstddef>
#include <vector>

#include "dynasweep/dynamics/lanes.hpp"
#include "steppers/stepper.hpp"

namespace dynasweep::dynamics {

/// Tangents have unit length and only feed averages, so they need less accuracy than the orbit. They do need
/// some: at a fixed point nothing else limits the step.
double tangent_tolerance(double tolerance);

/// Keeps the lanes' tangents orthonormal, and counts their growth. Doing that at every step costs little
/// beside the step, and needs no schedule that could tie a lane to its neighbours.
class TangentFrame {
 public:
  explicit TangentFrame(Lanes& lanes);

  void begin(std::size_t lane);

  /// Makes the attempt's tangents orthonormal.
  void normalise(const Stepper& stepper);
  /// Their largest error as a share of what is allowed. The lanes must have the slopes of the normalised
  /// tangents.
  Pack ratio(std::size_t pack, const Pack* error, const Stepper& stepper);
  void accept(std::size_t pack, Mask accepted);

  /// After a switch has changed the lane's tangents.
  void restore(std::size_t lane);

 private:
  void rates(const Pack* values, const Pack* slopes, std::vector<Pack>& results) const;
  Mask is_at_pole(std::size_t pack) const;
  Mask is_steady(const Pack* values, const Pack* slopes, Pack rate) const;

  Lanes& lanes_;
  std::size_t dimension_, count_;
  double strictness_;
  Numbers generic_;
  /// Of the attempt: each tangent's length before it was normalised, and the log of its growth.
  LaneTable lengths_, growth_;
  std::vector<Pack> first_rates_, last_rates_, scratch_;
};

}  // namespace dynasweep::dynamics
