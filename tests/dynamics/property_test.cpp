// Features at random places, of random widths and in random units, against their exact solutions.

#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "dynasweep/chaos/regime.hpp"
#include "dynasweep/chaos/trace.hpp"
#include "dynasweep/equations/typed_system.hpp"

namespace dynasweep {
namespace {

using std::numbers::pi;

/// Parameters are given in alphabetical order.
std::shared_ptr<const System> typed(const Words& parameters, std::vector<Formula> equations) {
  SystemText text{.equations = std::move(equations)};
  for (const std::string& name : parameters) text.parameters.push_back({name});
  return make_typed_system(std::move(text));
}

Trace trace_of(const System& system, const Numbers& parameters, const Numbers& start, TraceOptions options) {
  options.most_events = 10'000;
  const Point point{parameters, start};
  Trace result;
  trace_orbits(system, {&point, 1}, options, [&](std::size_t, Trace trace) { result = std::move(trace); });
  EXPECT_EQ(result.outcome, Outcome::reached_end) << result.message;
  return result;
}

class Properties : public testing::TestWithParam<Method> {
 protected:
  double uniform(double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(random_()), -32);
  }
  double decades(double low, double high) { return std::pow(10, uniform(low, high)); }
  static TraceOptions until(double t_end) { return {.integration = {.t_end = t_end, .method = GetParam()}}; }

