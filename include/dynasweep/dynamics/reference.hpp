#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "dynasweep/core/series.hpp"
#include "dynasweep/dynamics/integration.hpp"
#include "dynasweep/dynamics/point.hpp"
#include "dynasweep/equations/system.hpp"

namespace dynasweep {

struct ReferenceOrbit {
  Outcome outcome = Outcome::reached_end;
  /// When and why, unless the orbit reached its end.
  std::string message;
  /// The start and the end of every step, so it is densest where the orbit is fastest.
  Series steps;
  /// Where each requested time that was reached stands in `steps`.
  std::vector<std::size_t> requested;

  /// The largest magnitude of each variable.
  std::vector<double> peaks() const;
};

/// An orbit to judge other solutions by, from `t_start` to the last of the increasing `times`, whatever
/// `t_end` and `tolerance` the options have. The lane integrator follows it as closely as doubles allow.
/// Unless it has switches or is too stiff, those steps are then retraced in extended precision, by
/// Gragg-Bulirsch-Stoer extrapolation of order 10 at a tolerance below the rounding of a double.
ReferenceOrbit reference_orbit(const System& system, const Point& point, std::span<const double> times,
                               const IntegrationOptions& options);

}  // namespace dynasweep
