#pragma once

#include <cstddef>
#include <vector>

#include "orbit_history.hpp"

namespace dynasweep::chaos {

/// A tangent's mean growth rate over the window. The error joins the scatter between the segments with the
/// drift between the window's halves.
Exponent exponent_of(const OrbitHistory& history, std::size_t tangent);

/// Those of all tangents, completed.
std::vector<Exponent> spectrum_of(const OrbitHistory& history);

/// Sorts the exponents, largest first. Sliding flattens the last tangents of a full set, which are put back
/// only to keep the numbers finite; their exponents become minus infinity.
void complete_spectrum(std::vector<Exponent>& spectrum, std::size_t dimension, std::size_t lost_dimensions);

}  // namespace dynasweep::chaos
