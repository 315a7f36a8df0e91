#pragma once

#include <cstddef>

#include "dynasweep/dynamics/lanes.hpp"
#include "steppers/stepper.hpp"

namespace dynasweep::dynamics {

/// Keeps the errors of a variable that has died away clear of the subnormal numbers.
inline constexpr double least_error = 1e-280;

/// Says how much error a step may have in each variable: `tolerance` times the variable's own size, whatever
/// its units and however small it is, but never less than rounding makes anyway.
class ErrorControl {
 public:
  explicit ErrorControl(Lanes& lanes);

  void begin(std::size_t lane) const { state_.clear(lane); }
  /// Writes the lanes' `allowed`, and returns the largest error as a share of that; infinite if anything is
  /// not finite. The lanes must have the slopes at the attempt's end.
  Pack ratio(std::size_t pack, Mask active, const Pack* error, const Stepper& stepper);
  /// Where shorter steps have not cured the error, even with rounding allowed for.
  Mask keeps_failing(std::size_t pack) const { return state_[pack].failures >= 3; }
  /// Where the rounding of the slopes matters to some variable.
  Mask is_noisy(std::size_t pack) const { return state_[pack].noisy > 0; }

  /// What became of an attempt.
  struct Attempt {
    Pack step, ratio;
    Mask active;
    /// Where it was accepted at the length that was proposed, and where the stepper took less.
    Mask is_typical, shortened;
  };
  /// The factor by which the step should change. A stepper that shortens steps itself is offered more than it
  /// took.
  Pack next_factor(std::size_t pack, const Attempt& attempt, const StepperTraits& traits);

 private:
  struct State {
    /// Attempts since the rounding was last looked at.
    Pack unchecked;
    /// 1 while rounding matters to some variable.
    Pack noisy;
    /// The attempts in a row that were too inaccurate, those of them that were no better than the one before,
    /// and the ratio of the last.
    Pack failures, stalls, last_ratio;
    /// The longest step that the last estimate allowed, or 0 if that attempt says nothing about the next.
    Pack last_allowance;
  };

  template <class Size>
  Pack ratio(std::size_t pack, Mask active, const Pack* error, const Stepper& stepper, Size dimension);
  void allow_for_trouble(std::size_t pack, Mask active, const Pack* error, const Stepper& stepper);
  static void count_failures(State& state, Mask active, Pack ratio);
  void add_rounding(std::size_t pack, Mask checked, const Stepper& stepper);
  void excuse_departures(std::size_t pack, Mask stalled, const Pack* error);

  Lanes& lanes_;
  LaneState<State> state_;
  std::vector<Pack> bounds_;
};

}  // namespace dynasweep::dynamics
