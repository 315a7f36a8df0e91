#include <cmath>
#include <cstring>
#include <functional>
#include <random>
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "dynasweep/equations/expression.hpp"
#include "dynasweep/equations/typed_system.hpp"

namespace dynasweep {
namespace {

using Real = long double;
/// The values of `names`.
using Values = std::vector<Real>;
const Words names{"x", "y", "z", "t", "a", "b"};
constexpr std::size_t dimension = 3;

/// A formula beside a plain evaluator of it.
struct Expression {
  std::string text;
  std::function<Real(const Values&)> value;
};

struct Pattern {
  const char* text;
  Real (*value)(Real, Real);
};

// Each stays finite for operands within a few units of 0.
// clang-format off
const std::vector<Pattern> arithmetic{
    {"({0} + {1})", [](Real u, Real v) { return u + v; }},
    {"({0} - {1})", [](Real u, Real v) { return u - v; }},
    {"(-{0} - {1})", [](Real u, Real v) { return -u - v; }},
    {"({0}*{1})", [](Real u, Real v) { return u * v; }},
    {"(-{0}*{1})", [](Real u, Real v) { return -u * v; }},
    {"(-{0}^2)", [](Real u, Real) { return -u * u; }},
    {"({0}**3/4)", [](Real u, Real) { return u * u * u / 4; }},
    {"({0}/(1 + {1}^2))", [](Real u, Real v) { return u / (1 + v * v); }},
    {"({0}/-(1 + {1}^2))", [](Real u, Real v) { return -u / (1 + v * v); }}};
const std::vector<Pattern> functions{
    {"((1 + {0}^2)^-1.5)", [](Real u, Real) { return std::pow(1 + u * u, -1.5L); }},
    {"((1 + {0}^2)^0.3)", [](Real u, Real) { return std::pow(1 + u * u, 0.3L); }},
    {"pow(2 + sin({0}), cos({1}))", [](Real u, Real v) { return std::pow(2 + std::sin(u), std::cos(v)); }},
    {"tan(tanh({0}))", [](Real u, Real) { return std::tan(std::tanh(u)); }},
    {"asin(sin({0})/2)", [](Real u, Real) { return std::asin(std::sin(u) / 2); }},
    {"acos(cos({0})/2)", [](Real u, Real) { return std::acos(std::cos(u) / 2); }},
    {"sinh(atan({0}))", [](Real u, Real) { return std::sinh(std::atan(u)); }},
    {"cosh(erf({0}))", [](Real u, Real) { return std::cosh(std::erf(u)); }},
    {"asinh({0})", [](Real u, Real) { return std::asinh(u); }},
    {"acosh(2 + {0}^2)", [](Real u, Real) { return std::acosh(2 + u * u); }},
    {"atanh(sin({0})/2)", [](Real u, Real) { return std::atanh(std::sin(u) / 2); }},
    {"exp(-{0}^2)", [](Real u, Real) { return std::exp(-u * u); }},
    {"log(1 + {0}^2)", [](Real u, Real) { return std::log(1 + u * u); }},
    {"log2(1 + {0}^2)", [](Real u, Real) { return std::log2(1 + u * u); }},
    {"log10(1 + {0}^2)", [](Real u, Real) { return std::log10(1 + u * u); }},
    {"sqrt(1 + {0}^2)", [](Real u, Real) { return std::sqrt(1 + u * u); }},
    {"cbrt(1 + {0}^2)", [](Real u, Real) { return std::cbrt(1 + u * u); }},
    {"atan2({0}, 1 + {1}^2)", [](Real u, Real v) { return std::atan2(u, 1 + v * v); }},
    {"abs({0} + 0.11)", [](Real u, Real) { return std::abs(u + 0.11L); }},
    {"min({0}, {1} + 0.11)", [](Real u, Real v) { return std::min(u, v + 0.11L); }},
    {"max({0}, {1} + 0.11)", [](Real u, Real v) { return std::max(u, v + 0.11L); }},
    {"({1}*sign({0} + 0.11))", [](Real u, Real v) { return u > -0.11L ? v : -v; }},
    {"({1}*heaviside({0} + 0.11))", [](Real u, Real v) { return u > -0.11L ? v : 0; }},
    {"floor({0} + 0.11)", [](Real u, Real) { return std::floor(u + 0.11L); }}};
// clang-format on

Expression combine(Pattern pattern, const Expression& u, const Expression& v) {
  return {fmt::format(fmt::runtime(pattern.text), u.text, v.text),
          [pattern,
           operands = std::make_shared<std::array<Expression, 2>>(std::array{u, v})](const Values& values) {
            return pattern.value((*operands)[0].value(values), (*operands)[1].value(values));
          }};
}

class RandomSystems : public testing::Test {
 protected:
  template <class T>
  const T& pick(const std::vector<T>& options) {
    return options[random_() % options.size()];
  }
  double uniform() { return std::ldexp(static_cast<double>(random_()), -31) - 1; }

