#pragma once

#include <cstddef>

#include "orbit_history.hpp"
#include "step_curve.hpp"
#include "verdict.hpp"

namespace dynasweep::chaos {

/// Measures how each orbit comes back to an anchor, a state that it has passed, and finds the period of one
/// that comes back exactly. That tells periodic from quasiperiodic in every kind of system, where the
/// exponents do so only in dissipative ones.
class ReturnWatch {
 public:
  explicit ReturnWatch(Lanes& lanes);

  void clear(std::size_t lane) const;
  /// Anchors the lane at its current state. The history gives each variable's scale. With a `forcing_period`
  /// above 0, only returns after whole ones count. `turns` is how many the orbit has made.
  void anchor(std::size_t lane, const OrbitHistory& history, double forcing_period, double turns) const;
  void after_step(DenseOutput& dense);

  Returns returns(std::size_t lane) const;
  double anchor_time(std::size_t lane) const { return state_.get(lane, &State::t_anchor); }
  /// Whether the orbit has come back exactly once, and its second return is not yet due.
  bool is_confirming(std::size_t lane) const;
  /// Above 0 once it has come back exactly twice, after equal times.
  Pack period(std::size_t pack) const { return state_[pack].period; }
  /// Whether the tangent grew over those two periods, as it does when chaos passes close by an unstable
  /// cycle.
  bool is_unstable(std::size_t lane) const;

 private:
  struct State {
    Pack watching, t_anchor, turns, passes, closest, closest_pass;
    /// The greatest distance at a pass, and 1 if the last was not nearby.
    Pack farthest, is_away, comebacks;
    /// The greatest distance at the end of a step. Below 1, the motion has shrunk since the scales were
    /// taken.
    Pack excursion;
    /// Above the plane across the flow at the anchor; or else the turns of the force or the winding angle.
    Pack height;
    /// 1 more than the index of the first angle that winds, or 0 if there is none.
    Pack winding;
    Pack forcing_period;
    /// The time to the first exact return, and its distance.
    Pack candidate, candidate_distance;
    Pack period;
    /// The first tangent's log growth: at the anchor, before the last step, and over the two periods.
    Pack anchor_growth, previous_growth, stretch;
  };

  struct Estimate {
    Pack distance, error;
  };

  static Pack shrinkage(const State& state);
  static void count_passes(State& state, Mask mask, Pack distance);
  void set_scales(std::size_t lane, const OrbitHistory& history) const;
  template <class Size>
  void watch(std::size_t pack, DenseOutput& dense, Size dimension);
  template <class Size>
  Estimate estimate_pass(std::size_t pack, Outline height, Size dimension) const;
  void locate_passes(std::size_t lane, const StepCurve& curve) const;
  void watch_angle(std::size_t lane, const StepCurve& curve) const;
  void watch_force(std::size_t lane, const StepCurve& curve) const;
  double distance_at(std::size_t lane, const StepCurve& curve, double fraction) const;
  void note_pass(std::size_t lane, const StepCurve& curve, double fraction) const;

  Lanes& lanes_;
  std::size_t dimension_;
  /// Whether there can be a force or a winding angle.
  bool counts_turns_;
  LaneState<State> state_;
  LaneTable &anchor_, &anchor_slope_, &weight_, &normal_;
};

}  // namespace dynasweep::chaos
