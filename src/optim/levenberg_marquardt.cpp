#include "dynasweep/optim/levenberg_marquardt.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>

#include <Eigen/Core>

#include "dynasweep/optim/cholesky.hpp"

namespace dynasweep::optim {
namespace {

using Eigen::VectorXd;

std::span<double> span_of(VectorXd& vector) {
  return {vector.data(), static_cast<std::size_t>(vector.size())};
}

class FactorisedProblem final : public SteppingProblem {
 public:
  FactorisedProblem(LeastSquaresProblem& problem, std::size_t size, const StopFlag& stop)
      : problem_(problem), stop_(stop), normal_(size * size), cholesky_(size) {}

  double cost(std::span<const double> x) override { return problem_.cost(x); }
  void linearise(std::span<const double> x, std::span<double> gradient) override {
    problem_.linearise(x, gradient, span_of(normal_));
  }
  bool damp(double damping) override { return cholesky_.factorise(span_of(normal_), damping, stop_); }
  void solve(std::span<double> b) override { cholesky_.solve(b); }
  void curvature(std::span<const double> /*x*/, std::span<const double> /*direction*/,
                 std::span<double> /*result*/) override {
    throw std::logic_error("geodesic acceleration needs a SteppingProblem");
  }

 private:
  LeastSquaresProblem& problem_;
  const StopFlag& stop_;
  VectorXd normal_;
  Cholesky cholesky_;
};

class Minimiser {
 public:
  Minimiser(SteppingProblem& problem, std::span<const double> start, const LmOptions& options)
      : problem_(problem),
        options_(options),
        x_(Eigen::Map<const VectorXd>(start.data(), std::ssize(start))),
        trial_(x_.size()),
        gradient_(x_.size()),
        step_(x_.size()),
        correction_(x_.size()) {}

  LmSummary run() {
    summary_.damping = options_.damping;
    summary_.cost = cost_at(x_);
    std::optional<LmStop> stop;
    if (!std::isfinite(summary_.cost)) stop = LmStop::non_finite;
    while (!stop) stop = epoch();
    summary_.stop = *stop;
    return summary_;
  }

  const VectorXd& x() const { return x_; }

 private:
  std::optional<LmStop> epoch() {
    if (summary_.cost <= options_.target_cost) return LmStop::target;
    if (summary_.epochs >= options_.max_epochs) return LmStop::epochs;
    if (!can_afford(1 + evaluations_per_trial())) return LmStop::evaluations;
    ++summary_.evaluations;
    problem_.linearise(span_of(x_), span_of(gradient_));

    const double before = summary_.cost;
    while (!try_step()) {
      summary_.damping *= options_.damping_increase;
      if (summary_.damping > options_.max_damping) return LmStop::stalled;
      if (!can_afford(evaluations_per_trial())) return LmStop::evaluations;
    }
    summary_.damping = std::max(summary_.damping * options_.damping_decrease, options_.min_damping);
    ++summary_.epochs;

    if (options_.after_epoch && !options_.after_epoch(summary_.epochs, span_of(x_), summary_.cost)) {
      return LmStop::observer;
    }
    const bool slow = before - summary_.cost < options_.min_improvement * before;
    if (slow && summary_.cost > options_.target_cost) return LmStop::stalled;
    return std::nullopt;
  }

  /// Takes the step for the present damping if it lowers the cost.
  bool try_step() {
    if (!problem_.damp(summary_.damping)) return false;
    step_ = -gradient_;
    problem_.solve(span_of(step_));
    if (options_.geodesic_acceleration) {
      ++summary_.evaluations;
      problem_.curvature(span_of(x_), span_of(step_), span_of(correction_));
      problem_.solve(span_of(correction_));
      step_ -= 0.5 * correction_;
    }
    trial_ = x_ + step_;
    const double cost = cost_at(trial_);
    if (!(cost < summary_.cost)) return false;
    x_.swap(trial_);
    summary_.cost = cost;
    return true;
  }

  double cost_at(VectorXd& x) {
    ++summary_.evaluations;
    return problem_.cost(span_of(x));
  }

  std::size_t evaluations_per_trial() const { return options_.geodesic_acceleration ? 2 : 1; }
  bool can_afford(std::size_t evaluations) const {
    return summary_.evaluations + evaluations <= options_.max_evaluations;
  }

  SteppingProblem& problem_;
  const LmOptions& options_;
  LmSummary summary_;
  VectorXd x_, trial_, gradient_, step_, correction_;
};

}  // namespace

LmSummary levenberg_marquardt(LeastSquaresProblem& problem, std::span<double> x, const LmOptions& options) {
  FactorisedProblem factorised(problem, x.size(), *options.stop);
  return levenberg_marquardt(factorised, x, options);
}

LmSummary levenberg_marquardt(SteppingProblem& problem, std::span<double> x, const LmOptions& options) {
  Minimiser minimiser(problem, x, options);
  const LmSummary summary = minimiser.run();
  std::copy(minimiser.x().begin(), minimiser.x().end(), x.begin());
  return summary;
}

}  // namespace dynasweep::optim
