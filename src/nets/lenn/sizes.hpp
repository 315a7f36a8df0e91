#pragma once

#include <span>
#include <vector>

#include "dynasweep/equations/system.hpp"

namespace dynasweep::nets {

/// Below this, a variable counts as zero.
inline constexpr double least_size = 1e-280;
/// A variable that has fallen keeps its own size down to this share of its peak.
inline constexpr double deepest_share = 1e-6;

/// How large the variables of a growing solution are.
class Sizes {
 public:
  /// `expected` is as in LennOptions.
  Sizes(const System& system, std::span<const double> initial, std::span<const double> expected);

  /// Takes in the largest magnitudes of a further window, and the state at its end.
  void extend(std::span<const double> peaks, std::span<const double> state);
  /// Gives a size to a state that starts at the origin.
  void assume(double peak) { assumed_ = peak; }

  /// What each variable's residual is divided by in the fitness: its peak so far, but at least 1 unless it
  /// is expected to stay far below that. It is less for one that has fallen far below its peak.
  std::vector<double> units() const { return at_least(1); }
  /// What its defect is relative to: the same, with the state's peak for that 1 while it is smaller.
  std::vector<double> scales() const;

 private:
  std::vector<double> at_least(double floor) const;

  /// These can come back from any depth, so their size is their present one.
  std::span<const std::size_t> self_limiting_;
  std::span<const double> expected_;
  std::vector<double> peaks_, recent_peaks_, state_;
  double assumed_ = 0;
};

}  // namespace dynasweep::nets
