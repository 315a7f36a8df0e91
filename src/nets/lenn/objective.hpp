#pragma once

#include <memory>
#include <span>

#include "dynasweep/optim/objective.hpp"
#include "nets/lenn/window.hpp"

namespace dynasweep::nets {

/// The scaled fitness of a window, with a population across the lanes. The problem must outlive it.
std::unique_ptr<optim::Objective> lenn_objective(const WindowProblem& problem);

/// The same cost as a function of the phi coordinates, with the collocation points across the lanes. Omega
/// and beta stay as in `x`: for any of them the phi alone span all polynomials of the network's degree.
std::unique_ptr<optim::LeastSquaresProblem> lenn_least_squares(const WindowProblem& problem,
                                                               std::span<const double> x);

}  // namespace dynasweep::nets
