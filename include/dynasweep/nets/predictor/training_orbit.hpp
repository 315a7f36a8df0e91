#pragma once

#include <cstddef>

#include "dynasweep/dynamics/sampling.hpp"

namespace dynasweep::nets {

enum class Sampling {
  even,
  /// As MATLAB's ode45 returns an orbit: four points in each step of the integrator, and at least ten steps.
  ode45
};

/// An orbit to learn from, forward in time. With ode45 sampling, `samples` is a limit: beyond it every second
/// point is kept, then every fourth, and so on. An orbit that is on its way out at `t_end` counts as escaped.
SampledOrbit training_orbit(const System& system, const Point& point, Sampling sampling, std::size_t samples,
                            const IntegrationOptions& options);

}  // namespace dynasweep::nets
