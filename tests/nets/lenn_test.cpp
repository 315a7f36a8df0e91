#include <array>
#include <cmath>

#include <gtest/gtest.h>

#include "dynasweep/dynamics/reference.hpp"
#include "dynasweep/dynamics/systems.hpp"
#include "dynasweep/nets/lenn/solver.hpp"
#include "nets/lenn/objective.hpp"
#include "support/small_systems.hpp"

namespace dynasweep::nets {
namespace {

struct KnownOrbit {
  const char* system;
  Numbers initial;
  double t_end;
  Numbers end;
};

// The ends come from Gragg's extrapolated midpoint rule in 50-digit decimal arithmetic, with steps of 1/32
// and 1, on equations typed in afresh. Orders 24 and 28 agree to 1e-17. Inputs were the doubles nearest to
// these starts and the default parameters.
const KnownOrbit lorenz_orbit{
    "lorenz", {1, 1, 1}, 20, {13.793199595130380911, 12.951803936192500496, 34.901608681136812412}};
const KnownOrbit dynamo_orbit{
    "dynamo",
    {0.9, 0.9, 0.01, 0.01},
    300,
    {-0.029355208836902275, -1.433721293425144327, -0.320907525421251136, 0.236461193054781581}};

double distance(std::span<const double> a, std::span<const double> b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

LennFit solve(const KnownOrbit& orbit, LennOptions options) {
  const auto system = builtin_system(orbit.system);
  Random random({1, 2});
  options.t_end = orbit.t_end;
  return solve_lenn(*system, {system->default_parameters(), orbit.initial}, options, random);
}

double end_error(const KnownOrbit& orbit, const LennOptions& options) {
  const LennFit fit = solve(orbit, options);
  EXPECT_EQ(fit.status, Status::ok);
  return distance(fit.solution.states_at({&orbit.t_end, 1}), orbit.end);
}

TEST(LegendreNetwork, PolynomialsHaveTheirTextbookDerivatives) {
  // L_5 = (63 x^5 - 70 x^3 + 15 x) / 8
  const double x = 0.3;
  const std::array expected{(63 * std::pow(x, 5) - 70 * std::pow(x, 3) + 15 * x) / 8,
                            (315 * std::pow(x, 4) - 210 * x * x + 15) / 8,
                            (1260 * std::pow(x, 3) - 420 * x) / 8, (3780 * x * x - 420) / 8, 7560 * x / 8};
  EXPECT_LT(distance(legendre_derivatives<4>(5, x), expected), 1e-12);
  EXPECT_EQ(legendre_derivatives<4>(0, x), (std::array<double, 5>{1, 0, 0, 0, 0}));
  EXPECT_NEAR(legendre_derivatives<1>(31, broadcast(1))[1][0], 31 * 32 / 2.0, 1e-10);
}

TEST(LegendreNetwork, EachDerivativeByTimeIsTheSlopeOfTheOneBefore) {
  LegendreNetwork network{.offset = 3, .scale = 0.7};
  for (int p = 0; p < 8; ++p) network.neurons.push_back({1.0 / (p + 1), 1.5 + 0.1 * p, -0.8 - 0.02 * p});
  const Window window{2, 4.5, {network}};
  const double step = 1e-6;
  const auto here = window.derivatives<4>(0, 0.4);
  const auto before = window.derivatives<4>(0, 0.4 - step / window.length());
  const auto after = window.derivatives<4>(0, 0.4 + step / window.length());
  for (std::size_t order = 1; order <= 4; ++order) {
    EXPECT_NEAR((after[order - 1] - before[order - 1]) / (2 * step) / here[order], 1, 1e-6) << order;
  }
}

/// A window of a forced, nonlinear system, and a random place in its search space.
class RandomWindow : public testing::TestWithParam<std::tuple<int, LennRecipe>> {
 protected:
  RandomWindow() {
    Random random({3, 4});
    // The paper's whole range gives values of 1e40.
    const double reach = model.recipe == LennRecipe::paper ? 0.05 : 1;
    for (double& value : x) value = random.uniform(-reach, reach);
  }

  /// Eqs. 8 to 12 of the paper, with the variables in units of their size for the tuned recipe.
  double plain_fitness() const {
    const Window window = problem.window_at(x);
    const bool paper = model.recipe == LennRecipe::paper;
    double fitness = 0;
    for (std::size_t point = 0; point <= model.neurons; ++point) {
      const double s = model.collocation.points[point];
      const auto u = window.derivatives<1>(0, s);
      const auto v = window.derivatives<1>(1, s);
      fitness += model.collocation.weights[point] *
                 (std::pow(u[1] - u[0] * v[0], 2) +
                  std::pow((v[1] - (std::sin(1 + 0.5 * s) - 2 * u[0] * u[0])) / (paper ? 1 : 3), 2));
    }
    for (std::size_t i = 0; i < 2; ++i)
      fitness += std::pow(window.derivatives<0>(i, 0.0)[0] - start[i], 2) / 2;
    return fitness;
  }

  std::vector<double> phis() const {
    std::vector<double> values;
    for (const std::size_t index : model.space.fitted) values.push_back(x[index]);
    return values;
  }

  std::shared_ptr<const System> system = test::system_of<2>([](const auto& s, auto k, auto t) {
    return std::array{s[0] * s[1], math::sin(t) - k * s[0] * s[0]};
  });
  Numbers start{0.5, -3};
  LennModel model{*system, Numbers{2}, static_cast<std::size_t>(std::get<0>(GetParam())),
                  std::get<1>(GetParam())};
  WindowProblem problem{model, 1, 1.5, start, Numbers{1, 3}};
  Numbers x = Numbers(model.space.size);
};

TEST_P(RandomWindow, BothFormsOfTheFitnessMatchThePlainFormula) {
  std::vector<Pack> lanes(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) lanes[i][pack_width - 1] = x[i];
  const double expected = plain_fitness() / problem.fitness_scale;
  // Powers of u cancel more and more with the degree, for weights as rough as these.
  const double tolerance = model.neurons > 17 ? 1e-5 : 1e-10;
  EXPECT_NEAR(lenn_objective(problem)->evaluate(lanes.data())[pack_width - 1] / expected, 1, tolerance);
  EXPECT_NEAR(lenn_least_squares(problem, x)->cost(phis()) / expected, 1, 1e-12);
}

TEST_P(RandomWindow, GradientMatchesFiniteDifferences) {
  const auto squares = lenn_least_squares(problem, x);
  const Numbers at = phis();
  Numbers gradient(at.size());
  Numbers normal(at.size() * at.size());
  const double cost = squares->cost(at);
  squares->linearise(at, gradient, normal);
  for (std::size_t i = 0; i < at.size(); ++i) {
    Numbers up = at;
    Numbers down = at;
    up[i] += 1e-6;
    down[i] -= 1e-6;
    EXPECT_NEAR((squares->cost(up) - squares->cost(down)) / 4e-6, gradient[i], 1e-6 * (1 + cost)) << i;
  }
}

TEST_P(RandomWindow, NormalMatrixIsTheSlopeOfTheGradientForLinearEquations) {
  const auto linear = test::system_of<2>([](const auto& s, auto k, auto t) {
    return std::array{t * s[1] - s[0], k * s[0] + 3 * s[1]};
  });
  const LennModel linear_model(*linear, Numbers{2}, model.neurons, model.recipe);
  const WindowProblem linear_problem(linear_model, 1, 1.5, start, Numbers{1, 3});
  const auto squares = lenn_least_squares(linear_problem, x);
  const std::size_t count = model.space.fitted.size();
  Numbers normal(count * count);
  const auto gradient_at = [&](const Numbers& at) {
    Numbers gradient(count);
    squares->cost(at);
    squares->linearise(at, gradient, normal);
    return gradient;
  };
  const Numbers base = gradient_at(phis());
  for (std::size_t column = 0; column < count; ++column) {
    Numbers moved = phis();
    moved[column] += 1;
    const Numbers gradient = gradient_at(moved);
    for (std::size_t row = column; row < count; ++row) {
      EXPECT_NEAR(normal[row + column * count], gradient[row] - base[row], 1e-9);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, RandomWindow,
                         testing::Combine(testing::Values(2, 5, 10, 11, 16, 17, 32),
                                          testing::Values(LennRecipe::tuned, LennRecipe::paper)));

TEST(Reference, BeatsDoublePrecisionOnChaoticOrbits) {
  for (const auto& [orbit, limit] : {std::pair{lorenz_orbit, 1e-11}, std::pair{dynamo_orbit, 1e-14}}) {
    const auto system = builtin_system(orbit.system);
    const ReferenceOrbit reference =
        reference_orbit(*system, {system->default_parameters(), orbit.initial}, Numbers{0, orbit.t_end}, {});
    ASSERT_EQ(reference.outcome, Outcome::reached_end);
    EXPECT_LT(distance(reference.steps.state(reference.requested[1]), orbit.end), limit) << orbit.system;
  }
}

TEST(Windows, LeastSquaresFollowsChaoticOrbits) {
  EXPECT_LT(end_error(lorenz_orbit, {.chain = optim::chain_of({"lm"})}), 1e-6);
  EXPECT_LT(end_error(dynamo_orbit, {.chain = optim::chain_of({"lm"})}), 1e-9);
}

TEST(Windows, FireflyAndArchimedesAloneFollowTheDynamo) {
  EXPECT_LT(end_error(dynamo_orbit, {.chain = optim::chain_of({"firefly", "archimedes"}), .tolerance = 1e-8}),
            1e-6);
}

TEST(Windows, TheStoredFormGivesTheSameBitsAtTimesInAnyOrder) {
  const LennSolution solution = solve(dynamo_orbit, {.chain = optim::chain_of({"lm"})}).solution;
  const LennSolution stored = solution_from_weights({lenn_weight_columns(), weight_rows(solution.windows)});
  const Numbers times{300, 0, 17.5, 17.4, 17.6, solution.windows[3].t_stop, 123};
  const Numbers states = stored.states_at(times);
  for (std::size_t i = 0; i < times.size(); ++i) {
    EXPECT_EQ(Numbers(&states[4 * i], &states[4 * i] + 4), solution.states_at({&times[i], 1})) << times[i];
  }
  EXPECT_EQ(Numbers(&states[4], &states[8]), dynamo_orbit.initial);
}

}  // namespace
}  // namespace dynasweep::nets
