// Formulas that are 0/0 or a difference of poles at u = 0, against their power series.

#include <cmath>
#include <functional>
#include <numbers>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "dynasweep/core/random.hpp"
#include "dynasweep/equations/typed_system.hpp"

namespace dynasweep {
namespace {

using Real = long double;
/// A value, and its first and second derivative.
using Jet = std::array<Real, 3>;

struct Removable {
  const char* formula;
  /// Of u^n.
  std::function<Real(int n)> coefficient;

  Jet at(Real u) const {
    Jet sums{};
    for (int n = 120; n >= 0; --n)
      sums = {sums[0] * u + coefficient(n), sums[1] * u + sums[0], sums[2] * u + 2 * sums[1]};
    return sums;
  }
};

Real factorial(int n) { return std::tgamma(static_cast<Real>(n + 1)); }
Real alternating(int k) { return k % 2 == 0 ? 1 : -1; }

/// Of coth(u) - 1/u, by Euler's formula for the Bernoulli numbers.
Real langevin(int n) {
  static const std::vector<Real> odd = [] {
    std::vector<Real> all;
    for (int k = 1; k < 70; ++k) {
      const Real power = 2 * k;
      all.push_back(-2 * alternating(k) * std::riemann_zeta(power) /
                    std::pow(std::numbers::pi_v<Real>, power));
    }
    return all;
  }();
  return n % 2 == 0 ? 0 : odd[static_cast<std::size_t>(n / 2)];
}

// clang-format off
const std::vector<Removable> removables{
    {"1/tanh(u) - 1/u", langevin},
    {"cosh(u)/sinh(u) - u^-1", langevin},
    {"(exp(2*u) + 1)/(exp(2*u) - 1) - 1/u", langevin},
    {"(exp(u) + exp(-u))/(exp(u) - exp(-u)) - 1/u", langevin},
    {"(u/tanh(u) - 1)/u", langevin},
    {"(1/tanh(u) - 1/u)/u", [](int n) { return langevin(n + 1); }},
    {"(b/tanh(u) - b/u)/b", langevin},
    {"2 - 1/u + u + 1/tanh(u)", [](int n) { return langevin(n) + (n == 0 ? 2 : n == 1 ? 1 : 0); }},
    {"1/tanh(u) + 1/tan(u) - 2/u", [](int n) { return langevin(n) * (1 - alternating(n / 2)); }},
    {"1/u^2 - 1/sinh(u)^2", [](int n) { return (n + 1) * langevin(n + 1); }},
    {"3/2/tanh(3*u/2) - 1/2/tanh(u/2)", [](int n) { return langevin(n) * (std::pow(1.5L, n + 1) - std::pow(0.5L, n + 1)); }},
    {"1/u - 1/(exp(u) - 1)", [](int n) { return n == 0 ? 0.5L : -langevin(n) / std::pow(2.0L, n + 1); }},
    {"(u - sin(u))/u^3", [](int n) { return n % 2 == 1 ? 0 : alternating(n / 2) / factorial(n + 3); }},
    {"1/u^2 - sin(u)/u^3", [](int n) { return n % 2 == 1 ? 0 : alternating(n / 2) / factorial(n + 3); }},
    {"(sinh(u) - u - u^3/6)/u^5", [](int n) { return n % 2 == 1 ? 0 : 1 / factorial(n + 5); }},
    {"(sin(u) - u*cos(u))/u^3", [](int n) { return n % 2 == 1 ? 0 : alternating(n / 2) * (n + 2) / factorial(n + 3); }},
    {"(exp(u) - 1 - u)/u^2", [](int n) { return 1 / factorial(n + 2); }},
    {"(exp(u^2) - 1 - u^2)/u^4", [](int n) { return n % 2 == 1 ? 0 : 1 / factorial(n / 2 + 2); }},
    {"(u - log(1 + u))/u^2", [](int n) { return alternating(n) / (n + 2); }},
    {"(u - atan(u))/u^3", [](int n) { return n % 2 == 1 ? 0 : alternating(n / 2) / (n + 3); }},
    {"(sqrt(pi)/2*erf(u) - u*exp(-u^2))/u^3", [](int n) { return n % 2 == 1 ? 0 : 2 * alternating(n / 2) / factorial(n / 2) / (n + 3); }},
    {"(sqrt(1 + u) - 1)/u", [](int n) { return alternating(n) * factorial(2 * n) / factorial(n) / factorial(n + 1) / std::pow(2.0L, 2 * n + 1); }},
    {"(exp(u) - 1)/u", [](int n) { return 1 / factorial(n + 1); }},
    {"sin(u)/u", [](int n) { return n % 2 == 1 ? 0 : alternating(n / 2) / factorial(n + 1); }}};
// clang-format on

/// Of the first slope by the first variable, in the code that orbits use.
Jet jet_of(const System& system, const Numbers& parameters, double x) {
  const equations::Field& field = system.as_written().field();
  const std::vector<Pack> constants = system.as_written().shared_constants(parameters);
  const Pack one = broadcast(1);
  const std::array values{broadcast(x), one};
  const LaneInput input{
      .tangents = 1, .values = values.data(), .constants = constants.data(), .time = &one, .scale = &one};
  std::array<Pack, 2> slopes{};
  field.evaluate(input, slopes.data());
  std::vector<Pack> change(field.jacobian_places().size());
  field.jacobian_change(input, change.data());
  return {slopes[0][0], slopes[1][0], change.at(0)[0]};
}

void expect_near(const Jet& found, const Jet& right) {
  // Just beyond the series' radius, each derivative of the written formula loses more digits.
  constexpr Jet allowed{2e-14, 2e-12, 2e-10};
  for (std::size_t k = 0; k < allowed.size(); ++k)
    EXPECT_LE(std::abs(found[k] - right[k]), allowed[k]) << "derivative " << k << " is " << found[k];
}

/// Zero, and then sizes from 1e-30 up, half of them about the series' radii.
double draw_argument(Random& random, int draw) {
  const double size = draw % 2 == 0 ? std::pow(10, random.uniform(-30, -1)) : random.uniform(0, 0.7);
  return draw == 0 ? 0 : std::copysign(size, random.uniform(-1, 1));
}

TEST(RemovableSingularities, HaveAccurateValuesAndDerivativesThroughZero) {
  struct Argument {
    const char* formula;
    double zero, slope;
  };
  constexpr double a = 0.25;
  Random random({7, 8});
  for (const Removable& removable : removables) {
    for (const auto& [formula, zero, slope] :
         {Argument{"x", 0, 1}, {"x/a", 0, 1 / a}, {"-a*x", 0, -a}, {"(x + 40)/8", -40, 0.125}}) {
      const auto system = make_typed_system(
          {.parameters = {{"a"}, {"b"}}, .terms = {{"u", formula}}, .equations = {{"x", removable.formula}}});
      for (int draw = 0; draw < 100 && !HasFailure(); ++draw) {
        const double x = zero + draw_argument(random, draw) / slope, u = (x - zero) * slope;
        SCOPED_TRACE(fmt::format("{} at u = {} = {}", removable.formula, formula, u));
        const Jet found = jet_of(*system, {a, 3}, x);
        expect_near({found[0], found[1] / slope, found[2] / (slope * slope)}, removable.at(u));
      }
    }
  }
}

TEST(RemovableSingularities, AreFoundWhereTheArgumentIsSpeltInAnotherWay) {
  const Removable exact{"", langevin};
  Random random({9, 10});
  for (const char* formula : {"1/tanh(x/a) - a/x", "a*(1/(a*tanh(x/a)) - 1/x)",
                              "b/tanh(x/a) - a*b/x + cosh(x/a)/sinh(x/a) - a/x"}) {
    const auto system = make_typed_system({.parameters = {{"a"}, {"b"}}, .equations = {{"x", formula}}});
    for (int draw = 0; draw < 100 && !HasFailure(); ++draw) {
      const double u = draw_argument(random, draw);
      SCOPED_TRACE(fmt::format("{} at {}", formula, u));
      const Jet found = jet_of(*system, {2, 0}, 2 * u);
      expect_near({found[0], 2 * found[1], 4 * found[2]}, exact.at(u));
      EXPECT_LE(std::abs(found[0] - exact.at(u)[0]), 1e-14 * std::abs(u));
    }
  }
}

TEST(RemovableSingularities, BatemansFunctionIsAccurateAtEqualRates) {
  const auto rates = make_typed_system(
      {.parameters = {{"a"}, {"b"}}, .equations = {{"x", "(exp(-a*x) - exp(-b*x))/(b - a)"}}});
  const auto times = make_typed_system(
      {.parameters = {{"a"}, {"b"}}, .equations = {{"x", "a*b/(a - b)*(exp(-x/a) - exp(-x/b))"}}});
  const auto exact = [](Real a, Real b, Real x) {
    const Real value = std::exp(-a * x) * (a == b ? x : std::expm1((a - b) * x) / (a - b));
    const Real slope = std::exp(-b * x) - a * value;
    return Jet{value, slope, -b * std::exp(-b * x) - a * slope};
  };
  Random random({11, 12});
  for (int draw = 0; draw < 200 && !HasFailure(); ++draw) {
    const double a = random.uniform(1, 2), b = a + draw_argument(random, draw), x = random.uniform(0, 5);
    SCOPED_TRACE(fmt::format("a = {}, b = {}, x = {}", a, b, x));
    expect_near(jet_of(*rates, {a, b}, x), exact(a, b, x));
    expect_near(jet_of(*times, {a, b}, x), exact(1.0L / a, 1.0L / b, x));
  }
  // exp((b - a)*x) overflows here.
  expect_near(jet_of(*rates, {1000, 1}, 2), exact(1, 1000, 2));
}

TEST(RemovableSingularities, AreFoundThroughoutALongSum) {
  std::string sum = "x";
  Real right = 1;
  for (int k = 1; k <= 2000; ++k) {
    sum += fmt::format(" + 1/tanh(x/{0}) - {0}/x", k);
    right += 1.0L / (3 * k);
  }
  const std::array<Real, 1> x{1e-12};
  std::array<Real, 1> slope{};
  make_typed_system({.equations = {{"x", sum}}})->extended_slopes({})(0, x, slope);
  EXPECT_LE(std::abs(slope[0] / x[0] - right), 1e-14);
}

TEST(RemovableSingularities, AreFoundWhereTwoSumsBeginAlike) {
  const auto system =
      make_typed_system({.equations = {{"x", "y + 1/tanh(x) - 1/x"}, {"y", "y + 1/tanh(x) - 1/sinh(x)"}}});
  std::array<Real, 2> slopes{};
  system->extended_slopes({})(0, std::array<Real, 2>{0, 5}, slopes);
  EXPECT_EQ(slopes, (std::array<Real, 2>{5, 5}));
}

TEST(RemovableSingularities, TruePolesStayAndOtherSumsCostNoMore) {
  const auto system = [](const char* formula) { return make_typed_system({.equations = {{"x", formula}}}); };
  for (const char* formula : {"1/tanh(x) - 0.999/x", "(x - sin(x))/x^4", "1/tanh(x) - 1/x^2"})
    EXPECT_FALSE(std::isfinite(jet_of(*system(formula), {}, 0)[0])) << formula;
  const auto cost = [&](const char* formula) { return system(formula)->as_written().field().cost(0); };
  EXPECT_EQ(cost("(x - tanh(x))/(1 + x^2)"), cost("x*tanh(x)/(1 + x^2)"));
  EXPECT_EQ(cost("1/tanh(x) - 1/x^2"), cost("1/tanh(x) + 1/x^2"));
}

}  // namespace
}  // namespace dynasweep
