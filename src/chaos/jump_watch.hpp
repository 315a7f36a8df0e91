#pragma once

#include <cstddef>

#include "dynasweep/dynamics/lane_integrator.hpp"

namespace dynasweep {

/// Carries the tangents across surfaces on which the slopes jump, as with `sign(x)`. A neighbouring orbit
/// crosses a little earlier or later, which no Jacobian shows; the correction is the saltation matrix.
class JumpWatch {
 public:
  explicit JumpWatch(std::size_t first_note) : last_jump_(first_note) {}

  std::size_t notes_end() const { return last_jump_ + 1; }

  void begin(Lanes& lanes, std::size_t lane) const { lanes.notes.set(lane, last_jump_, 0); }
  /// Also adds the log of each jump's change of volume to the note `log_volume`.
  void after_step(Lanes& lanes, std::size_t log_volume) const;

 private:
  std::size_t last_jump_;
};

}  // namespace dynasweep
