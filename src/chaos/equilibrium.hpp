#pragma once

#include <cstddef>
#include <vector>

#include "dynasweep/chaos/regime.hpp"
#include "dynasweep/dynamics/lanes.hpp"

namespace dynasweep::chaos {

/// The exponents of an orbit at rest: the real parts of the Jacobian's eigenvalues at the lane's state,
/// largest first. Empty if they cannot be had.
std::vector<Exponent> exponents_at_rest(const Lanes& lanes, std::size_t lane);

}  // namespace dynasweep::chaos
