#include "dynasweep/optim/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>

#include <gtest/gtest.h>

#include "dynasweep/core/schema.hpp"
#include "dynasweep/optim/chain.hpp"
#include "dynasweep/optim/lanes.hpp"
#include "optim/archimedes.hpp"
#include "optim/differential_evolution.hpp"
#include "optim/firefly.hpp"
#include "optim/particle_swarm.hpp"

namespace dynasweep::optim {
namespace {

constexpr std::size_t size = 4;
using Vector = std::array<double, size>;
/// A standard function as a sum of squares, of the distance from its minimum.
using Residuals = std::function<Vector(const Vector&)>;

/// Away from the origin, which some of the update rules favour.
constexpr Vector shift{0.37, -0.61, 0.22, -0.45};

Vector sphere(const Vector& d) { return d; }

Vector rosenbrock(const Vector& d) {
  const auto valley = [](double a, double b) { return 10 * ((b + 1) - (a + 1) * (a + 1)); };
  return {valley(d[0], d[1]), d[0], valley(d[2], d[3]), d[2]};
}

/// About four local minima along each axis of the initial range.
Vector rastrigin(const Vector& d) {
  Vector terms{};
  for (std::size_t i = 0; i < size; ++i) {
    terms[i] = std::hypot(2 * d[i], std::sqrt(20) * std::sin(2 * std::numbers::pi * d[i]));
  }
  return terms;
}

double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]; }

class Shifted : public Objective {
 public:
  explicit Shifted(Residuals residuals, double bound = 2)
      : residuals_(std::move(residuals)), space_{size, bound, true, {0, 1, 2, 3}} {}

  const SearchSpace& space() const override { return space_; }

  Pack evaluate(const Pack* x) override {
    Pack costs{};
    for (std::size_t lane = 0; lane < pack_width; ++lane, ++calls) {
      const Vector terms = at(Vector{x[0][lane], x[1][lane], x[2][lane], x[3][lane]});
      costs[lane] = dot(terms, terms);
    }
    return costs;
  }

  std::unique_ptr<LeastSquaresProblem> least_squares(std::span<const double> /*x*/) override {
    return std::make_unique<Differences>(*this);
  }

  Vector at(std::span<const double> x) const {
    return residuals_({x[0] - shift[0], x[1] - shift[1], x[2] - shift[2], x[3] - shift[3]});
  }

  std::size_t calls = 0;

 private:
  /// With a Jacobian by finite differences, which takes just the calls that a search charges for one.
  struct Differences : LeastSquaresProblem {
    explicit Differences(Shifted& shifted) : owner(shifted) {}

    double cost(std::span<const double> x) override {
      ++owner.calls;
      last = owner.at(x);
      return dot(last, last);
    }

    void linearise(std::span<const double> x, std::span<double> gradient, std::span<double> normal) override {
      constexpr double step = 1e-7;
      std::array<Vector, size> columns{};
      for (std::size_t i = 0; i < size; ++i, ++owner.calls) {
        Vector moved{x[0], x[1], x[2], x[3]};
        moved[i] += step;
        columns[i] = owner.at(moved);
        for (std::size_t row = 0; row < size; ++row) columns[i][row] = (columns[i][row] - last[row]) / step;
        gradient[i] = dot(columns[i], last);
        for (std::size_t j = 0; j <= i; ++j) normal[i + j * size] = dot(columns[i], columns[j]);
      }
    }

    Shifted& owner;
    Vector last{};
  };

  Residuals residuals_;
  SearchSpace space_;
};

struct Result {
  Candidate best;
  std::size_t used;
  std::vector<Milestone> history;
};

Result minimise(Shifted& objective, const Words& chain, const SearchOptions& options,
                std::uint64_t seed = 1) {
  Random random({seed, 0});
  Search search(objective, random, options);
  run_chain(chain_of(chain), search);
  return {search.best(), search.used(), search.history()};
}

