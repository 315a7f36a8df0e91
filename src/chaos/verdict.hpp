#pragma once

// The evidence for each regime; docs/regimes.md states the same rules. Every threshold is a pure number: a
// count of turns, a log of the tangent's growth, or a share of a variable's own range.

#include <cmath>
#include <optional>
#include <span>

#include "orbit_history.hpp"

namespace dynasweep::chaos {

/// How an orbit came back to a state that it had passed.
struct Returns {
  /// The passes by that state, and the least distance at one, in units of each variable's range.
  double passes = 0;
  double closest = HUGE_VAL;
  /// How often it passed nearby after having passed far off.
  double comebacks = 0;
  /// Which pass was the closest, from 1.
  double closest_pass = 0;
};

/// One orbit's history, with what the equations say about it. The last three tests need a full window.
struct Evidence {
  const OrbitHistory& history;
  /// Of the angles; infinite for the other variables.
  std::span<const double> periods;
  /// Whether the slopes vary with the time, and whether they do so periodically.
  bool is_driven, has_forcing_period;

  /// The turns in the window: the maxima of the median variable of those that oscillate, or an angle's
  /// windings.
  double turns() const;
  /// The first angle that winds.
  std::optional<std::size_t> winding_angle() const;
  bool keeps_volume() const;

  /// The time for which every variable has been still; 0 unless that is the last four segments at least.
  double time_at_rest() const;
  /// Whether the tangent has grown in the last quarter by more than it wobbles on a regular orbit.
  bool is_stretching() const;
  /// Whether the tangent grows too fast for a torus, but no faster than the errors of these steps can make
  /// it. An error e in each step turns the shear of a regular orbit into growth at a rate of about sqrt(e).
  bool may_grow_by_errors(double steps, double tolerance) const;
  bool is_chaotic() const;
  /// From the last two anchors.
  bool is_quasiperiodic(const Returns& earlier, const Returns& later) const;
};

}  // namespace dynasweep::chaos
