#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/dynamics/lanes.hpp"
#include "lookout.hpp"

namespace dynasweep::dynamics {

/// Holds each lane's branches, and decides at a switch whether the orbit crosses it or slides along it.
class Switchboard {
 public:
  Switchboard(Lanes& lanes, Lookout& lookout);

  /// Writes the lane's constants. It must have its state and time.
  void begin(std::size_t lane, std::span<const double> parameters);
  /// For a lane whose step has ended at a switch. Returns whether its tangents have changed.
  bool cross(std::size_t lane);
  /// Rounding gives the tangents of a sliding orbit a part across its surfaces, which the sliding field keeps
  /// while the true part shrinks. This removes it.
  void keep_tangents_on_surfaces(std::size_t lane);

 private:
  double& branch(std::size_t k) { return inputs_[first_branch_ + k]; }
  double& slides(std::size_t k) { return inputs_[first_branch_ + switches_.size() + k]; }
  double sliding_count() const;
  /// Whether the slopes jump on a surface in the state, which can throw an orbit back and shifts its
  /// neighbours.
  bool is_barrier(std::size_t k) const { return switches_[k].jumps && switches_[k].depends_on_state; }

  void load(std::size_t lane);
  void store(std::size_t lane);
  LaneInput input() const;
  /// Brings the constants and the arguments up to date with the inputs.
  void update();
  const Numbers& slopes();
  /// Each argument's derivative along a move of the state and the time.
  double rate(std::size_t k, std::span<const double> move, double time_move);

  void follow_argument(std::size_t k);
  void follow_moved_arguments(std::size_t first, const Numbers& before);
  void set_branch(std::size_t k, double value);
  void choose_side(std::size_t k);
  void cross_barrier(std::size_t lane, std::size_t k);
  void leave_surfaces_that_repel();

  Lanes& lanes_;
  Lookout& lookout_;
  std::span<const equations::Switch> switches_;
  std::size_t first_branch_;

  // Of the lane in hand, whose numbers fill whole packs.
  Numbers inputs_, constants_, arguments_, slopes_;
  std::vector<Pack> packed_constants_, motion_, watched_, packed_slopes_;
  Pack time_{};
};

}  // namespace dynasweep::dynamics
