#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/core/series.hpp"
#include "dynasweep/dynamics/integration.hpp"
#include "dynasweep/dynamics/point.hpp"
#include "dynasweep/dynamics/system.hpp"

namespace dynasweep {

/// `count` times from 0 to `t_end`, both included. A single one is `t_end`.
std::vector<double> even_times(double t_end, std::size_t count);

struct SampledOrbit {
  Outcome outcome = Outcome::reached_end;
  double t_reached = 0;
  /// The requested times up to `t_reached`.
  Series series;
};

/// One orbit at the given increasing times, to the integrator's accuracy. The orbit itself does not depend on
/// which times are asked for.
SampledOrbit sample_orbit(const System& system, const Point& point, std::span<const double> times,
                          const IntegrationOptions& options);

}  // namespace dynasweep
