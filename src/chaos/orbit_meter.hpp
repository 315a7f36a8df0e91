#pragma once

#include <cstddef>

#include "dynasweep/chaos/orbit_history.hpp"
#include "dynasweep/dynamics/lanes.hpp"

namespace dynasweep::chaos {

/// Keeps the running sums of every lane: MEGNO, the divergence, and the range and mean square of each
/// variable.
class OrbitMeter {
 public:
  explicit OrbitMeter(Lanes& lanes);

  void begin(std::size_t lane);
  void after_step();

  /// Fills in the segment that ends now, and starts the next.
  void close_segment(std::size_t lane, Segment& segment);
  /// At the end of the transient.
  void restart_averages(std::size_t lane);
  void read_averages(std::size_t lane, OrbitHistory& history) const;

 private:
  struct Sums {
    /// Of the first tangent.
    Pack previous_growth, growth_integral;
    Pack megno, megno_integral;
    /// Less the lanes' `jump_growth` at the end of the transient.
    Pack divergence_integral;
    Pack lost_dimensions;
  };

  void restart_ranges(std::size_t lane);
  void add_divergence();
  double current_divergence(std::size_t lane) const;

  Lanes& lanes_;
  bool constant_divergence_;
  LaneState<Sums> sums_;
  LaneTable &square_integrals_, &lowest_, &highest_;
  LaneTable nodes_, node_times_, traces_;
};

}  // namespace dynasweep::chaos
