#include "dynasweep/chaos/verdict.hpp"

#include <algorithm>
#include <cmath>

namespace dynasweep {

const Words& regime_names() {
  static const Words names{"fixed_point", "periodic", "quasiperiodic", "chaotic", "escaped", "undecided"};
  return names;
}

double same_state_distance(double tolerance) { return std::clamp(1e3 * tolerance, 1e-6, 1e-3); }

Regime judge_regime(const OrbitHistory& history, bool /*forced*/, double tolerance) {
  if (history.extent(16, 16) < 1e3 * tolerance) return Regime::fixed_point;
  if (history.returns.back().closest < same_state_distance(tolerance)) return Regime::periodic;
  return history.megno > 3 ? Regime::chaotic : Regime::quasiperiodic;
}

}  // namespace dynasweep
