#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/nets/ffnn/training.hpp"
#include "dynasweep/optim/levenberg_marquardt.hpp"
#include "nets/ffnn/step_solver.hpp"
#include "nets/predictor/example_block.hpp"

namespace dynasweep::nets {

/// The squared errors of a network's scaled outputs over the training part. The cost and the gradient use
/// every example. J'J and the curvature only steer the step, and use a fresh subsample in each epoch.
class FfnnProblem final : public optim::SteppingProblem {
 public:
  struct Options {
    /// With as many as the training part has, J'J is exact.
    std::size_t steering_examples = 0;
    Solver solver = Solver::cholesky;
    /// The cost gains this times the sum of the squared weights.
    double decay = 0;
    const StopFlag* stop = &never_stop;
  };

  FfnnProblem(const Architecture& architecture, const Dataset& data, Random& random, const Options& options);

  double cost(std::span<const double> weights) override;
  void linearise(std::span<const double> weights, std::span<double> gradient) override;
  bool damp(double damping) override { return solver_->damp(damping + options_.decay); }
  void solve(std::span<double> b) override { solver_->solve(b); }
  void curvature(std::span<const double> weights, std::span<const double> direction,
                 std::span<double> result) override;

  /// At the weights of the last `cost`, in the variables' own units.
  double training_mse() const;

 private:
  /// Leaves the residuals of one strip in `residuals`.
  void fill_residuals(std::span<const double> weights, const Examples& examples, std::size_t strip,
                      Strip* rows, Strip* residuals) const;
  /// Leaves the second derivatives of the outputs along the direction in `result`.
  void fill_second_derivatives(std::span<const double> weights, std::span<const double> direction,
                               const Strip* rows, Strip* result);
  /// J' times the vector whose strips `fill(strip, rows, vector)` gives, along with the network's values.
  template <class Fill>
  void multiply_transposed(std::span<const double> weights, const Examples& examples, Fill fill,
                           std::span<double> result);

  const Architecture& architecture_;
  const Dataset& data_;
  Random& random_;
  Options options_;
  std::unique_ptr<StepSolver> solver_;
  Examples steering_;
  /// The network's values, and then the back-propagated signals in the same layout.
  ExampleBlock block_;
  /// The first derivatives of the values along a direction, and half the second.
  std::vector<Strip> velocities_;
  std::vector<Strip> accelerations_;
  /// For each output.
  std::vector<Strip> squared_errors_;
};

}  // namespace dynasweep::nets
