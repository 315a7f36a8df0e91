#pragma once

#include <cstddef>

#include "dynasweep/chaos/orbit_history.hpp"
#include "dynasweep/dynamics/lane_integrator.hpp"
#include "jump_watch.hpp"

namespace dynasweep {

/// Keeps the running sums of every lane: the growth of the tangents, MEGNO, the divergence, and the range and
/// mean square of each variable. They live in the lanes' first `notes()` notes.
class OrbitMeter {
 public:
  OrbitMeter(const System& system, std::size_t tangents);

  std::size_t notes() const { return jumps_.notes_end(); }

  void begin(Lanes& lanes, std::size_t lane) const;
  /// Makes the tangents orthonormal again. Doing it at every step costs little beside the step, and needs no
  /// schedule that could tie a lane to its neighbours.
  void renormalise(Lanes& lanes) const;
  void after_step(Lanes& lanes);

  /// Fills in the segment that ends now, and starts the next.
  void close_segment(Lanes& lanes, std::size_t lane, Segment& segment) const;
  /// At the end of the transient.
  void restart_averages(Lanes& lanes, std::size_t lane) const;
  void read_averages(const Lanes& lanes, std::size_t lane, OrbitHistory& history) const;

 private:
  enum Note : std::size_t {
    previous_growth,
    growth_integral,
    megno,
    megno_integral,
    divergence_integral,
    scalar_notes
  };

  void add_divergence(Lanes& lanes);

  std::size_t dimension_;
  std::size_t tangents_;
  bool constant_divergence_;
  // Where each list starts among the notes.
  std::size_t growth_ = scalar_notes;
  std::size_t square_integrals_ = growth_ + tangents_;
  std::size_t lowest_ = square_integrals_ + dimension_;
  std::size_t highest_ = lowest_ + dimension_;
  JumpWatch jumps_{highest_ + dimension_};
  Numbers first_tangents_;
  LaneTable nodes_, node_times_, traces_;
};

}  // namespace dynasweep
