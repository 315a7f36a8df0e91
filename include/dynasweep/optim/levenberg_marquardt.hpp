#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <span>

#include "dynasweep/core/stop.hpp"

namespace dynasweep::optim {

/// The cost r'r of residuals r(x) with Jacobian J. The optimiser never sees r or J, so a problem is free to
/// use their structure. Every span that the optimiser passes is aligned for SIMD loads.
class LeastSquaresProblem {
 public:
  virtual ~LeastSquaresProblem() = default;

  /// r'r. A cost that is not finite rejects the step.
  virtual double cost(std::span<const double> x) = 0;
  /// Writes J'r, and the lower triangle of J'J column after column: element (i, j), i >= j, is at
  /// `normal[i + j * x.size()]`. The rest is ignored. The last call of `cost` was at this same x.
  virtual void linearise(std::span<const double> x, std::span<double> gradient, std::span<double> normal) = 0;
};

/// The same for a problem that solves for its own steps, and so need not form J'J.
class SteppingProblem {
 public:
  virtual ~SteppingProblem() = default;

  virtual double cost(std::span<const double> x) = 0;
  /// Writes J'r. The calls below then refer to J at this x.
  virtual void linearise(std::span<const double> x, std::span<double> gradient) = 0;
  /// False if the damping is too small to outweigh rounding.
  virtual bool damp(double damping) = 0;
  /// Replaces b with the solution of (J'J + damping I) x = b.
  virtual void solve(std::span<double> b) = 0;
  /// Writes J' times the second derivative of r along `direction`, for geodesic acceleration.
  virtual void curvature(std::span<const double> x, std::span<const double> direction,
                         std::span<double> result) = 0;
};

enum class LmStop {
  epochs,       ///< `max_epochs` steps were taken
  evaluations,  ///< the budget of evaluations is spent
  target,       ///< the cost is at most `target_cost`
  stalled,      ///< no step lowers the cost, or lowers it by `min_improvement`
  observer,     ///< `after_epoch` asked to stop
  non_finite    ///< the cost at the start is not finite
};

/// The defaults are those of MATLAB's trainlm. A step solves (J'J + damping I) step = -J'r.
struct LmOptions {
  /// An epoch is one linearisation and the trials that it takes to lower the cost.
  std::size_t max_epochs = 1000;
  /// Each call of `cost`, `linearise` or `curvature` is one evaluation.
  std::size_t max_evaluations = std::numeric_limits<std::size_t>::max();
  double target_cost = 0;
  /// Stops after an epoch that lowers the cost by less than this share of it.
  double min_improvement = 0;

  double damping = 1e-3;
  double damping_decrease = 0.1;
  double damping_increase = 10;
  double min_damping = 1e-20;
  double max_damping = 1e10;
  /// Adds the second-order correction of Transtrum and Sethna (2012) to each step of a SteppingProblem.
  bool geodesic_acceleration = false;

  /// Sees x and its cost after each epoch, counted from 1, and returns whether to go on.
  std::function<bool(std::size_t epoch, std::span<const double> x, double cost)> after_epoch;
  const StopFlag* stop = &never_stop;
};

struct LmSummary {
  LmStop stop = LmStop::epochs;
  double cost = 0;
  std::size_t epochs = 0;
  std::size_t evaluations = 0;
  double damping = 0;
};

/// Moves x to the lowest cost that it finds.
LmSummary levenberg_marquardt(LeastSquaresProblem& problem, std::span<double> x, const LmOptions& options);
LmSummary levenberg_marquardt(SteppingProblem& problem, std::span<double> x, const LmOptions& options);

}  // namespace dynasweep::optim
