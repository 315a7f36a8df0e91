#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/chaos/orbit_history.hpp"

namespace dynasweep {

struct Exponent {
  double value = 0;
  /// The scatter between segments, together with the drift between the two halves of the time.
  double error = 0;
};

/// The Lyapunov exponents after the transient, largest first. Empty if the orbit ended within the transient.
std::vector<Exponent> lyapunov_spectrum(const OrbitHistory& history);

/// The Kaplan-Yorke dimension, with exponents that are within their error of zero taken as zero. `missing` if
/// it needs more of the system's exponents than are given.
double kaplan_yorke_dimension(std::span<const Exponent> spectrum, std::size_t dimension);

}  // namespace dynasweep
