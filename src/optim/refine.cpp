#include "optim/refine.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace dynasweep::optim {
namespace {

constexpr std::size_t max_epochs = 200;

/// Charges a problem's work in evaluations.
class MeteredProblem : public LeastSquaresProblem {
 public:
  explicit MeteredProblem(LeastSquaresProblem& problem) : problem_(problem) {}

  double cost(std::span<const double> x) override {
    ++unpaid_;
    return problem_.cost(x);
  }
  void linearise(std::span<const double> x, std::span<double> gradient, std::span<double> normal) override {
    unpaid_ += x.size();
    problem_.linearise(x, gradient, normal);
  }

  /// The evaluations since the last call.
  std::size_t settle() { return std::exchange(unpaid_, 0); }

 private:
  LeastSquaresProblem& problem_;
  std::size_t unpaid_ = 0;
};

}  // namespace

void refine(Search& search) {
  if (search.remaining() == 0) return;
  const std::vector<std::size_t>& fitted = search.space().fitted;
  Candidate candidate = search.best();
  std::vector<double> x(fitted.size());
  for (std::size_t index = 0; index < x.size(); ++index) x[index] = candidate.x[fitted[index]];

  const auto problem = search.objective().least_squares(candidate.x);
  MeteredProblem metered(*problem);
  const auto report = [&](std::span<const double> reached, double cost) {
    for (std::size_t index = 0; index < reached.size(); ++index) candidate.x[fitted[index]] = reached[index];
    candidate.cost = cost;
    search.improve(candidate, metered.settle());
  };

  const std::size_t epochs = std::min(max_epochs, search.remaining() / (x.size() + 3));
  // Near a good guess, coordinates and costs are about 1, and Gauss-Newton steps mostly succeed as they are.
  // A random start can be of any size.
  const LmOptions options{.max_epochs = epochs,
                          .max_evaluations = search.remaining() - epochs * (x.size() - 1),
                          .target_cost = 1e-31,
                          .min_improvement = 1e-3,
                          .damping = 1e-12,
                          .damping_decrease = 0.03,
                          .damping_increase = 100,
                          .max_damping = search.space().origin_is_guess ? 1e6 : 1e60,
                          .after_epoch =
                              [&](std::size_t /*epoch*/, std::span<const double> reached, double cost) {
                                report(reached, cost);
                                return true;
                              },
                          .stop = search.options().stop};
  const LmSummary summary = levenberg_marquardt(metered, x, options);
  report(x, summary.cost);
}

}  // namespace dynasweep::optim
