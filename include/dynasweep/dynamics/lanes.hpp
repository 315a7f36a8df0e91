#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <vector>

#include "dynasweep/dynamics/integration.hpp"
#include "dynasweep/dynamics/lane_table.hpp"

namespace dynasweep {

/// How many orbits run side by side.
std::size_t lanes_for(const System& system, std::size_t tangents);

/// The orbits that are under way, one a lane, and the step that each has just taken. Their clocks always run
/// forward: for an orbit that is followed backwards they show -t.
class Lanes {
  /// Declared first, as the tables below live here.
  std::deque<LaneTable> tables_;

 public:
  /// There are as many lanes as suit that many orbits.
  Lanes(const System& equations, const IntegrationOptions& chosen, std::size_t orbit_count,
        std::size_t tangent_count);
  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;

  /// More numbers for each lane, which follow an orbit that is moved to another lane.
  LaneTable& add_table(std::size_t count) { return tables_.emplace_back(packs, count); }
  template <class State>
  LaneState<State> add_state() {
    return LaneState<State>(add_table(LaneState<State>::width));
  }
  void move_orbit(std::size_t from, std::size_t to);
  void drop_last_pack();

  /// Turns a time into a reading of the clocks, and back.
  double clock(double t) const { return options.heading() == Heading::forward ? t : 0 - t; }

  /// The arguments of the equations at the current state: for all packs, or for one.
  LaneInput input() const;
  LaneInput input(std::size_t pack) const;
  /// The slopes of `field`, as the lanes hold their variables.
  void evaluate(const LaneInput& at, Pack* results) const;

  /// A variable that is a factor of its own slope can fall below the range of doubles and still come back.
  /// Below this size the lanes hold x as y = deep / (1 + log(deep / x)), which falls slowly enough never to
  /// underflow.
  static constexpr double deep = 1e-250;
  bool has_self_limiting() const { return !self_limiting_.empty(); }
  Mask is_near_deep(std::size_t pack) const;
  /// Convert between a state and the form in which the lanes hold it.
  void hold(std::span<double> state) const;
  void release(std::span<double> state) const;
  /// The lane's current state, released.
  void read_state(std::size_t lane, std::span<double> state) const;

  const System& system;
  const IntegrationOptions options;
  const equations::Flow& flow;
  const std::size_t dimension;
  const std::size_t tangents;
  /// The values of the state and the tangents together.
  const std::size_t width;
  std::size_t packs;

  /// Which point each lane follows.
  std::vector<std::size_t> orbits;
  /// Kept only where switches or ceilings change the constants.
  LaneTable& inputs;
  LaneTable& constants;
  /// Of the variables that are angles; infinite for the others.
  LaneTable& periods;
  LaneTable& time;
  /// The state and then the tangents, which are orthonormal.
  LaneTable& values;
  LaneTable& slopes;
  /// With ceilings: each variable less the one that it is near, to more digits than the values show; else 0.
  LaneTable& gaps;
  /// The log of each tangent's growth since the start.
  LaneTable& growth;
  /// The log of the change of volume that the jumps of the slopes have made since the start.
  LaneTable& jump_growth;
  /// How many surfaces the orbit slides along.
  LaneTable& sliding;

  /// The length of the last step. It is 0 in a lane that took none, whose previous state is the current one.
  LaneTable taken;
  /// 1 where that step ended at a switch.
  LaneTable switched;
  LaneTable previous_time;
  LaneTable previous_values;
  LaneTable previous_slopes;
  /// The derivative of each variable by the step's fraction at the step's start, then at its end, and then
  /// its Outline's bulge. In a stiff system the first two are far more accurate than the slopes.
  LaneTable rises;
  /// The error that the step was allowed in each variable.
  LaneTable allowed;

  /// The one that all the lanes of the last step follow.
  const equations::Field* field;
  /// False only if no lane is near the size `deep`, which spares `evaluate` its work.
  bool may_be_deep = true;

 private:
  std::span<const std::size_t> self_limiting_;
};

/// One variable over the last step: the cubic in the step's fraction s that has its values and rises at both
/// ends, plus bulge s^2 (1 - s)^2 where the stepper knows more.
struct Outline {
  static Pack bulge_for(Pack change, Pack first_rise, Pack last_rise, Pack change_at_middle) {
    return 16 * change_at_middle - 8 * change - 2 * (first_rise - last_rise);
  }

  Pack operator()(Pack s) const {
    const Pack change = end - start, rest = 1 - s;
    return start +
           s * (change + rest * (rest * (first_rise - change + s * bulge) - s * (last_rise - change)));
  }
  Pack middle() const { return 0.5 * (start + end) + 0.125 * (first_rise - last_rise) + 0.0625 * bulge; }

  Pack start, end, first_rise, last_rise, bulge;
};

/// The Outline of each variable in one pack.
class PackOutlines {
 public:
  /// `dimension` is that of the lanes, where the caller has it as a constant.
  PackOutlines(const Lanes& lanes, std::size_t pack, std::size_t dimension)
      : starts_(lanes.previous_values[pack]),
        ends_(lanes.values[pack]),
        rises_(lanes.rises[pack]),
        dimension_(dimension) {}
  PackOutlines(const Lanes& lanes, std::size_t pack) : PackOutlines(lanes, pack, lanes.dimension) {}

  Outline operator[](std::size_t i) const {
    return {starts_[i], ends_[i], rises_[i], rises_[dimension_ + i], rises_[2 * dimension_ + i]};
  }

 private:
  const Pack *starts_, *ends_, *rises_;
  std::size_t dimension_;
};

}  // namespace dynasweep
