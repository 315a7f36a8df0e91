#pragma once

#include <cstddef>
#include <limits>

#include "dynasweep/core/schema.hpp"
#include "dynasweep/core/stop.hpp"
#include "dynasweep/dynamics/system.hpp"

namespace dynasweep {

struct IntegrationOptions {
  double t_end = 1;
  /// Absolute and relative, on the error of one step.
  double tolerance = 1e-11;
  /// In the maximum norm.
  double escape_radius = 1e6;
  /// Rejected steps count too.
  std::size_t max_steps = 10'000'000;
  const StopFlag* stop = &never_stop;
};

/// The absolute part of the tolerance is in full force for a variable that has once been this large. Below,
/// it shrinks in proportion, so that an orbit in tiny units is followed as well as any other.
inline constexpr double ordinary_size = 0.01;

/// How many steps `t_end` takes at least: a step's error estimate cannot see a pulse between its stages.
inline double fewest_steps(const SystemInfo& system) { return system.pulsed ? 1e4 : 0; }

inline double longest_step(const SystemInfo& system, const IntegrationOptions& options) {
  return system.pulsed ? options.t_end / fewest_steps(system) : std::numeric_limits<double>::infinity();
}

enum class Outcome { reached_end, escaped, non_finite, step_limit };

constexpr Status status_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::reached_end:
      return Status::ok;
    case Outcome::escaped:
      return Status::escaped;
    case Outcome::non_finite:
      return Status::non_finite;
    case Outcome::step_limit:
      return Status::step_limit;
  }
  return Status::error;
}

}  // namespace dynasweep
