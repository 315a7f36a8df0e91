// The predictors' orbits and the Legendre solver on equations with switches, narrow features, dips and
// stiffness, against exact solutions.

#include <cmath>
#include <functional>
#include <numbers>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "dynasweep/equations/typed_system.hpp"
#include "dynasweep/nets/lenn/errors.hpp"
#include "dynasweep/nets/lenn/solver.hpp"
#include "dynasweep/nets/predictor/training_orbit.hpp"

namespace dynasweep::nets {
namespace {

using testing::HasSubstr;

std::shared_ptr<const System> typed(std::vector<Formula> equations) {
  return make_typed_system({.name = "test", .equations = std::move(equations)});
}

struct Solved {
  std::vector<Formula> equations;
  Numbers initial;
  double t_start, t_end;
  /// The first variable.
  std::function<double(double t)> exact;
  /// What its errors are relative to; 0 for its present value.
  double size;

  double error(double t, double value) const {
    return std::abs(value - exact(t)) / (size > 0 ? size : std::abs(exact(t)));
  }
};

/// Dry friction takes 0.6 from each swing, and holds the second one's end.
double rubbing(double t) {
  constexpr double pi = std::numbers::pi;
  return t < pi ? 0.3 + 0.7 * std::cos(t) : t < 2 * pi ? -0.3 + 0.1 * std::cos(t) : -0.2;
}

std::vector<Solved> solved_cases() {
  std::vector<Solved> cases{
      // A kink, a stiff relaxation, and a dip to 1e-174.
      {{{"x", "abs(y)"}, {"y", "1"}},
       {-0.5, -1},
       0,
       3,
       [](double t) { return (t - 1) * std::abs(t - 1) / 2; },
       2},
      {{{"x", "-1e6*(x - cos(t)) - sin(t)"}}, {1}, 0, 10, [](double t) { return std::cos(t); }, 1},
      {{{"x", "2*t*x"}}, {1}, -20, 20, [](double t) { return std::exp(t * t - 400); }, 0}};
  Random random({5, 6});
  for (int draw = 0; draw < 8; ++draw) {
    const double unit = std::pow(10, random.uniform(-12, 12));
    const double start = random.uniform(-50, 50), at = start + random.uniform(1, 9);
    const double width = std::pow(10, random.uniform(-4, -1));
    const auto dose = [=](double t) { return unit * std::clamp((t - at) / width, 0.0, 1.0); };
    const auto pulse = [=](double t) { return unit * (1 + std::erf((t - at) / width)) / 2; };
    const auto dose_in = [&](const char* clock) {
      return fmt::format("{0}*heaviside({1} - ({2}))*heaviside({3} - {1})", unit / width, clock, at,
                         at + width);
    };
    const std::string bell =
        fmt::format("{}*exp(-((t - ({}))/{})^2)", unit / width * std::numbers::inv_sqrtpi, at, width);
    cases.push_back({{{"x", dose_in("t")}}, {0}, start, start + 10, dose, unit});
    cases.push_back({{{"x", dose_in("s")}, {"s", "1"}}, {0, start}, start, start + 10, dose, unit});
    cases.push_back({{{"x", bell}, {"y", "1 - y"}}, {0, 2}, start, start + 10, pulse, unit});
    cases.push_back({{{"x", fmt::format("{}*v", unit)}, {"v", fmt::format("-x/{} - 0.3*sign(v)", unit)}},
                     {unit, 0},
                     start,
                     start + 20,
                     [=](double t) { return unit * rubbing(t - start); },
                     unit});
  }
  return cases;
}

/// The state's clock in the doses is right to 1e-14, which is 1e-10 of the shortest.
constexpr double allowed = 1e-8;

/// An escape radius that was given lets the clocks among the variables run on.
IntegrationOptions options_for(const Solved& solved) {
  return {.t_end = solved.t_end, .escape_radius = 1e299, .t_start = solved.t_start};
}

double largest_error(const Solved& solved, const Series& series) {
  double largest = 0;
  for (std::size_t i = 0; i < series.size(); ++i)
    largest = std::max(largest, solved.error(series.times[i], series.state(i)[0]));
  return largest;
}

TEST(HardEquations, BothSamplingsAreRight) {
  for (const Solved& solved : solved_cases()) {
    for (const Sampling sampling : {Sampling::even, Sampling::ode45}) {
      SCOPED_TRACE(solved.equations[0].text);
      const Series series = training_orbit(*typed(solved.equations), {{}, solved.initial}, sampling, 50'000,
                                           options_for(solved))
                                .series;
      ASSERT_GT(series.size(), 40);
      EXPECT_EQ(series.times.front(), solved.t_start);
      EXPECT_NEAR(series.times.back(), solved.t_end, 0.1);
      EXPECT_EQ(std::ranges::adjacent_find(series.times, std::greater_equal()), series.times.end());
      EXPECT_LT(largest_error(solved, series), 10 * allowed);
    }
  }
}

TEST(HardEquations, TheReferenceAndTheNetworksAreRight) {
  for (const Solved& solved : solved_cases()) {
    SCOPED_TRACE(solved.equations[0].text);
    const auto system = typed(solved.equations);
    const Point point{{}, solved.initial};
    const ReferenceOrbit reference =
        reference_orbit(*system, point, even_times(solved.t_start, solved.t_end, 11), options_for(solved));
    ASSERT_EQ(reference.requested.size(), 11) << reference.message;
    EXPECT_LT(largest_error(solved, reference.steps), allowed);

    Random random({1, 2});
    const LennFit fit = solve_lenn(*system, point,
                                   {.t_end = solved.t_end,
                                    .chain = optim::chain_of({"lm"}),
                                    .t_start = solved.t_start,
                                    .expected_peaks = reference.peaks()},
                                   random);
    ASSERT_EQ(fit.status, Status::ok) << fit.message;
    Series series = reference.steps;
    series.states = fit.solution.states_at(series.times);
    EXPECT_LT(largest_error(solved, series), allowed);
    EXPECT_EQ(measure_errors(*system, fit.solution, reference, 1e-6, 1).t_trusted, solved.t_end);
  }
}

TEST(HardEquations, EqualWindowsAreCutAtTheSwitches) {
  Random random({1, 2});
  const LennFit fit = solve_lenn(*typed({{"x", "heaviside(t - 1)*heaviside(1.25 - t)"}}), {{}, Numbers{1}},
                                 {.t_end = 4, .chain = optim::chain_of({"lm"}), .windows = 2}, random);
  Numbers stops;
  for (const Window& window : fit.solution.windows) stops.push_back(window.t_stop);
  EXPECT_THAT(stops, testing::Pointwise(testing::DoubleNear(1e-14), Numbers{1, 1.25, 2, 4}));
  EXPECT_NEAR(fit.solution.states_at(Numbers{4})[0], 1.25, 1e-13);
}

TEST(HardEquations, ASmallVariableThatIsWrongIsNotTrusted) {
  const auto system = typed({{"x", "1"}, {"y", "1e-12*cos(t)"}});
  const Numbers start{1, 0};
  Random random({1, 2});
  const LennFit fit =
      solve_lenn(*system, {{}, start}, {.t_end = 30, .chain = optim::chain_of({"lm"}), .windows = 1}, random);
  const ReferenceOrbit reference = reference_orbit(*system, {{}, start}, Numbers{0, 30}, {});
  const LennErrors errors = measure_errors(*system, fit.solution, reference, 1e-6, 1);
  EXPECT_LT(errors.max_error, 1e-10);
  EXPECT_EQ(errors.first_astray, 1);
}

SampledOrbit to_learn_from(std::vector<Formula> equations, const Numbers& initial, double t_end) {
  return training_orbit(*typed(std::move(equations)), {{}, initial}, Sampling::even, 2000, {.t_end = t_end});
}

TEST(Departure, AnOrbitThatDriftsAwayOrBlowsUpHasEscapedInAnyUnits) {
  for (const double unit : {1e-20, 1.0, 1e20}) {
    const auto expect_escape = [&](std::string_view slope, double t_end, const char* reason) {
      const std::string scaled =
          fmt::format("{}*({})", unit, fmt::format(fmt::runtime(slope), fmt::format("(x/{})", unit)));
      const SampledOrbit orbit = to_learn_from({{"y", "5 - y"}, {"x", scaled}}, {0, unit}, t_end);
      EXPECT_EQ(orbit.outcome, Outcome::escaped) << scaled;
      EXPECT_THAT(orbit.message, HasSubstr(reason)) << scaled;
    };
    expect_escape("0.01 + 1/(1 + {0}^2)", 100, "x drifts away for good");
    expect_escape("exp(-{0})", 100, "x drifts away for good");
    expect_escape("-0.1 + 3*cos(t)", 100, "x drifts away for good");
    expect_escape("0.1*{0}", 10, "x blows up");
    expect_escape("{0}^2", 0.9, "at t = 1, x blows up");
  }
  EXPECT_EQ(to_learn_from({{"x", "v"}, {"v", "cos(t) - x"}}, {0, 0}, 100).outcome, Outcome::escaped);
}

TEST(Departure, ALargeValueASlowApproachAndAWindingAngleAreNoEscape) {
  const auto expect_stay = [](const std::vector<Formula>& equations, const Numbers& initial, double t_end) {
    const SampledOrbit orbit = to_learn_from(equations, initial, t_end);
    EXPECT_EQ(orbit.outcome, Outcome::reached_end) << equations[0].text << ": " << orbit.message;
  };
  expect_stay({{"n", "n*(1 - n/1e30)"}}, {1}, 5);
  expect_stay({{"x", "1 - 1e-7*x"}}, {0}, 10);
  expect_stay({{"x", "-x^3"}}, {1}, 10);
  expect_stay({{"x", "v"}, {"v", "2 - sin(x) - v"}}, {0, 0}, 100);
  expect_stay({{"x", "v"}, {"v", "-1e-6*x"}}, {0, 1e9}, 10);
  expect_stay({{"x", "v"}, {"v", "0.01*(1 - x^2)*v - x"}}, {0.01, 0}, 100);
}

}  // namespace
}  // namespace dynasweep::nets
