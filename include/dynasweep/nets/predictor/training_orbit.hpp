#pragma once

#include <cstddef>
#include <optional>

#include "dynasweep/dynamics/sampling.hpp"

namespace dynasweep::nets {

enum class Sampling {
  even,
  /// As MATLAB's ode45 returns an orbit: four points in each step of the integrator, and at least ten steps.
  ode45
};

/// An orbit from `t_start` to `t_end`, forward in time, whose samples start after the `transient`. With ode45
/// sampling, `samples` is a limit: beyond it every second point is kept, then every fourth, and so on.
SampledOrbit sampled_orbit(const System& system, const Point& point, Sampling sampling, std::size_t samples,
                           const IntegrationOptions& options, double transient = 0);

/// The same to learn from: an orbit that is on its way out at `t_end` counts as escaped.
SampledOrbit training_orbit(const System& system, const Point& point, Sampling sampling, std::size_t samples,
                            const IntegrationOptions& options, double transient = 0);

/// A power of two that gives the orbit about a hundred samples in a turn, or `longest` if that is less.
/// There is none for an orbit that does not turn. It does not depend on `t_end`.
std::optional<double> natural_time_step(const System& system, const Point& point, double shortest,
                                        double longest, IntegrationOptions options);

}  // namespace dynasweep::nets