 private:
  std::mt19937 random_{13};
};

TEST_P(Properties, APulseGivesItsWholeArea) {
  // Each has its centre at u = 0 and this area.
  const std::vector<std::pair<const char*, double>> shapes{{"heaviside({0} + 1)*heaviside(1 - {0})", 2},
                                                           {"heaviside(1 - abs({0}))", 2},
                                                           {"heaviside(1 - {0}^2)", 2},
                                                           {"sign({0} + 1) - sign({0} - 1)", 4},
                                                           {"max(0, 1 - {0}^2)", 4.0 / 3},
                                                           {"max(0, 1 - {0}^2)^1.5", 3 * pi / 8},
                                                           {"exp(-{0}^2)", std::sqrt(pi)},
                                                           {"exp(-abs({0}))", 2},
                                                           {"2^(-{0}^2)", std::sqrt(pi / std::numbers::ln2)},
                                                           {"1/cosh({0})^2", 2},
                                                           {"tanh({0} + 3) - tanh({0} - 3)", 12},
                                                           {"erf({0} + 1) - erf({0} - 1)", 4},
                                                           {"1/(1 + {0}^6)", 2 * pi / 3},
                                                           {"(1 + {0}^2)^-3", 3 * pi / 8}};
  for (const auto& [shape, area] : shapes) {
    for (const char* clock : {"t", "s"}) {
      const std::string pulse = fmt::format(fmt::runtime(shape), fmt::format("(({} - c)/w)", clock));
      const auto system = typed({"a", "c", "w"}, {{"x", "a/w*(" + pulse + ")"}, {"s", "1"}});
      for (int trial = 0; trial < 8; ++trial) {
        const double t_end = decades(-6, 9), size = decades(-9, 9), start = trial % 2 == 0 ? 0 : size;
        const Numbers parameters{size, t_end * uniform(0.2, 0.8), t_end * decades(-7, -3)};
        const Trace trace = trace_of(*system, parameters, {start, 0}, until(t_end));
        EXPECT_NEAR((trace.end[0] - start) / size, area, 1e-6) << pulse << " in trial " << trial;
      }
    }
  }
}

TEST_P(Properties, RepeatedDosesAllArriveAndPeakOnce) {
  const auto system = typed({"k", "p", "w"}, {{"C", "-k*C + heaviside(w - (t - p*floor(t/p)))/w"}});
  for (int trial = 0; trial < 20; ++trial) {
    const double period = decades(-3, 5), rate = decades(-1, 1) / period, width = period * decades(-6, -0.5);
    constexpr int doses = 25;
    TraceOptions options = until(doses * period);
    options.maxima = 0;
    const Trace trace = trace_of(*system, {rate, period, width}, {0}, options);
    const double left_of_one = std::expm1(rate * width) / (rate * width) * std::exp(-rate * period);
    EXPECT_NEAR(trace.end[0] * std::expm1(-rate * period) / std::expm1(-rate * period * doses) / left_of_one,
                1, 1e-7);
    ASSERT_EQ(trace.maxima.count, doses);
    EXPECT_NEAR(trace.maxima.rows[2], period + width, 1e-12 * period);
  }
}

TEST_P(Properties, ABarrierStopsWhatHasTooLittleEnergy) {
  // The forces of three potentials of height e.
  for (const char* force :
       {"2*e/w*u*exp(-u^2)", "2*e/w*tanh(u)/cosh(u)^2", "e/w*sign(u)*heaviside(1 - abs(u))"}) {
    const auto system = make_typed_system({.parameters = {{"c"}, {"e"}, {"w"}},
                                           .terms = {{"u", "(x - c)/w"}},
                                           .equations = {{"x", "v"}, {"v", force}}});
    for (int trial = 0; trial < 20; ++trial) {
      const double place = decades(-8, 8), speed = decades(-8, 8);
      const bool passes = trial % 2 == 0;
      const double height = speed * speed / 2 * (passes ? uniform(0.1, 0.9) : uniform(1.1, 10));
      const Trace trace =
          trace_of(*system, {place, height, place * decades(-5, -2)}, {0, speed}, until(3 * place / speed));
      EXPECT_NEAR(trace.end[1] / speed, passes ? 1 : -1, 1e-4) << force << " in trial " << trial;
    }
  }
}

TEST_P(Properties, DryFrictionSticksWhereTheSwingsEnd) {
  const auto system = typed({"f", "k"}, {{"x", "v"}, {"v", "-k*(x + f*sign(v))"}});
  for (int trial = 0; trial < 30; ++trial) {
    const double start = decades(-8, 8), friction = start * uniform(0.02, 0.6), stiffness = decades(-8, 8);
    double rest = start;
    while (std::abs(rest) > friction) rest = std::copysign(2 * friction, rest) - rest;
    TraceOptions options = until(1000 / std::sqrt(stiffness));
    options.integration.max_steps = 20'000;
    EXPECT_NEAR(trace_of(*system, {friction, stiffness}, {start, 0}, options).end[0], rest, 1e-8 * start);
  }
}

TEST_P(Properties, UnitsChangeNothing) {
  // A cycle whose prey falls to 1e-23 and the Oregonator, in units of a, b and c, and of s for the time.
  struct Case {
    std::vector<Formula> equations;
    Numbers start;
    double t_end;
  };
  std::vector<Case> cases{
      {{{"x", "s*(x*(1 - x/a/6) - x*y/b/(1 + x/a))"}, {"y", "s*(0.8*x/a*y/(1 + x/a) - 0.1*y)"}, {"z", "0"}},
       {2, 1, 1},
       400},
      {{{"x", "a*s*77.27*(y/b + x/a*(1 - 8.375e-6*x/a - y/b))"},
        {"y", "b*s*(z/c - (1 + x/a)*y/b)/77.27"},
        {"z", "c*s*0.161*(x/a - z/c)"}},
       {1, 2, 3},
       360}};
  // The Oregonator is too stiff for an explicit stepper alone.
  if (GetParam() == Method::taylor || GetParam() == Method::runge_kutta) cases.pop_back();
  for (const auto& [equations, start, t_end] : cases) {
    const auto system = typed({"a", "b", "c", "s"}, equations);
    const auto in_units = [&, &start = start, t_end = t_end](const Numbers& units) {
      TraceOptions options = until(t_end / units[3]);
      options.maxima = 0;
      return trace_of(*system, units, {start[0] * units[0], start[1] * units[1], start[2] * units[2]},
                      options);
    };
    const Trace plain = in_units({1, 1, 1, 1});
    for (int trial = 0; trial < 5; ++trial) {
      const Numbers units{decades(-20, 20), decades(-20, 20), decades(-20, 20), decades(-9, 9)};
      const Trace trace = in_units(units);
      EXPECT_EQ(trace.maxima.count, plain.maxima.count);
      for (std::size_t i = 0; i < 3; ++i) EXPECT_NEAR(trace.end[i] / units[i] / plain.end[i], 1, 1e-6);
    }
  }
}

TEST_P(Properties, AVariableComesBackFromAnyDepth) {
  const auto system = typed({"d"}, {{"x", "d*(t - 1)*x"}, {"y", "-1e5*(y - x)"}});
  for (int trial = 0; trial < 6; ++trial) {
    // It falls by the factor exp(d / 2).
    const double start = (trial % 2 == 0 ? 1 : -1) * decades(-30, 30);
    EXPECT_NEAR(trace_of(*system, {decades(1, 4)}, {start, 0}, until(2)).end[0] / start, 1, 1e-5);
  }
}

TEST_P(Properties, GoingBackUndoesGoingForward) {
  const auto system = typed({}, {{"x", "v"}, {"v", "-abs(x)*x - sign(x) + heaviside(sin(t))"}});
  for (int trial = 0; trial < 10; ++trial) {
    const Numbers start{uniform(-2, 2), uniform(1, 2)};
    TraceOptions options = until(uniform(1, 9));
    options.integration.t_start = uniform(-9, -1);
    const Numbers end = trace_of(*system, {}, start, options).end;
    std::swap(options.integration.t_start, options.integration.t_end);
    const Numbers again = trace_of(*system, {}, end, options).end;
    for (std::size_t i = 0; i < 2; ++i) EXPECT_NEAR(again[i], start[i], 1e-7);
  }
}

TEST_P(Properties, AShareComesBackFromWhereItRoundsToItsCeiling) {
  // The logit goes up by d, and down again.
  for (const char* slope : {"p*(1 - p/K)*d*cos(t)", "(K - p)*p*d/K*(1 - 2*heaviside(t - pi/2))*2/pi"}) {
    const auto system = typed({"K", "d"}, {{"p", slope}});
    for (int trial = 0; trial < 10; ++trial) {
      const double ceiling = decades(-9, 9), depth = decades(1, 3), share = uniform(0.05, 0.99);
      const Trace trace = trace_of(*system, {ceiling, depth}, {share * ceiling}, until(pi));
      EXPECT_NEAR(trace.end[0] / ceiling, share, 1e-6) << slope << " to " << depth;
    }
  }
}

TEST_P(Properties, ARatioOfTinyPopulationsDoesNotUnderflow) {
  const auto system = typed({}, {{"x", "x*y/(x + y) - 2*x"}, {"y", "-1.5*y"}});
  EXPECT_NEAR(std::log(trace_of(*system, {}, {1, 1}, until(300)).end[0]), -450, 1e-6);
}

TEST_P(Properties, AHillFunctionIsTheSameInAnyUnits) {
  const auto system = typed({"K", "n"}, {{"C", "K/2 - 0.2*C"}, {"R", "C^n/(K^n + C^n) - 0.1*R"}});
  for (int trial = 0; trial < 20; ++trial) {
    const double unit = decades(-12, 12), n = uniform(1, 40);
    EXPECT_NEAR(trace_of(*system, {unit, n}, {0, 0}, until(20)).end[1],
                trace_of(*system, {1, n}, {0, 0}, until(20)).end[1], 1e-8)
        << n;
  }
  EXPECT_NEAR(trace_of(*system, {0, 2.5}, {1, 10}, until(5)).end[1], 10, 1e-9);
}

constexpr std::array method_names{"auto", "taylor", "runge_kutta", "implicit"};
INSTANTIATE_TEST_SUITE_P(EachMethod, Properties,
                         testing::Values(Method::automatic, Method::taylor, Method::runge_kutta,
                                         Method::implicit),
                         [](const auto& instance) {
                           return method_names[static_cast<std::size_t>(instance.param)];
                         });

TEST(Lanes, StiffSlidingAndPlainNeighboursLeaveAnOrbitsBitsAlone) {
  const auto system =
      typed({"f", "k"},
            {{"x", "v"}, {"v", "k*(1 - x^2)*v - x - f*sign(v) + sin(t)"}, {"z", "z*(x - 30*f - exp(-x^2))"}});
  std::vector<Numbers> parameters;
  for (int i = 0; i < 45; ++i) parameters.push_back({0.3 * (i % 5), std::pow(10, i * 7 % 45 / 10.0 - 1)});
  const Numbers start{0.5, 0, 1};
  std::vector<Point> points;
  for (const Numbers& own : parameters) points.push_back({own, start});
  const RegimeOptions options{
      .integration = {.t_end = 40, .tolerance = 1e-8}, .exponents = 2, .transient = 4};
  const auto summary = [](const RegimeResult& result) {
    EXPECT_TRUE(result.regime) << result.ending.message;
    return std::vector{result.end, result.convergence,
                       Numbers{result.t_reached, result.statistics[0].highest, result.divergence}};
  };
  map_regimes(*system, points, options, [&](std::size_t point, const RegimeResult& together) {
    map_regimes(*system, {&points[point], 1}, options, [&](std::size_t, const RegimeResult& alone) {
      EXPECT_EQ(summary(together), summary(alone)) << point;
    });
  });
}

TEST(Methods, AutoNeedsFewerStepsThanEitherAlone) {
  const auto system = typed({}, {{"x", "v"}, {"v", "1000*(1 - x^2)*v - x"}});
  const auto outcome_with = [&](Method method) {
    const Numbers start{2, 0};
    const Point point{{}, start};
    Outcome outcome{};
    trace_orbits(*system, {&point, 1}, {.integration = {.t_end = 3000, .max_steps = 14000, .method = method}},
                 [&](std::size_t, const Trace& trace) { outcome = trace.outcome; });
    return outcome;
  };
  EXPECT_EQ(outcome_with(Method::automatic), Outcome::reached_end);
  EXPECT_EQ(outcome_with(Method::runge_kutta), Outcome::step_limit);
  EXPECT_EQ(outcome_with(Method::implicit), Outcome::step_limit);
}

TEST(Angles, HaveThePeriodThatAllTheirPhasesShare) {
  const auto system = typed({"L"}, {{"a", "sin(2*pi*a/L) + cos(b - 3*c)"},
                                    {"b", "tan(d) + sin(4*c)"},
                                    {"c", "sin(e) + sin(sqrt(2)*e) + sin(f) + f"},
                                    {"d", "1"},
                                    {"e", "1"},
                                    {"f", "1"}});
  const Numbers periods = system->periods(Numbers{7});
  const Numbers expected{7, 2 * pi, 2 * pi, pi, 0, 0};
  for (std::size_t i = 0; i < expected.size(); ++i) EXPECT_NEAR(periods[i], expected[i], 1e-12) << i;
}

}  // namespace
}  // namespace dynasweep
