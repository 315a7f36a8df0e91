#pragma once

#include <span>
#include <vector>

#include "orbit_history.hpp"

namespace dynasweep::chaos {

/// Notes, for one orbit, since when a variable has gained as much new ground in each doubling of the time as
/// in the one before. A bounded orbit soon gains less, in any units.
class DriftWatch {
 public:
  /// After each mark. An angle has a finite period, and cannot drift.
  void update(const OrbitHistory& history, std::span<const double> periods);

  /// For how many doublings of the time the longest drift has lasted.
  double doublings() const;
  /// The time since the start at which it began.
  double onset() const { return onset_; }

 private:
  struct Reach {
    double range = 0;
    /// For each doubling.
    double gain = 0;
    double onset = 0;
  };

  std::vector<Reach> reaches_;
  double checked_ = 0, onset_ = 0;
};

}  // namespace dynasweep::chaos
