#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>

#include "dynasweep/dynamics/lanes.hpp"
#include "steppers/stepper.hpp"

namespace dynasweep::dynamics {

/// Chooses each lane's stepper, from that lane's past alone, and which of the steppers goes next.
class MethodChoice {
 public:
  explicit MethodChoice(Lanes& lanes);

  void begin(std::size_t lane);
  /// For lanes with a new state or new branches, and after steps: moves those that a Taylor series cannot
  /// serve to the Runge-Kutta pair.
  void check_taylor(std::size_t pack);

  /// One stepper and one field serve each attempt, and the lanes that need others wait. Sets the lanes'
  /// field, and narrows each pack's mask from the running lanes to those whose turn it is.
  Stepper& next_turn(std::span<Mask> lanes);

  /// What became of an attempt.
  struct Attempt {
    Mask active, accepted;
    /// Where the stepper took less than it was offered.
    Mask shortened;
    /// Where the tangents set the step, and not the state.
    Mask held_by_tangents;
    /// Where shorter steps are not curing the error, anything is not finite, or the orbit is all but stuck.
    Mask troubled;
    /// How many the orbit has made.
    Pack count;
  };
  /// May move a lane between an explicit stepper and the implicit one for a trial, at the step that it would
  /// need to be clearly cheaper, and moves it back if that step fails.
  void review(std::size_t pack, const Attempt& attempt, Pack& proposal);

 private:
  enum Kind : std::size_t { runge_kutta, implicit, taylor, kind_count };
  struct State {
    Pack kind;
    /// During a trial, the proposal of the stepper that was in use; otherwise 0.
    Pack fallback;
    Pack next_review, failed_trials;
    /// The attempts from which on the explicit stepper is Taylor's, and how often that has been put off.
    Pack taylor_from, setbacks;
  };
  struct Group {
    std::unique_ptr<Stepper> stepper;
    bool is_made = false;
    /// The attempts that its lanes have waited for.
    std::size_t credit = 0;
  };

  /// Null if there is no such stepper.
  Stepper* stepper_for(Kind kind, bool sliding);
  Mask members(std::size_t pack, std::size_t group) const;
  Mask suits_taylor(std::size_t pack) const;
  Mask begin_trials(std::size_t pack, Mask due, Mask held_by_tangents, Pack& proposal);

  Lanes& lanes_;
  const equations::Field& plain_field_ = lanes_.flow.field();
  LaneState<State> state_;
  /// Nothing unless Taylor's is the explicit stepper of choice.
  std::optional<TaylorPlan> taylor_plan_;
  /// By kind, and then the same for the lanes that slide.
  std::array<Group, 2 * kind_count> groups_;
  std::size_t group_count_, turn_ = 0;
};

}  // namespace dynasweep::dynamics
