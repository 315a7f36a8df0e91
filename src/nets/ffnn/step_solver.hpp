#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "dynasweep/core/random.hpp"
#include "dynasweep/core/stop.hpp"
#include "dynasweep/nets/ffnn/network.hpp"
#include "dynasweep/nets/predictor/dataset.hpp"

namespace dynasweep::nets {

/// Solves (J'J + damping I) x = b, where J is a network's Jacobian over some examples.
class StepSolver {
 public:
  virtual ~StepSolver() = default;

  virtual void linearise(std::span<const double> weights, const Examples& examples) = 0;
  /// False if the damping is too small to outweigh rounding.
  virtual bool damp(double damping) = 0;
  /// Replaces b with x.
  virtual void solve(std::span<double> b) = 0;
};

/// Forms and factorises J'J: exact, at a cost that grows with the cube of the weights.
std::unique_ptr<StepSolver> cholesky_solver(const Architecture& architecture, const Dataset& data,
                                            const StopFlag& stop);

/// The most products with J'J that `conjugate_gradient_solver` spends on one right-hand side.
inline constexpr std::size_t most_solver_iterations = 100;

/// Conjugate gradients on products with J and J', preconditioned layer by layer with the Kronecker factors of
/// J'J (Martens and Grosse, 2015). It is approximate, and needs neither J'J nor its memory.
std::unique_ptr<StepSolver> conjugate_gradient_solver(const Architecture& architecture, const Dataset& data,
                                                      Random& random, const StopFlag& stop);

}  // namespace dynasweep::nets
