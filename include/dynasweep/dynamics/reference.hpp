#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/core/series.hpp"
#include "dynasweep/dynamics/integration.hpp"
#include "dynasweep/dynamics/point.hpp"
#include "dynasweep/equations/system.hpp"

namespace dynasweep {

struct ReferenceOrbit {
  Outcome outcome = Outcome::reached_end;
  /// The start and the end of every step, so it is densest where the orbit is fastest.
  Series steps;
  /// Where each requested time that was reached stands in `steps`.
  std::vector<std::size_t> requested;
};

/// An orbit to judge other solutions by: Gragg-Bulirsch-Stoer extrapolation of order 10 in extended
/// precision, at a tolerance below the rounding of a double. It ends at the last of the increasing `times`,
/// whatever `t_end` and `tolerance` the options have.
ReferenceOrbit reference_orbit(const System& system, const Point& point, std::span<const double> times,
                               const IntegrationOptions& options);

}  // namespace dynasweep
