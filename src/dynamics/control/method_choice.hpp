#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "dynasweep/dynamics/lanes.hpp"
#include "steppers/stepper.hpp"

namespace dynasweep::dynamics {

/// Chooses each lane's stepper, from that lane's past alone, and which of the steppers goes next.
class MethodChoice {
 public:
  explicit MethodChoice(Lanes& lanes);

  void begin(std::size_t lane);

  /// One stepper and one field serve each attempt, and the lanes that need others wait. Sets the lanes'
  /// field, and narrows each pack's mask from the running lanes to those whose turn it is.
  Stepper& next_turn(std::span<Mask> lanes);

  /// What became of an attempt.
  struct Attempt {
    Mask active, accepted;
    /// Where the tangents set the step, and not the state.
    Mask held_by_tangents;
    /// How many the orbit has made.
    Pack count;
  };
  /// May give a lane the other stepper for a trial, at the step that it would need to be clearly cheaper, and
  /// takes it away again if that step fails.
  void review(std::size_t pack, const Attempt& attempt, Pack& proposal);

 private:
  struct State {
    Pack implicit;
    /// During a trial, the proposal of the stepper that was in use; otherwise 0.
    Pack fallback;
    Pack next_review, failed_trials;
  };
  struct Group {
    std::unique_ptr<Stepper> stepper;
    bool is_made = false;
    /// The attempts that its lanes have waited for.
    std::size_t credit = 0;
  };

  /// Null if there is no such stepper.
  Stepper* stepper_for(bool implicit, bool sliding);

  Lanes& lanes_;
  LaneState<State> state_;
  /// By 2 * sliding + implicit.
  std::array<Group, 4> groups_;
  bool implicit_turn_ = false, sliding_turn_ = false;
};

}  // namespace dynasweep::dynamics
