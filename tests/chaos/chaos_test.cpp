#include <cmath>
#include <numbers>

#include <gtest/gtest.h>

#include "chaos/step_curve.hpp"
#include "dynasweep/chaos/regime.hpp"
#include "dynasweep/chaos/trace.hpp"
#include "dynasweep/dynamics/systems.hpp"
#include "support/small_systems.hpp"

namespace dynasweep {
namespace {

using std::numbers::pi;
using test::system_of;

const auto oscillator = system_of<2>([](auto s, auto k, auto) { return std::array{s[1], k * s[1] - s[0]}; });

Trace trace_of(const System& system, const Numbers& parameters, const Numbers& start, TraceOptions options) {
  options.most_events = 1000;
  const Point point{parameters, start};
  Trace result;
  trace_orbits(system, {&point, 1}, options, [&](std::size_t, Trace trace) { result = std::move(trace); });
  return result;
}

RegimeResult judged(const System& system, const Numbers& parameters, const Numbers& start,
                    const RegimeOptions& options) {
  const Point point{parameters, start};
  RegimeResult result;
  map_regimes(system, {&point, 1}, options, [&](std::size_t, const RegimeResult& found) { result = found; });
  return result;
}

std::string name_of(const RegimeResult& result) {
  return regime_names()[static_cast<std::size_t>(result.regime.value())];
}

/// The verdict, which must be the same with one exponent as with all.
std::string regime_of(const System& system, double k, const Numbers& start, double t_end) {
  RegimeOptions options{.integration = {.t_end = t_end, .tolerance = 1e-10}, .transient = t_end / 10};
  std::string regime = name_of(judged(system, {k}, start, options));
  options.exponents = start.size();
  EXPECT_EQ(name_of(judged(system, {k}, start, options)), regime);
  return regime;
}

TEST(Bezier, FindsRootsThatLieCloseTogether) {
  // (s - 0.5)^2 - 1e-10
  const auto roots = (chaos::Bezier(std::array{0.25, -0.25, 0.25}) - 1e-10).roots();
  ASSERT_EQ(roots.size(), 2);
  EXPECT_NEAR(roots[0].place, 0.5 - 1e-5, 1e-11);
  EXPECT_NEAR(roots[1].place, 0.5 + 1e-5, 1e-11);
  EXPECT_TRUE(!roots[0].rising && roots[1].rising);
}

TEST(Section, FindsPairsOfCrossingsWithinOneStep) {
  const auto crossings = [](double value, Direction direction) {
    return trace_of(*oscillator, {0}, {1, 0},
                    {.integration = {.t_end = 60}, .section = Section{0, value, direction}})
        .crossings;
  };
  const Events falling = crossings(0.999, Direction::falling);
  ASSERT_EQ(falling.count, 10);
  for (std::size_t i = 0; i < 10; ++i) {
    EXPECT_NEAR(falling.rows[3 * i], std::acos(0.999) + 2 * pi * static_cast<double>(i), 1e-8);
    EXPECT_NEAR(falling.rows[3 * i + 1], 0.999, 1e-13);
  }
  EXPECT_EQ(crossings(0.999, Direction::rising).count, 9);
  EXPECT_EQ(crossings(1 - 1e-8, Direction::both).count, 19);
  EXPECT_EQ(crossings(1.001, Direction::both).count, 0);
}

TEST(Section, DoesNotCountAStartOnThePlane) {
  for (const double speed : {1.0, -1.0}) {
    const Trace trace = trace_of(*oscillator, {0}, {0, speed},
                                 {.integration = {.t_end = 10}, .section = Section{0, 0, Direction::both}});
    ASSERT_EQ(trace.crossings.count, 3);
    EXPECT_NEAR(trace.crossings.rows[0], pi, 1e-10);
  }
}

TEST(Maxima, AreFoundWhereOneExactStepSpansSeveral) {
  const auto quartic = system_of<1>(
      [](auto x, auto, auto t) { return std::array{0 * x[0] - (t - 20) * (t - 21) * (t - 22)}; });
  const Events maxima = trace_of(*quartic, {0}, {0}, {.integration = {.t_end = 30}, .maxima = 0}).maxima;
  ASSERT_EQ(maxima.count, 2);
  EXPECT_NEAR(maxima.rows[0], 20, 1e-8);
  EXPECT_NEAR(maxima.rows[2], 22, 1e-8);
}

TEST(Events, AreNotMadeByTheJitterOfAnOrbitAtRest) {
  const auto settling = system_of<1>([](auto x, auto, auto) { return std::array{1 - x[0]}; });
  const Trace trace =
      trace_of(*settling, {0}, {0},
               {.integration = {.t_end = 1000}, .section = Section{0, 1, Direction::both}, .maxima = 0});
  EXPECT_EQ(trace.crossings.count, 0);
  EXPECT_EQ(trace.maxima.count, 0);
}

TEST(Events, OfATinyOrbitAreAsExactAsAnyOthers) {
  const Trace trace = trace_of(*oscillator, {0}, {1e-12, 0},
                               {.integration = {.t_end = 100}, .section = Section{0, 0, Direction::both}});
  ASSERT_EQ(trace.crossings.count, 32);
  EXPECT_NEAR(trace.crossings.rows[93], 31.5 * pi, 1e-8);
  EXPECT_NEAR(1e12 * trace.end[0], std::cos(100), 1e-8);
}

TEST(Events, AgreeWithADenseSamplingOfLorenz) {
  std::vector<double> times;
  for (int i = 0; i <= 100'000; ++i) times.push_back(1e-3 * i);
  const Trace trace = trace_of(*builtin_system("lorenz"), {10, 28, 8.0 / 3}, {1, 1, 1},
                               {.integration = {.t_end = 100},
                                .times = times,
                                .section = Section{1, 1.5, Direction::both},
                                .maxima = 1});
  const auto y = [&](std::size_t sample) { return trace.samples[3 * sample + 1]; };
  std::size_t crossings = 0, maxima = 0;
  for (std::size_t i = 1; i + 1 < times.size(); ++i) {
    crossings += (y(i - 1) < 1.5) != (y(i) < 1.5) ? 1 : 0;
    maxima += y(i - 1) < y(i) && y(i) > y(i + 1) ? 1 : 0;
  }
  EXPECT_GT(maxima, 100);
  EXPECT_EQ(trace.crossings.count, crossings);
  EXPECT_EQ(trace.maxima.count, maxima);
}

TEST(Spectrum, CountsTheWholeTimeOfASlowGrowth) {
  const auto growth = system_of<1>([](auto x, auto k, auto) { return std::array{k * x[0]}; });
  const RegimeResult result = judged(*growth, {1e-4}, {1}, {.integration = {.t_end = 10.5}});
  EXPECT_NEAR(result.spectrum[0].value, 1e-4, 1e-13);
  EXPECT_EQ(result.t_reached, 10.5);
  EXPECT_EQ(regime_of(*growth, 0.1, {1e-15}, 400), "escaped");
}

TEST(Spectrum, RangeAndMeanSquareOfACosine) {
  const std::vector<Statistics> statistics =
      judged(*oscillator, {0}, {2, 0}, {.integration = {.t_end = 21 * pi}, .transient = pi}).statistics;
  EXPECT_NEAR(statistics[0].lowest, -2, 1e-4);
  EXPECT_NEAR(statistics[1].highest, 2, 1e-4);
  EXPECT_NEAR(statistics[0].rms, std::sqrt(2), 1e-5);
  EXPECT_NEAR(statistics[0].mean, 0, 1e-6);
}

TEST(Spectrum, KaplanYorkeDimension) {
  using Spectrum = std::vector<Exponent>;
  EXPECT_NEAR(kaplan_yorke_dimension(Spectrum{{0.9, 0.01}, {-0.001, 0.002}, {-15, 0.01}}, 3), 2.06, 1e-12);
  EXPECT_EQ(kaplan_yorke_dimension(Spectrum{{-0.001, 0.002}, {-1, 0.01}}, 3), 1);
  EXPECT_EQ(kaplan_yorke_dimension(Spectrum{{-0.5, 0.01}}, 3), 0);
  EXPECT_TRUE(std::isnan(kaplan_yorke_dimension(Spectrum{{0.9, 0.01}}, 3)));
}

TEST(Verdict, OfLinearOscillators) {
  EXPECT_EQ(regime_of(*oscillator, 0, {1, 0}, 200), "periodic");
  EXPECT_EQ(regime_of(*oscillator, -0.2, {1, 0}, 400), "fixed_point");
  EXPECT_EQ(regime_of(*oscillator, -0.001, {1, 0}, 200), "undecided");
  EXPECT_EQ(regime_of(*oscillator, 0.5, {0, 0}, 200), "fixed_point");
  EXPECT_EQ(regime_of(*oscillator, 0, {1, 0}, 1e-9), "undecided");
}

TEST(Verdict, DoesNotDependOnTheUnitsOrTheOrigin) {
  const auto lorenz = system_of<3>([](auto s, auto k, auto) {
    return std::array{10 * (s[1] - s[0]), s[0] * (28 - k * s[2]) - s[1], k * s[0] * s[1] - 8.0 / 3 * s[2]};
  });
  EXPECT_EQ(regime_of(*lorenz, 1e12, {1e-12, 1e-12, 1e-12}, 100), "chaotic");
  EXPECT_EQ(regime_of(*oscillator, 0, {1e-12, 0}, 200), "periodic");
  EXPECT_EQ(regime_of(*oscillator, -0.2, {1e-12, 0}, 400), "fixed_point");
  const auto shifted = system_of<2>([](auto s, auto k, auto) { return std::array{s[1], k - s[0]}; });
  EXPECT_EQ(regime_of(*shifted, 1e5, {1e5 + 1e-3, 0}, 200), "periodic");
}

TEST(Verdict, OfWindingAngles) {
  const auto pendulum = system_of<2>([](auto s, auto k, auto) {
    return std::array{s[1], k * (3 - s[1]) - math::sin(s[0])};
  });
  EXPECT_EQ(regime_of(*pendulum, 0, {0, 2.5}, 300), "periodic");
  EXPECT_EQ(regime_of(*pendulum, 0, {0, -2.5}, 300), "periodic");
  EXPECT_EQ(regime_of(*pendulum, 0.5, {0, 0}, 300), "periodic");
  const auto phases = system_of<2>([](auto s, auto k, auto) {
    return std::array{1 + k * math::sin(s[1] - s[0]), 1.73 + k * math::sin(s[0] - s[1])};
  });
  EXPECT_EQ(regime_of(*phases, 1, {0, 1}, 1000), "periodic");
  EXPECT_EQ(regime_of(*phases, 0.1, {0, 1}, 1000), "quasiperiodic");
  EXPECT_EQ(regime_of(*phases, 0, {0, 1}, 1000), "quasiperiodic");
}

TEST(Verdict, LingeringAtASaddleIsNoRest) {
  const auto saddle = system_of<2>([](auto s, auto k, auto) { return std::array{-s[0], k * s[1]}; });
  EXPECT_EQ(regime_of(*saddle, 0.01, {1, 1e-12}, 1000), "escaped");
  EXPECT_EQ(regime_of(*saddle, 0.01, {1, 0}, 1e4), "fixed_point");
  const auto heteroclinic = system_of<3>([](auto s, auto k, auto) {
    const auto x = s[0] * s[0], y = s[1] * s[1], z = s[2] * s[2];
    return std::array{s[0] * (1 - x - y / k - k * z), s[1] * (1 - y - z / k - k * x),
                      s[2] * (1 - z - x / k - k * y)};
  });
  EXPECT_EQ(regime_of(*heteroclinic, 2, {0.6, 0.5, 0.1}, 1000), "undecided");
}

TEST(Verdict, AResonanceIsNoTorus) {
  const auto driven = system_of<2>([](auto s, auto k, auto t) {
    return std::array{s[1], math::cos(k * t) - s[0]};
  });
  EXPECT_EQ(regime_of(*driven, 1, {1, 0}, 1000), "escaped");
  EXPECT_EQ(regime_of(*driven, std::sqrt(2.0), {1, 0}, 1000), "quasiperiodic");
}

TEST(Verdict, OfForcedSystems) {
  const auto driven = system_of<1>([](auto x, auto k, auto t) {
    return std::array{math::sin(t) + k * math::sin(std::sqrt(2.0) * t) - x[0]};
  });
  EXPECT_EQ(regime_of(*driven, 0, {0}, 100), "periodic");
  EXPECT_EQ(regime_of(*driven, 1, {0}, 1000), "quasiperiodic");
  EXPECT_NEAR(judged(*driven, {0}, {0}, {.integration = {.t_end = 100}}).spectrum[0].value, -1, 1e-8);

  // A van der Pol oscillator that its force is too weak to entrain.
  const auto van_der_pol = system_of<2>([](auto s, auto k, auto t) {
    return std::array{s[1], (1 - s[0] * s[0]) * s[1] - s[0] + k * math::cos(1.7 * t)};
  });
  EXPECT_EQ(regime_of(*van_der_pol, 0.5, {1, 0}, 1000), "quasiperiodic");
  EXPECT_EQ(regime_of(*van_der_pol, 0, {1, 0}, 1000), "periodic");
}

TEST(Verdict, TellsADissipativeTorusFromACycle) {
  const auto two_cycles = system_of<4>([](auto s, auto k, auto) {
    const auto first = 1 - s[0] * s[0] - s[1] * s[1], second = 1 - s[2] * s[2] - s[3] * s[3];
    return std::array{first * s[0] - s[1], first * s[1] + s[0], second * s[2] - k * s[3],
                      second * s[3] + k * s[2]};
  });
  EXPECT_EQ(regime_of(*two_cycles, std::sqrt(3.0), {1, 0, 0.5, 0}, 1000), "quasiperiodic");
  EXPECT_EQ(regime_of(*two_cycles, 1.75, {1, 0, 0.5, 0}, 1000), "periodic");
}

TEST(Verdict, UndecidedOrbitsGoOnOnlyUntilTheyAreDecided) {
  const RegimeResult result =
      judged(*oscillator, {-0.01}, {1, 0}, {.integration = {.t_end = 100}, .t_max = 1e5});
  EXPECT_EQ(name_of(result), "fixed_point");
  EXPECT_EQ(result.convergence.size(), 2 * segment_count);
  EXPECT_EQ(result.t_reached, 6400);
  EXPECT_NEAR(result.spectrum[0].value, -0.005, 1e-5);
}

TEST(Lanes, AnOrbitsBitsDoNotDependOnItsBatch) {
  const auto dynamo = builtin_system("dynamo");
  const Numbers parameters = dynamo->default_parameters();
  std::vector<Numbers> starts;
  // The larger amplitudes escape early, so lanes are refilled and moved.
  for (int i = 0; i < 45; ++i) starts.push_back({0.3 + 0.05 * (i * 7 % 45), 0.9, 0.01, 0.01});
  std::vector<Point> points;
  for (const Numbers& start : starts) points.push_back({parameters, start});
  const RegimeOptions options{
      .integration = {.t_end = 1500, .escape_radius = 4}, .exponents = 2, .transient = 50, .t_max = 3000};
  std::size_t escapes = 0;
  map_regimes(*dynamo, points, options, [&](std::size_t point, const RegimeResult& result) {
    const RegimeResult alone = judged(*dynamo, parameters, starts[point], options);
    EXPECT_EQ(result.convergence, alone.convergence);
    EXPECT_EQ(result.end, alone.end);
    EXPECT_TRUE(result.statistics.empty() || result.megno == alone.megno);
    escapes += result.regime == Regime::escaped ? 1 : 0;
  });
  EXPECT_GT(escapes, 5);
  EXPECT_LT(escapes, 40);
}

}  // namespace
}  // namespace dynasweep
