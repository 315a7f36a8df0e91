#pragma once

#include "dynasweep/chaos/orbit_history.hpp"

namespace dynasweep {

/// Archives store these numbers.
enum class Regime { fixed_point, periodic, quasiperiodic, chaotic, escaped, undecided };

/// The names of the regimes, by number.
const Words& regime_names();

/// A return closer than this, in units of the orbit's extent, is the same state to the integrator's accuracy.
double same_state_distance(double tolerance);

/// Whether the orbit grows without bound, for all that its history shows.
bool is_running_away(const OrbitHistory& history);

/// The regime of an orbit that stayed bounded. It needs only the first tangent.
Regime judge_regime(const OrbitHistory& history, bool forced, double tolerance);

}  // namespace dynasweep
