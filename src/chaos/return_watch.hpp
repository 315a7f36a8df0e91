#pragma once

#include <cstddef>

#include "dynasweep/chaos/orbit_history.hpp"
#include "step_curve.hpp"

namespace dynasweep::chaos {

/// Measures how closely each orbit comes back to an anchor, a state that it has passed. That tells periodic
/// from quasiperiodic in every kind of system, where the exponents do so only in dissipative ones.
class ReturnWatch {
 public:
  /// A return within `enough` ends the search.
  ReturnWatch(Lanes& lanes, double enough);

  void clear(std::size_t lane) const;
  /// Anchors the lane at its current state. The history gives the scale of each variable.
  void anchor(std::size_t lane, const OrbitHistory& history) const;
  void after_step(DenseOutput& dense);
  Return result(std::size_t lane) const;

 private:
  struct State {
    Pack watching, passes, closest;
    /// Above the plane across the flow at the anchor.
    Pack height;
    /// 1 more than the index of the first angle that winds, or 0 if there is none.
    Pack winding;
  };

  void watch_plane(std::size_t pack, Mask watched, DenseOutput& dense);
  void watch_angle(std::size_t lane, const StepCurve& curve);
  void note_distance(std::size_t lane, double distance) const;
  Pack chord_distance(std::size_t pack, Pack fraction, Pack& sag) const;
  double exact_distance(std::size_t lane, const StepCurve& curve) const;
  double distance_at(std::size_t lane, const StepCurve& curve, double fraction) const;

  Lanes& lanes_;
  std::size_t dimension_;
  double enough_;
  LaneState<State> state_;
  LaneTable &anchor_, &anchor_slope_, &weight_, &normal_, &winds_;
};

}  // namespace dynasweep::chaos
