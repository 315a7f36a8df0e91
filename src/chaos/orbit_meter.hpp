#pragma once

#include <cstddef>

#include "dynasweep/dynamics/lanes.hpp"
#include "orbit_history.hpp"

namespace dynasweep::chaos {

/// Keeps the running sums of every lane's current segment.
class OrbitMeter {
 public:
  explicit OrbitMeter(Lanes& lanes);

  void begin(std::size_t lane);
  void after_step();

  /// Fills in the segment that ends now, and starts the next.
  void close_segment(std::size_t lane, Segment& segment);
  /// The mean MEGNO of Cincotta, Giordano and Simo (2003), from the start.
  double megno(std::size_t lane) const;
  /// Since the start.
  Pack steps(std::size_t pack) const { return sums_[pack].steps; }

 private:
  struct Sums {
    Pack steps, t_segment;
    /// Of the first tangent; the integrals are from the start, and up to the segment.
    Pack previous_growth, growth_integral, earlier_growth_integral;
    Pack megno, megno_integral;
    /// Less the lanes' `jump_growth` at the segment's start.
    Pack log_volume;
    /// At the current state.
    Pack divergence;
    Pack lost_dimensions;
  };
  /// Of one variable.
  struct Tally {
    Pack lowest, highest, sum, squares, maxima;
    /// In the last step that moved it.
    Pack change;
  };

  Tally* tallies(std::size_t pack) const { return reinterpret_cast<Tally*>(tallies_[pack]); }
  void start_segment(std::size_t lane);
  template <class Size>
  void add_step(Size dimension);
  void add_divergence();
  double current_divergence(std::size_t lane) const;

  Lanes& lanes_;
  bool constant_divergence_;
  LaneState<Sums> sums_;
  LaneTable& tallies_;
  LaneTable middles_, middle_times_;
  std::vector<LaneTable> traces_;
};

}  // namespace dynasweep::chaos
