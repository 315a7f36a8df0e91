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
  LaneTable& constants;
  /// Of the variables that are angles; infinite for the others.
  LaneTable& periods;
  LaneTable& time;
  /// The state and then the tangents, which are orthonormal.
  LaneTable& values;
  LaneTable& slopes;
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
  /// The derivative of each variable by the step's fraction at the step's start, and then at its end. In a
  /// stiff system these are far more accurate than the slopes.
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

/// One variable over the last step, as the cubic with its values and rises at both ends.
struct Outline {
  Outline(const Lanes& lanes, std::size_t pack, std::size_t variable)
      : start(lanes.previous_values[pack][variable]),
        end(lanes.values[pack][variable]),
        first_rise(lanes.rises[pack][variable]),
        last_rise(lanes.rises[pack][lanes.dimension + variable]) {}

  template <class Fraction>
  Pack operator()(Fraction s) const {
    const Pack change = end - start;
    return start + s * (change + (1 - s) * ((1 - s) * (first_rise - change) - s * (last_rise - change)));
  }

  Pack start, end, first_rise, last_rise;
};

}  // namespace dynasweep
