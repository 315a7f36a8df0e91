// Where a power series misleads, and what its rough tangents must not change.

#include <cmath>

#include <gtest/gtest.h>

#include "dynasweep/chaos/regime.hpp"
#include "dynasweep/dynamics/sampling.hpp"
#include "dynasweep/equations/typed_system.hpp"

namespace dynasweep {
namespace {

Numbers end_of(std::vector<Formula> equations, const Numbers& start, double t_end) {
  const auto system = make_typed_system({.equations = std::move(equations)});
  const SampledOrbit orbit =
      sample_orbit(*system, {{}, start}, Numbers{t_end}, {.t_end = t_end, .method = Method::taylor});
  EXPECT_EQ(orbit.outcome, Outcome::reached_end) << orbit.message;
  return orbit.series.states;
}

TEST(Taylor, DoesNotRunOnPastAKink) {
  // The series of the first is that of (1 - t/2)^2, which would fill the tank again.
  EXPECT_NEAR(end_of({{"h", "-sqrt(h)"}}, {1}, 5).at(0), 0, 1e-12);
  EXPECT_NEAR(end_of({{"x", "1"}, {"y", "sqrt(x^2)"}}, {-1, 0}, 3).at(1), 2.5, 1e-9);
}

TEST(Taylor, LetsAReactionOfFractionalOrderRunOut) {
  for (const char* slope : {"-max(A, 0)^0.1", "-max(A, 0)^0.75", "-A^0.75", "-cbrt(A)"})
    EXPECT_NEAR(end_of({{"A", slope}}, {1}, 30).at(0), 0, 1e-12) << slope;
}

TEST(Taylor, IsNotMisledByTermsThatVanish) {
  EXPECT_NEAR(end_of({{"x", "t^30"}}, {0}, 1).at(0) * 31, 1, 1e-9);
  EXPECT_NEAR(end_of({{"x", "-8*t^7*x"}}, {1}, 1.5).at(0) / std::exp(-std::pow(1.5, 8)), 1, 1e-9);
  EXPECT_NEAR(end_of({{"x", "1 + t^25/1e70"}}, {0}, 1000).at(0), 1000 + 1e8 / 26, 1e-3);
}

TEST(Taylor, StartsWhereThereIsNoSeries) {
  EXPECT_NEAR(end_of({{"x", "1"}, {"y", "x^1.25"}}, {0, 0}, 4).at(1), std::pow(4, 2.25) / 2.25, 1e-8);
}

std::vector<RegimeResult> regimes_of(const System& system, std::span<const Point> points,
                                     const RegimeOptions& options) {
  std::vector<RegimeResult> results(points.size());
  map_regimes(system, points, options,
              [&](std::size_t point, const RegimeResult& result) { results[point] = result; });
  return results;
}

TEST(Taylor, FindsNoChaosOnRegularOrbits) {
  const auto kepler = make_typed_system(
      {.equations = {{"x", "u"}, {"y", "v"}, {"u", "-x/(x^2 + y^2)^1.4"}, {"v", "-y/(x^2 + y^2)^1.4"}}});
  const auto henon_heiles = make_typed_system(
      {.equations = {{"x", "u"}, {"y", "v"}, {"u", "-x - 2*x*y"}, {"v", "-y - x^2 + y^2"}}});
  for (const auto& [method, tolerance] :
       {std::pair(Method::taylor, 1e-7), {Method::taylor, 1e-9}, {Method::runge_kutta, 1e-7}}) {
    const RegimeOptions options{.integration = {.t_end = 2e4, .tolerance = tolerance, .method = method},
                                .transient = 2e3};
    for (const auto& [system, start] :
         {std::pair(kepler, Numbers{1, 0, 0, 0.3}), {henon_heiles, Numbers{0, 0.1, 0.35, 0}}}) {
      const Point point{{}, start};
      const RegimeResult result = regimes_of(*system, {&point, 1}, options).front();
      EXPECT_EQ(result.regime, Regime::quasiperiodic) << tolerance;
    }
  }
}

TEST(Taylor, RoughAndFullTangentsSideBySideLeaveAnOrbitsBitsAlone) {
  const auto rossler = make_typed_system(
      {.parameters = {{"c"}}, .equations = {{"x", "-y - z"}, {"y", "x + 0.2*y"}, {"z", "0.2 + z*(x - c)"}}});
  std::vector<Numbers> parameters;
  for (int i = 0; i < 40; ++i) parameters.push_back({i < 16 || i % 3 == 0 ? 5.7 + 0.01 * i : 2.5 + 0.03 * i});
  const Numbers start{1, 1, 0};
  std::vector<Point> points;
  for (const Numbers& own : parameters) points.push_back({own, start});
  for (const std::size_t exponents : {1U, 3U}) {
    const RegimeOptions options{.integration = {.t_end = 1500, .tolerance = 1e-9, .method = Method::taylor},
                                .exponents = exponents};
    const std::vector<RegimeResult> together = regimes_of(*rossler, points, options);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const RegimeResult alone = regimes_of(*rossler, {&points[i], 1}, options).front();
      EXPECT_EQ(together[i].end, alone.end) << i;
      EXPECT_EQ(together[i].convergence, alone.convergence) << i;
    }
  }
}

TEST(Taylor, RoughTangentsKeepTheSumOfTheExponents) {
  const auto lorenz =
      make_typed_system({.equations = {{"x", "10*(y - x)"}, {"y", "x*(28 - z) - y"}, {"z", "x*y - 8/3*z"}}});
  const Numbers start{1, 1, 1};
  const Point point{{}, start};
  const RegimeOptions options{.integration = {.t_end = 5000, .tolerance = 1e-9, .method = Method::taylor},
                              .exponents = 3,
                              .transient = 100};
  const std::vector<Exponent> spectrum = regimes_of(*lorenz, {&point, 1}, options).front().spectrum;
  EXPECT_NEAR(spectrum[0].value, 0.9056, 0.015);
  EXPECT_NEAR(spectrum[1].value, 0, 1e-3);
  EXPECT_NEAR(spectrum[0].value + spectrum[1].value + spectrum[2].value, -41.0 / 3, 1e-4);
}

}  // namespace
}  // namespace dynasweep
