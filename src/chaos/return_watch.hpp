#pragma once

#include <cstddef>

#include "dynasweep/chaos/orbit_history.hpp"
#include "dynasweep/chaos/step_curve.hpp"

namespace dynasweep {

/// Measures how closely each orbit comes back to an anchor, a state that it has passed. That tells periodic
/// from quasiperiodic in every kind of system, where the exponents do so only in dissipative ones.
class ReturnWatch {
 public:
  /// It keeps its numbers in the lanes' notes from `first_note` on. A return within `enough` ends the search.
  ReturnWatch(const System& system, std::size_t first_note, double enough);

  std::size_t notes_end() const { return is_angle_ + dimension_; }

  void clear(Lanes& lanes, std::size_t lane) const;
  /// Anchors the lane at its current state. The history gives the scale of each variable.
  void anchor(Lanes& lanes, std::size_t lane, const OrbitHistory& history) const;
  void after_step(Lanes& lanes);
  Return result(const Lanes& lanes, std::size_t lane) const;

 private:
  /// `winding` is 1 more than the index of the first angle, or 0 if there is none.
  enum Note : std::size_t { watching, height, passes, winding, closest, scalar_notes };

  void watch_plane(Lanes& lanes, std::size_t pack, Mask watched);
  void watch_angle(Lanes& lanes, std::size_t lane);
  void note_distance(Lanes& lanes, std::size_t lane, double distance) const;
  Pack chord_distance(const Lanes& lanes, std::size_t pack, Pack fraction, Pack& sag) const;
  double exact_distance(const Lanes& lanes, std::size_t lane);
  double distance_at(const Lanes& lanes, std::size_t lane, double fraction) const;

  std::size_t dimension_;
  double enough_;
  // Where each list starts among the notes.
  std::size_t first_;
  std::size_t anchor_ = first_ + scalar_notes;
  std::size_t anchor_slope_ = anchor_ + dimension_;
  std::size_t weight_ = anchor_slope_ + dimension_;
  std::size_t normal_ = weight_ + dimension_;
  std::size_t is_angle_ = normal_ + dimension_;
  StepCurve curve_;
  Numbers plane_;
};

}  // namespace dynasweep
