#pragma once

#include <memory>
#include <span>

#include "dynasweep/nets/lenn_window.hpp"
#include "dynasweep/optim/objective.hpp"

namespace dynasweep {

/// The scaled fitness of a window, with a population across the lanes. The problem must outlive it.
std::unique_ptr<Objective> lenn_objective(const WindowProblem& problem);

/// The same cost as a function of the phi coordinates, with the collocation points across the lanes. Omega
/// and beta stay as in `x`: for any of them the phi alone span all polynomials of the network's degree.
std::unique_ptr<LeastSquaresProblem> lenn_least_squares(const WindowProblem& problem,
                                                        std::span<const double> x);

}  // namespace dynasweep
