#include <cmath>
#include <vector>

#include <gtest/gtest.h>

#include "dynasweep/core/random.hpp"
#include "dynasweep/core/schema.hpp"
#include "dynasweep/optim/cholesky.hpp"
#include "dynasweep/optim/levenberg_marquardt.hpp"

namespace dynasweep::optim {
namespace {

TEST(Random, StreamsRepeatAndDiffer) {
  EXPECT_EQ(Random({1, 2}, 3)(), Random({1, 2}, 3)());
  EXPECT_NE(Random({1, 2}, 3)(), Random({1, 2}, 4)());
  EXPECT_NE(Random({1, 2})(), Random({2, 1})());
  Random random({});
  double sum = 0, squares = 0;
  for (int draw = 0; draw < 20'000; ++draw) {
    sum += random.uniform(2, 4);
    squares += std::pow(random.normal(), 2);
  }
  EXPECT_NEAR(sum / 20'000, 3, 0.02);
  EXPECT_NEAR(squares / 20'000, 1, 0.05);
}

class CholeskyOfSize : public testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(AroundThePanels, CholeskyOfSize, testing::Values(1, 5, 23, 24, 25, 96, 131));

TEST_P(CholeskyOfSize, SolvesFromTheLowerTriangleAlone) {
  const std::size_t size = GetParam();
  const auto shift = static_cast<double>(size + 1);
  Random random({size, 0});
  std::vector<double> lower(size * size, missing), b(size);
  for (std::size_t j = 0; j < size; ++j) {
    b[j] = random.normal();
    for (std::size_t i = j; i < size; ++i) lower[i + j * size] = random.uniform(-1, 1);
  }
  Cholesky cholesky(size);
  EXPECT_FALSE(cholesky.factorise(lower, -2));
  ASSERT_TRUE(cholesky.factorise(lower, shift));
  std::vector<double> x = b;
  cholesky.solve(x);
  for (std::size_t i = 0; i < size; ++i) {
    double product = shift * x[i];
    for (std::size_t j = 0; j < size; ++j) product += lower[std::max(i, j) + std::min(i, j) * size] * x[j];
    EXPECT_NEAR(product, b[i], 1e-13);
  }
}

/// The residuals 10 (y - x^2) and 1 - x.
struct Rosenbrock final : LeastSquaresProblem {
  std::size_t calls = 0;

  double cost(std::span<const double> at) override {
    ++calls;
    return std::pow(10 * (at[1] - at[0] * at[0]), 2) + std::pow(1 - at[0], 2);
  }
  void linearise(std::span<const double> at, std::span<double> gradient, std::span<double> normal) override {
    ++calls;
    const double valley = 10 * (at[1] - at[0] * at[0]);
    gradient[0] = -20 * at[0] * valley - (1 - at[0]);
    gradient[1] = 10 * valley;
    normal[0] = 400 * at[0] * at[0] + 1;
    normal[1] = -200 * at[0];
    normal[3] = 100;
  }
};

class LevenbergMarquardt : public testing::Test {
 protected:
  LmSummary minimise(const LmOptions& options) { return levenberg_marquardt(problem, x, options); }

  Rosenbrock problem;
  std::vector<double> x{-1.2, 1};
};

TEST_F(LevenbergMarquardt, ReachesTheMinimumToRounding) {
  const LmSummary summary = minimise({.target_cost = 1e-28});
  EXPECT_EQ(summary.stop, LmStop::target);
  EXPECT_LT(summary.epochs, 40);
  EXPECT_NEAR(x[0], 1, 1e-13);
  EXPECT_EQ(summary.evaluations, problem.calls);
}

TEST_F(LevenbergMarquardt, KeepsToItsBudget) {
  const LmSummary summary = minimise({.max_evaluations = 12});
  EXPECT_EQ(summary.stop, LmStop::evaluations);
  EXPECT_LE(problem.calls, 12);
  EXPECT_EQ(summary.cost, problem.cost(x));
}

TEST_F(LevenbergMarquardt, ShowsEachEpochALowerCostUntilToldToStop) {
  double last = problem.cost(x);
  const LmSummary summary =
      minimise({.after_epoch = [&](std::size_t epoch, std::span<const double>, double cost) {
        EXPECT_LT(cost, last);
        last = cost;
        return epoch < 5;
      }});
  EXPECT_EQ(summary.stop, LmStop::observer);
  EXPECT_EQ(summary.epochs, 5);
}

TEST_F(LevenbergMarquardt, ReportsAStartThatIsNotFinite) {
  x[0] = 1e200;
  EXPECT_EQ(minimise({}).stop, LmStop::non_finite);
}

TEST_F(LevenbergMarquardt, CanBeInterrupted) {
  StopFlag stop;
  stop.request();
  EXPECT_THROW(minimise({.stop = &stop}), Interrupted);
}

}  // namespace
}  // namespace dynasweep::optim