  /// Reuses earlier expressions, so that the system has some to share.
  Expression draw(int depth) {
    if (!earlier_.empty() && random_() % 6 == 0 && depth > 1) return pick(earlier_);
    if (depth == 0 || random_() % 8 == 0) {
      const std::size_t index = random_() % (names.size() + 2);
      if (index < names.size())
        return {names[index], [index](const Values& values) { return values[index]; }};
      const double number = pick(Numbers{0, 1, 2, 0.75});
      return {fmt::format("{}", number), [number](const Values& /*values*/) { return number; }};
    }
    const Pattern pattern = pick(random_() % 3 == 0 ? functions : arithmetic);
    const Expression u = draw(depth - 1);
    const Expression result = combine(pattern, u, draw(depth - 1));
    if (depth <= 2) earlier_.push_back(result);
    return result;
  }

  SystemText draw_system() {
    earlier_.clear();
    slopes_.clear();
    SystemText text{.parameters = {{"a"}, {"b"}}};
    for (std::size_t i = 0; i < dimension; ++i)
      text.equations.push_back({names[i], slopes_.emplace_back(draw(4)).text});
    return text;
  }

  /// The derivative of a slope along a direction, by central differences.
  Real difference(std::size_t slope, const Values& at, const Values& direction) const {
    constexpr Real h = 1e-7L;
    Values ahead = at;
    Values behind = at;
    for (std::size_t i = 0; i < dimension; ++i) {
      ahead[i] += h * direction[i];
      behind[i] -= h * direction[i];
    }
    return (slopes_[slope].value(ahead) - slopes_[slope].value(behind)) / (2 * h);
  }

  /// Fills every lane at random, and checks one lane of each pack. The twin must give the same bits in all.
  void check_lanes(const System& system, const System& twin, std::size_t packs, std::size_t tangents) {
    const std::size_t width = dimension * (1 + tangents);
    const std::size_t count = system.as_written().constant_count();
    std::vector<Pack> values(packs * width), constants(packs * count), time(packs), scale(packs);
    std::vector<Values> lanes;
    for (std::size_t pack = 0; pack < packs; ++pack) {
      for (std::size_t lane = 0; lane < pack_width; ++lane) {
        const Numbers parameters{uniform(), uniform()};
        Numbers prepared(count);
        system.as_written().prepare(parameters, prepared);
        for (std::size_t i = 0; i < count; ++i) constants[pack * count + i][lane] = prepared[i];
        for (std::size_t i = 0; i < width; ++i) values[pack * width + i][lane] = uniform();
        time[pack][lane] = uniform();
        scale[pack][lane] = 2 + uniform();
        const Pack* state = &values[pack * width];
        lanes.push_back(
            {state[0][lane], state[1][lane], state[2][lane], time[pack][lane], parameters[0], parameters[1]});
      }
    }
    const LaneInput input{packs, tangents, values.data(), constants.data(), count, time.data(), scale.data()};
    std::vector<Pack> results(values.size()), traces(packs);
    system.as_written().field().evaluate(input, results.data());
    system.as_written().field().divergence(input, traces.data());
    std::vector<Pack> twins(results.size());
    twin.as_written().field().evaluate(input, twins.data());
    EXPECT_EQ(std::memcmp(twins.data(), results.data(), results.size() * sizeof(Pack)), 0);

    for (std::size_t pack = 0; pack < packs; ++pack) {
      const std::size_t lane = random_() % pack_width;
      const Values& at = lanes[pack * pack_width + lane];
      Real trace = 0;
      for (std::size_t i = 0; i < width; ++i) {
        const Pack* v = &values[pack * width + i / dimension * dimension];
        const Real expected = i < dimension
                                  ? slopes_[i].value(at)
                                  : difference(i % dimension, at, {v[0][lane], v[1][lane], v[2][lane]});
        expect_near(results[pack * width + i][lane] / scale[pack][lane], expected,
                    i < dimension ? 1e-12 : 1e-7);
        if (i < dimension)
          trace += difference(i, at, {i == 0 ? 1.0L : 0, i == 1 ? 1.0L : 0, i == 2 ? 1.0L : 0});
      }
      expect_near(traces[pack][lane] / scale[pack][lane], trace, 1e-7);
    }
  }

