#pragma once

#include <cstddef>

#include "dynasweep/dynamics/lanes.hpp"
#include "steppers/stepper.hpp"

namespace dynasweep::dynamics {

/// Says how much error a step may have in each variable: `tolerance` times the variable's own size, whatever
/// its units and however small it is, but never less than rounding makes anyway.
class ErrorControl {
 public:
  explicit ErrorControl(Lanes& lanes);

  void begin(std::size_t lane) const { state_.clear(lane); }
  /// Writes the lanes' `allowed`, and returns the largest error as a share of that; infinite if anything is
  /// not finite. The lanes must have the slopes at the attempt's end.
  Pack ratio(std::size_t pack, Mask active, const Pack* error, const Stepper& stepper);

 private:
  struct State {
    /// Attempts since the rounding was last looked at.
    Pack unchecked;
    /// 1 while rounding matters to some variable.
    Pack noisy;
    /// The attempts in a row that were too inaccurate, those of them that were no better than the one before,
    /// and the ratio of the last.
    Pack failures, stalls, last_ratio;
  };

  void allow_for_trouble(std::size_t pack, Mask active, const Pack* error, const Stepper& stepper);
  static void count_failures(State& state, Mask active, Pack ratio);
  void add_rounding(std::size_t pack, Mask checked, const Stepper& stepper);
  void excuse_departures(std::size_t pack, Mask stalled, const Pack* error);

  Lanes& lanes_;
  LaneState<State> state_;
  std::vector<Pack> bounds_;
};

/// The factor by which a step with this ratio should change.
Pack step_factor(Pack ratio, const StepperTraits& traits);

}  // namespace dynasweep::dynamics
