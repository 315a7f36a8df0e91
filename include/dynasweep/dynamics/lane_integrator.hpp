#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "dynasweep/dynamics/integration.hpp"
#include "dynasweep/dynamics/lane_stepper.hpp"
#include "dynasweep/dynamics/point.hpp"

namespace dynasweep {

/// The orbits that are under way, one a lane. In a lane whose last step was rejected, or that is idle,
/// `taken` is 0 and the previous state is the current one.
struct Lanes {
  Lanes(const System& equations, std::size_t pack_count, std::size_t tangent_count, std::size_t note_count);

  /// The system's arguments at the current state, unscaled.
  LaneInput input() const;
  /// What the last step was allowed.
  Pack allowed_error(std::size_t pack, std::size_t variable) const;
  /// The slopes that the lane's orbit would have at another state and time.
  Numbers slopes_at(std::size_t lane, std::span<const double> state, double at) const;

  const System& system;
  std::size_t packs;
  std::size_t tangents;
  /// Which point each lane follows.
  std::vector<std::size_t> orbits;
  LaneTable constants;
  LaneTable time;
  /// The state and then the tangents.
  LaneTable values;
  LaneTable slopes;
  LaneTable taken;
  LaneTable previous_time;
  /// Of the state alone.
  LaneTable previous_values;
  LaneTable previous_slopes;
  /// The absolute part of each variable's tolerance, as a share of `tolerance`.
  LaneTable units;
  double tolerance = 0;
  /// The observer's own numbers. They follow an orbit that is moved to another lane.
  LaneTable notes;
  std::vector<Pack> ones;
};

/// Watches orbits as they are integrated. What it records for an orbit must depend on that lane alone.
class OrbitObserver {
 public:
  virtual ~OrbitObserver() = default;

  virtual std::size_t tangents() const { return 0; }
  virtual std::size_t notes() const { return 0; }
  virtual StageObserver* stage_observer() { return nullptr; }

  /// An orbit has entered the lane: set its tangents and notes, and return the first time to stop at.
  virtual double begin(Lanes& lanes, std::size_t lane) = 0;
  /// After each step, before the slopes are brought up to date.
  virtual void adjust_tangents(Lanes& /*lanes*/) {}
  virtual void after_step(Lanes& /*lanes*/) {}
  /// The orbit has reached its stop, or cannot go on. After `reached_end`, a later time keeps it going.
  virtual std::optional<double> at_stop(Lanes& lanes, std::size_t lane, Outcome outcome) = 0;
};

/// How many orbits `integrate_orbits` runs side by side.
std::size_t lanes_for(const System& system, std::size_t tangents);

/// Integrates each point in a lane with its own step size, and refills a lane as soon as its orbit ends.
/// The observer, and not `options.t_end`, says how far.
void integrate_orbits(const System& system, std::span<const Point> points, const IntegrationOptions& options,
                      OrbitObserver& observer);

}  // namespace dynasweep