  /// At a small share of the scale, the series and their derivatives must satisfy the equations.
  void check_series(const System& system, const System& twin, std::size_t tangents) {
    constexpr std::size_t order = 10, rough_order = 4;
    constexpr double scale = 0.5, share = 1e-3;
    const std::size_t width = dimension * (1 + tangents);
    const equations::Field& field = system.flow().field();
    const std::vector<Pack> constants = system.flow().shared_constants(Numbers{uniform(), uniform()});
    std::vector<Pack> values(width), rates(width), slopes(width);
    for (Pack& value : values) value = broadcast(uniform());
    Pack time = broadcast(uniform());
    const Pack step = broadcast(scale);
    const LaneInput input{1, tangents, values.data(), constants.data(), 0, &time, &step};
    const auto terms_of = [&](const System& of, equations::TangentOrder wanted) {
      const equations::TaylorCode& code = of.flow().field().taylor_code({order, rough_order, tangents});
      std::vector<Pack> terms(code.size());
      code.expand(input, wanted, terms.data());
      return terms;
    };
    const std::vector<Pack> terms = terms_of(system, equations::TangentOrder::full);
    const std::vector<Pack> twins = terms_of(twin, equations::TangentOrder::rough);

    for (std::size_t i = 0; i < width; ++i) {
      for (std::size_t k = 1; k <= order; ++k) {
        const std::size_t at = (i / dimension * order + k - 1) * dimension + i % dimension;
        EXPECT_EQ(twins[at][0], i < dimension || k <= rough_order ? terms[at][0] : 0);
        values[i] += terms[at] * std::pow(share, k);
        rates[i] += terms[at] * static_cast<double>(k) * std::pow(share, k - 1);
      }
    }
    time += share * scale;
    field.evaluate(input, slopes.data());
    for (std::size_t i = 0; i < width; ++i) expect_near(rates[i][0], slopes[i][0], 1e-11);
  }

  static void expect_near(Real found, Real expected, double tolerance) {
    EXPECT_LE(std::abs(found - expected), tolerance * (1 + std::abs(expected)))
        << found << " is not " << expected;
  }

  std::vector<Expression> slopes_;
  std::mt19937 random_{3};

