#pragma once

#include <cstddef>

#include "dynasweep/optim/search.hpp"

namespace dynasweep::optim {

/// Levenberg-Marquardt from the best candidate, as a stage of a chain. A Jacobian counts as one evaluation
/// for each fitted coordinate, which is what finite differences would take. The bound does not apply.
void refine(Search& search);

/// Enough for `refine` to converge from a fair start.
constexpr std::size_t refine_evaluations(std::size_t fitted) { return 30 * (fitted + 3); }

}  // namespace dynasweep::optim