double median_cost(const Residuals& function, const std::string& optimiser) {
  Shifted objective(function);
  std::array<double, 5> costs{};
  for (std::size_t seed = 0; seed < costs.size(); ++seed) {
    costs[seed] = minimise(objective, {optimiser}, {.evaluations = 40'000}, seed).best.cost;
  }
  std::sort(costs.begin(), costs.end());
  return costs[2];
}

class EveryOptimiser : public testing::TestWithParam<std::string> {};

// The best of as many random points would cost about 1e-2, 0.1 and 4.
TEST_P(EveryOptimiser, SolvesShiftedStandardFunctions) {
  EXPECT_LT(median_cost(sphere, GetParam()), 1e-20);
  EXPECT_LT(median_cost(rosenbrock, GetParam()), 1e-2);
  if (GetParam() != "lm") {
    EXPECT_LT(median_cost(rastrigin, GetParam()), 2.1);
  }
}

TEST_P(EveryOptimiser, CountsEveryCallAndKeepsToItsBudget) {
  Shifted objective(rosenbrock);
  const Result result = minimise(objective, {GetParam()}, {.evaluations = 2000});
  EXPECT_EQ(result.used, objective.calls);
  for (const std::size_t budget : {1, 7, 45, 333}) {
    const Result small = minimise(objective, {GetParam()}, {.members = 13, .evaluations = budget});
    EXPECT_LE(small.used, budget);
    EXPECT_TRUE(small.used == budget || GetParam() == "lm");
    EXPECT_TRUE(std::isfinite(small.best.cost));
  }
}

TEST_P(EveryOptimiser, FollowsAnyOtherAndNeverLosesGround) {
  for (const std::string& first : optimiser_names()) {
    Shifted objective(rosenbrock);
    const Result result = minimise(objective, {first, GetParam()}, {.evaluations = 3000});
    const Vector terms = objective.at(result.best.x);
    EXPECT_EQ(result.best.cost, dot(terms, terms)) << first;
    EXPECT_EQ(result.history.back().cost, result.best.cost) << first;
    EXPECT_EQ(result.history.back().evaluations, result.used) << first;
    for (std::size_t i = 1; i < result.history.size(); ++i) {
      EXPECT_LE(result.history[i].cost, result.history[i - 1].cost) << first;
      EXPECT_GT(result.history[i].evaluations, result.history[i - 1].evaluations) << first;
    }
  }
}

TEST_P(EveryOptimiser, StopsWhenAsked) {
  StopFlag stop;
  stop.request();
  Shifted objective(sphere);
  EXPECT_THROW(minimise(objective, {GetParam()}, {.stop = &stop}), Interrupted);
}

INSTANTIATE_TEST_SUITE_P(, EveryOptimiser, testing::ValuesIn(optimiser_names()),
                         [](const auto& test) { return test.param; });

TEST(Populations, StayWithinTheBoundAndPassOverCostsThatAreNotNumbers) {
  const auto beyond = [](const Vector& d) {
    return Vector{d[0] - 5, d[1] > 0.3 ? missing : d[1], d[2], d[3]};
  };
  for (const char* name : {"firefly", "archimedes", "pso", "de"}) {
    Shifted objective(beyond, 1.5);
    const Candidate best = minimise(objective, {name}, {.evaluations = 20'000}).best;
    EXPECT_LE(best.x[0], 1.5) << name;
    EXPECT_NEAR(best.x[0], 1.5, 1e-3) << name;
    EXPECT_NEAR(best.x[1], shift[1], 0.05) << name;
  }
}

TEST(UpdateRules, FireflyMovesTowardsTheBrighter) {
  // A mean squared distance of 4 is one initial range.
  EXPECT_NEAR(firefly_attraction({}, broadcast(4))[0], 0.5 / std::numbers::e, 1e-15);
  // 1 + 0.25 (3 - 1) + 0.1 * 0.5
  EXPECT_DOUBLE_EQ(firefly_move(broadcast(1), 3, broadcast(0.25), 0.1, broadcast(1.75))[0], 1.55);
  EXPECT_DOUBLE_EQ(adapted_noise(0.1, 0.35), 0.1);
  EXPECT_DOUBLE_EQ(adapted_noise(0.1, 0), 0.1 * std::exp(-1.05));
}

TEST(UpdateRules, ArchimedesGoesFromExploringToExploiting) {
  const ArchimedesPhase start(0);
  EXPECT_NEAR(start.transfer, 0.367879, 1e-6);
  EXPECT_NEAR(start.decay, 2.718282, 1e-6);
  EXPECT_NEAR(start.aim, 0.735759, 1e-6);
  EXPECT_TRUE(start.explores() && start.collides());
  EXPECT_TRUE(!ArchimedesPhase(0.15).explores() && ArchimedesPhase(0.15).collides());
  const ArchimedesPhase middle(0.5);
  EXPECT_NEAR(middle.decay, 1.148721, 1e-6);
  EXPECT_FALSE(middle.collides());
  EXPECT_EQ(ArchimedesPhase(1).decay, 0);

  const Pack half = broadcast(0.5);
  EXPECT_DOUBLE_EQ(archimedes_approach(broadcast(0.2), broadcast(1), 0.25)[0], 0.4);
  // (0.2 + 0.4 * 0.5) / (0.5 * 0.8 * 0.25)
  const Material other{broadcast(0.2), broadcast(0.4), half};
  EXPECT_DOUBLE_EQ(archimedes_acceleration(broadcast(0.8), broadcast(0.25), other, half)[0], 4);
  EXPECT_DOUBLE_EQ(archimedes_normalised(broadcast(4), 2, 6)[0], 0.55);
  // 1 + 2 * 0.5 * 0.5 * e * (3 - 1)
  EXPECT_NEAR(archimedes_explore(start, broadcast(1), broadcast(3), half, half)[0], 3.718282, 1e-6);
  // 3 +- 6 * 0.5 * 0.5 * 1.148721 * (3 - 1)
  EXPECT_NEAR(archimedes_exploit(middle, broadcast(1), 3, half, half, broadcast(0.4))[0], 6.446164, 1e-6);
  EXPECT_NEAR(archimedes_exploit(middle, broadcast(1), 3, half, half, broadcast(0.6))[0], -0.446164, 1e-6);
}

TEST(UpdateRules, SwarmAndEvolution) {
  const Pack one = broadcast(1);
  // 0.5 * 2 + 2 * (0.25 (3 - 1) + 0.5 (-2 - 1))
  EXPECT_DOUBLE_EQ(swarm_velocity({0.5, 2}, 2 * one, one, 3 * one, -2, 0.25 * one, 0.5 * one)[0], -1);
  const auto trial = [&](double random, bool forced) {
    return evolution_trial({}, 7 * one, one, 5 * one, 2 * one, random * one, first_lanes(forced ? 1 : 0))[0];
  };
  EXPECT_EQ(trial(0.85, false), 2.5);
  EXPECT_EQ(trial(0.95, false), 7);
  EXPECT_EQ(trial(0.95, true), 2.5);
}

TEST(LaneRandom, IsUniformWithNoCorrelationAlongOrAcrossLanes) {
  Random seeds({1, 2});
  std::vector<Pack> values(100'003);
  LaneRandom(seeds).fill(values.data(), values.size());
  const auto count = static_cast<double>(values.size());
  std::array<double, 10> bins{};
  std::array<double, 5> products{};
  for (std::size_t i = 0; i < values.size(); ++i) {
    ASSERT_TRUE(values[i][0] > 0 && values[i][0] < 1);
    bins.at(static_cast<std::size_t>(10 * values[i][0])) += 1 / count;
    for (std::size_t lag = 0; lag < products.size(); ++lag) {
      const double other = values[(i + lag) % values.size()][lag == 0 ? 1 : 0];
      products[lag] += 12 * (values[i][0] - 0.5) * (other - 0.5) / count;
    }
  }
  // Five standard deviations each.
  for (const double share : bins) EXPECT_NEAR(share, 0.1, 0.005);
  for (const double correlation : products) EXPECT_NEAR(correlation, 0, 0.016);
}

}  // namespace
}  // namespace dynasweep::optim