 private:
  std::vector<Expression> earlier_;
};

TEST_F(RandomSystems, MatchAPlainEvaluatorAndFiniteDifferences) {
  for (std::size_t trial = 0; trial < 400 && !HasFailure(); ++trial) {
    const SystemText text = draw_system();
    auto system = make_typed_system(text, Execution::fastest);
    auto twin = make_typed_system(text, Execution::interpreted);
    if (trial % 2 == 0) std::swap(system, twin);
    SCOPED_TRACE(system->info().equations);
    for (const std::size_t tangents : {0U, 1U, 2U, 5U}) check_lanes(*system, *twin, 1 + trial % 9, tangents);
  }
}

TEST_F(RandomSystems, HaveTaylorSeriesThatSolveThem) {
  for (std::size_t trial = 0; trial < 150 && !HasFailure(); ++trial) {
    const SystemText text = draw_system();
    auto system = make_typed_system(text, Execution::fastest);
    auto twin = make_typed_system(text, Execution::interpreted);
    if (trial % 2 == 0) std::swap(system, twin);
    SCOPED_TRACE(system->info().equations);
    check_series(*system, *twin, trial % 3);
  }
}

TEST(TaylorSeries, CostNoMoreForEquationsThatAreMultipliedOut) {
  const auto cost_of = [](const char* first, const char* second) {
    const auto system = make_typed_system({.equations = {{"x", first}, {"y", second}}});
    return system->flow().field().taylor_cost({.order = 16, .rough_order = 8}).value();
  };
  EXPECT_LT(cost_of("2*x*y - 3*x^2*y + 5*x*y^2", "x"), 1.1 * cost_of("x*y*(2 - 3*x + 5*y)", "x"));
  EXPECT_LT(cost_of("2*x*y", "7*y*x"), 0.7 * cost_of("2*x*y", "7*y*(x + y)"));
}

TEST_F(RandomSystems, MayHoldMoreValuesThanThereAreRegisters) {
  for (int trial = 0; trial < 10; ++trial) {
    // Every slope sums the same products with other signs, so all of them stay alive until the last.
    SystemText text{.parameters = {{"a"}, {"b"}}};
    std::vector<Expression> terms;
    for (int k = 0; k < 60; ++k)
      terms.push_back(combine(pick(arithmetic), draw(0), combine(pick(arithmetic), draw(0), draw(0))));
    slopes_.clear();
    for (std::size_t i = 0; i < dimension; ++i) {
      Expression slope = draw(0);
      for (const Expression& term : terms)
        slope = combine(arithmetic[random_() % 2], slope, combine(arithmetic[3], term, draw(0)));
      text.equations.push_back({names[i], slopes_.emplace_back(slope).text});
    }
    for (const std::size_t tangents : {0U, 1U, 3U}) {
      check_lanes(*make_typed_system(text), *make_typed_system(text, Execution::interpreted), 2, tangents);
    }
  }
}

TEST_F(RandomSystems, TheirSpellingMeansTheSame) {
  for (int trial = 0; trial < 300 && !HasFailure(); ++trial) {
    const std::string spelling = make_typed_system(draw_system())->info().equations;
    SCOPED_TRACE(spelling);
    SystemText text{.parameters = {{"a"}, {"b"}}};
    std::istringstream lines(spelling);
    for (std::string line; std::getline(lines, line);)
      text.equations.push_back({line.substr(0, 1), line.substr(5)});
    const auto again = make_typed_system(text);
    EXPECT_EQ(again->info().equations, spelling);

    const Values at{uniform(), uniform(), uniform(), uniform(), 0.25, -0.5};
    Values slopes(dimension);
    again->extended_slopes(Numbers{0.25, -0.5})(at[3], std::span(at).first(dimension), slopes);
    for (std::size_t i = 0; i < dimension; ++i) expect_near(slopes[i], slopes_[i].value(at), 1e-14);
  }
}

double slope_at(const SystemText& text, double x) {
  const auto system = make_typed_system(text);
  const std::vector<Pack> constants = system->as_written().shared_constants({});
  const Pack state = broadcast(x);
  const Pack one = broadcast(1);
  Pack slope;
  system->as_written().field().evaluate(
      {.values = &state, .constants = constants.data(), .time = &one, .scale = &one}, &slope);
  return slope[0];
}

double slope_at(const std::string& formula, double x) { return slope_at({.equations = {{"x", formula}}}, x); }

TEST(Formulas, FollowTheUsualPrecedence) {
  EXPECT_EQ(slope_at("-x^2", 3), -9);
  EXPECT_EQ(slope_at("2^3^2", 0), 512);
  EXPECT_EQ(slope_at("1/2*x", 3), 1.5);
  EXPECT_EQ(slope_at("2**-x*4", 1), 2);
  EXPECT_EQ(slope_at("1 - x - -2", 5), -2);
  EXPECT_EQ(slope_at("8/x/2", 2), 2);
  EXPECT_EQ(slope_at("x^3", -2), -8);
}

TEST(Formulas, SinesAndExponentialsAreGoodToRounding) {
  const auto system = make_typed_system({.equations = {{"x", "sin(x)"}, {"y", "cos(y)"}, {"z", "exp(z)"}}});
  const std::vector<Pack> constants = system->as_written().shared_constants({});
  std::mt19937 random(4);
  std::uniform_real_distribution<double> uniform(-1, 1);
  for (int trial = 0; trial < 20'000; ++trial) {
    const double angle = uniform(random) * std::pow(10.0, trial % 24 - 10);
    const double exponent = uniform(random) * (trial % 2 == 0 ? 708 : 2);
    const std::array state{broadcast(angle), broadcast(angle), broadcast(exponent)};
    std::array<Pack, 3> slopes{};
    system->as_written().field().evaluate({.values = state.data(), .constants = constants.data()},
                                          slopes.data());
    ASSERT_NEAR(slopes[0][0], std::sin(angle), 5e-16 * std::min(1.0, std::abs(angle))) << angle;
    ASSERT_NEAR(slopes[1][0], std::cos(angle), 5e-16) << angle;
    ASSERT_NEAR(slopes[2][0] / std::exp(exponent), 1, 9e-16) << exponent;
  }
  EXPECT_EQ(slope_at("exp(x)", -1e300), 0);
  EXPECT_EQ(slope_at("exp(x)", 711), HUGE_VAL);
  EXPECT_EQ(slope_at("exp(x) + cos(x) + sin(x)", 0), 2);
}

TEST(Formulas, PowersKeepTheirSignsAndLimits) {
  const auto power = [](double base, double exponent) {
    const auto system = make_typed_system({.parameters = {{"n"}}, .equations = {{"x", "x^n"}}});
    const std::vector<Pack> constants = system->as_written().shared_constants(Numbers{exponent});
    const Pack state = broadcast(base);
    Pack slope;
    system->as_written().field().evaluate({.values = &state, .constants = constants.data()}, &slope);
    return slope[0];
  };
  for (const double base : {0.0, 1.0, -1.0, 0.3, -2.5, 1e-40, 1e40, HUGE_VAL}) {
    for (const double exponent : {0.0, 1.0, 2.0, 3.0, -2.0, 0.1, -4.5, 20.0}) {
      const double found = power(base, exponent), exact = std::pow(base, exponent);
      EXPECT_TRUE(found == exact || std::abs(found / exact - 1) < 1e-13 ||
                  (std::isnan(found) && std::isnan(exact)))
          << base << "^" << exponent << " is not " << found;
    }
  }
}

TEST(Formulas, PassOnNaN) {
  for (const char* formula : {"exp(sqrt(x))", "sin(sqrt(x))", "cos(1/(x + 1))", "max(sqrt(x), 0)",
                              "min(0, log(x))", "sign(sqrt(x))", "heaviside(sqrt(x))"}) {
    EXPECT_TRUE(std::isnan(slope_at(formula, -1))) << formula;
  }
}

TEST(Formulas, MayHaveTooManySinesToExpand) {
  std::string sum = "0";
  double expected = 0;
  for (int k = 1; k <= 1000; ++k) {
    sum += fmt::format(" + sin({}*x)", k);
    expected += std::sin(k * 0.25);
  }
  EXPECT_NEAR(slope_at(sum, 0.25), expected, 1e-12);
}

TEST(Formulas, MayBeLongAndChained) {
  std::string sum = "0";
  SystemText chain{.terms = {{"u0", "x"}}, .equations = {{"x", "u10000"}}};
  for (int i = 1; i <= 10'000; ++i) {
    sum += fmt::format(" + {}*x", i);
    chain.terms.push_back({fmt::format("u{}", i), fmt::format("u{} + x", i - 1)});
  }
  EXPECT_EQ(slope_at(sum, 2), 10'000 * 10'001);
  EXPECT_EQ(slope_at(chain, 2), 20'002);
}

TEST(Formulas, AreForcedOnlyIfASlopeUsesTheTime) {
  EXPECT_TRUE(make_typed_system({.terms = {{"θ", "2*t"}}, .equations = {{"x", "sin(θ)"}}})->info().forced);
  EXPECT_FALSE(make_typed_system({.terms = {{"unused", "2*t"}}, .equations = {{"x", "x"}}})->info().forced);
}

TEST(Formulas, FaultsHaveAnOffsetAndACause) {
  const std::vector<std::tuple<std::string, std::size_t, std::string>> cases{
      {"1 + sinn(x)", 4, "did you mean 'sin'?"},
      {"x(1 - x)", 0, "a product needs '*'"},
      {"2*sin", 2, "needs brackets"},
      {"e^x", 0, "exp(x)"},
      {"min(x)", 0, "takes 2 arguments"},
      {"sin((x)", 3, "never closed"},
      {"(x))", 3, "closes nothing"},
      {"x * / 2", 4, "found '/'"},
      {"x \u2212 1", 2, "not ASCII"},
      {"1e999", 0, "range"},
      {"", 0, "ends"},
      {std::string(100'000, '-') + "x", 200, "limit of 200 levels"}};
  for (const auto& [formula, offset, cause] : cases) {
    try {
      slope_at(formula, 0);
      ADD_FAILURE() << formula;
    } catch (const FormulaError& error) {
      EXPECT_EQ(error.offset(), offset) << formula;
      EXPECT_THAT(error.what(), testing::HasSubstr(cause));
    }
  }
}

}  // namespace
}  // namespace dynasweep
