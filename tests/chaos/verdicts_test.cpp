// Verdicts with nothing but `kind: regime`. The flows in tests/data/flows.json have the parameters that W.
// Gilpin's dysts collection lists; their regimes and exponents, like those of hindmarsh_rose.csv, were
// computed separately.

#include <cmath>
#include <regex>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using Json = nlohmann::ordered_json;

struct Units {
  double time, size;
};

/// The flow's study, with all its times and variables multiplied by the units.
std::string study_in(const Json& flow, const Units& units) {
  Json system = flow["system"], initial = flow["initial"];
  std::string names;
  for (const auto& [name, formula] : system["equations"].items()) names += (names.empty() ? "" : "|") + name;
  for (Json& formula : system["equations"]) {
    std::string text = std::regex_replace(formula.get<std::string>(), std::regex("\\bt\\b"),
                                          fmt::format("(t/{})", units.time));
    text = std::regex_replace(text, std::regex("\\b(" + names + ")\\b"), fmt::format("($1/{})", units.size));
    formula = fmt::format("({})*{}", text, units.size / units.time);
  }
  for (Json& value : initial) value = value.get<double>() * units.size;
  return Json{{"system", system}, {"initial", initial}, {"jobs", Json::array({Json{{"kind", "regime"}}})}}
      .dump(1);
}

class PublishedFlows : public testing::TestWithParam<Units> {};

TEST_P(PublishedFlows, GetTheirVerdictsAndExponents) {
  double flows = 0, right = 0, chaotic = 0, close = 0, covered = 0;
  for (const Json& flow : Json::parse(read_file(source_file("tests/data/flows.json")))) {
    const CsvRow row = Workspace().run_study(study_in(flow, GetParam()), "regime").at(0);
    const std::string& found = row.text("regime");
    const bool is_right = flow["expected"] == "chaotic" ? found == "chaotic" : found.ends_with("periodic");
    EXPECT_TRUE(is_right || found == "undecided") << flow["system"]["name"] << " is " << found;
    ++flows;
    right += is_right ? 1 : 0;
    if (!is_right || found != "chaotic") continue;
    const double exponent = flow["lyapunov_1"].get<double>() / GetParam().time;
    const double gap = std::abs(row.number("lyapunov_1") - exponent);
    ++chaotic;
    close += gap < 0.1 * exponent ? 1 : 0;
    covered += gap < 3 * row.number("lyapunov_1_error") ? 1 : 0;
  }
  EXPECT_GE(right / flows, 0.98);
  EXPECT_GE(close / chaotic, 0.9);
  EXPECT_GE(covered / chaotic, 0.95);
}

INSTANTIATE_TEST_SUITE_P(InAnyUnits, PublishedFlows,
                         testing::Values(Units{1, 1}, Units{1e-3, 1e8}, Units{1e5, 1e-9}));

constexpr const char* hindmarsh_rose =
    "system:\n  parameters: {I: 3, r: 0.006, b: 3}\n"
    "  equations: {x: y - x^3 + b*x^2 - z + I, y: 1 - 5*x^2 - y, z: r*(4*(x + 1.6) - z)}\ninitial: [-1, -5, "
    "2]\n";

TEST(HindmarshRose, HasItsRegimesPeaksAndPeriods) {
  const Workspace folder;
  const std::string table = read_file(source_file("tests/data/hindmarsh_rose.csv"));
  folder.write("points.csv", table);
  const auto expected = parse_csv(table);
  const auto rows = folder.run_study(
      fmt::format("{}points: points.csv\njobs: [{{kind: regime}}]\n", hindmarsh_rose), "regime");
  ASSERT_EQ(rows.size(), expected.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    EXPECT_EQ(rows[i].text("regime"), expected[i].text("regime")) << i;
    EXPECT_EQ(rows[i].text("peaks"), expected[i].text("peaks")) << i;
    EXPECT_TRUE(cells_agree(rows[i].text("period"), expected[i].text("period"), 1e-4)) << i;
  }
}

TEST(AFewSlowTurns, AreNoTorus) {
  for (const CsvRow& row : Workspace().run_study(
           fmt::format("{}parameters: {{I: [2.8, 3.13, 3.34]}}\njobs: [{{kind: regime, t_end: 1000}}]\n",
                       hindmarsh_rose),
           "regime")) {
    EXPECT_NE(row.text("regime"), "quasiperiodic");
  }
  std::string kuramoto = "system:\n  equations:\n", start;
  for (int i = 0; i < 20; ++i) {
    kuramoto += fmt::format("    a{}: {}", i, 0.5 + i / 20.0);
    for (int j = 0; j < 20; ++j) kuramoto += fmt::format(" + 0.005*sin(a{} - a{})", j, i);
    kuramoto += "\n";
    start += fmt::format("{}{}", i == 0 ? "" : ", ", 0.1 * i);
  }
  const std::string job = "jobs: [{kind: regime, t_end: 1000, exponents: 1}]\n";
  EXPECT_EQ(
      Workspace().run_study(kuramoto + "initial: [" + start + "]\n" + job, "regime").at(0).text("regime"),
      "undecided");
}

TEST(TheDynamo, NeedsNeitherATimeNorARadius) {
  const std::string table = read_file(source_file("tests/data/dynamo_regimes.csv"));
  const auto expected = parse_csv(table);
  std::string typed = read_file(source_file("configs/dynamo-typed.yaml"));
  typed.resize(typed.find("\nparameters:"));
  for (const std::string& system : {std::string("system: dynamo"), typed}) {
    const Workspace folder;
    folder.write("points.csv", table);
    const auto rows =
        folder.run_study(system + "\npoints: points.csv\njobs: [{kind: regime, exponents: 1}]\n", "regime");
    ASSERT_EQ(rows.size(), expected.size());
    std::size_t agreeing = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::string &found = rows[i].text("regime"), &wanted = expected[i].text("expected");
      // The table is for t = 1e4, and every chaotic orbit escapes in the end.
      const bool agrees = found == wanted || (found == "escaped" && wanted == "chaotic");
      agreeing += agrees ? 1 : 0;
      EXPECT_TRUE(agrees || found == "undecided") << i << " is " << found;
      EXPECT_TRUE(found == "escaped" || rows[i].number("t_reached") >= 1e4) << i;
    }
    EXPECT_GE(agreeing, 297);
  }
}

CsvRow verdict_of(const std::string& equations, const std::string& initial) {
  return Workspace()
      .run_study(fmt::format("system: {{equations: {}}}\ninitial: {}\njobs: [{{kind: regime}}]\n", equations,
                             initial),
                 "regime")
      .at(0);
}

TEST(Multiplier, OfAComplexPairDoesNotDependOnTheUnits) {
  const CsvRow slow = verdict_of("{x: v, v: -100*v - 1e6*x + sin(200*pi*t)}", "[0, 0]");
  EXPECT_NEAR(slow.number("multiplier"), std::exp(-0.5), 1e-4);
  const CsvRow fast = verdict_of("{x: v, v: -2e3*v - 4e10*x + 10*cos(1.9e5*t)}", "[0, 0]");
  EXPECT_NEAR(fast.number("lyapunov_1"), -1000, 1);
}

TEST(APendulumNearItsTop, HasItsOwnPeriod) {
  for (const double angle : {3.135, 3.14, 3.141}) {
    const std::string study = fmt::format(
        "system: {{equations: {{q: w, w: -sin(q)}}}}\ninitial: [{}, 0]\njobs: [{{kind: regime}}]\n", angle);
    const CsvRow row = Workspace().run_study(study, "regime").at(0);
    EXPECT_NEAR(row.number("period") / (4 * std::comp_ellint_1(std::sin(angle / 2))), 1, 1e-4) << angle;
  }
}

TEST(TwoTanks, ComeToRestAtOneLevel) {
  const auto rows = Workspace().run_study(
      "system: {let: {flow: sign(a - b)*sqrt(abs(a - b))}, equations: {a: -flow, b: flow}}\n"
      "initial: {a: [3, 2, 7.3, 0.4], b: 1}\njobs: [{kind: regime, max_steps: 100000}]\n",
      "regime");
  ASSERT_EQ(rows.size(), 4);
  for (const CsvRow& row : rows) {
    EXPECT_EQ(row.text("regime"), "fixed_point");
    EXPECT_NEAR(row.number("a_end"), (row.number("a_0") + 1) / 2, 1e-9);
  }
}

TEST(APeriodDoubling, IsNoTorus) {
  const auto rows = Workspace().run_study(
      "system: rossler\nparameters: {c: {from: 2.82, to: 2.845, count: 64}}\njobs: [{kind: regime, "
      "exponents: 1}]\n",
      "regime");
  ASSERT_EQ(rows.size(), 64);
  for (const CsvRow& row : rows) EXPECT_THAT(row.text("regime"), testing::AnyOf("periodic", "undecided"));
  EXPECT_EQ(rows.front().number("peaks"), 1);
  EXPECT_EQ(rows.back().number("peaks"), 2);
}

TEST(BarelyDampedSpiral, IsNoCycle) {
  for (const char* equations : {"{x: v, v: -x - v/1e6}", "{x: v, v: -x - v^3}"})
    EXPECT_THAT(verdict_of(equations, "[1, 0]").text("regime"), testing::AnyOf("fixed_point", "undecided"))
        << equations;
  for (const char* equations : {"{x: v, v: -x}", "{x: v, v: -x^3}", "{x: v, v: -x + 0.01*(1 - x^2)*v}"})
    EXPECT_EQ(verdict_of(equations, "[1, 0]").text("regime"), "periodic") << equations;
}

TEST(DryFriction, LeavesTheBlockWhereItSticks) {
  const CsvRow row = verdict_of("{x: v, v: -x - 0.1*sign(v)}", "[1.05, 0]");
  EXPECT_EQ(row.text("regime"), "fixed_point");
  EXPECT_NEAR(row.number("x_end"), -0.05, 1e-5);
}

TEST(Precision, SetsTheErrorOfAChaoticExponent) {
  const auto rows =
      Workspace().run_study("system: lorenz\njobs: [{kind: regime, precision: [0.05, 0.003]}]\n", "regime");
  EXPECT_LT(rows.at(0).number("turns"), rows.at(1).number("turns"));
  EXPECT_LE(rows[1].number("lyapunov_1_error"), 0.003 * rows[1].number("lyapunov_1"));
  EXPECT_NEAR(rows[1].number("lyapunov_1"), 0.9056, 0.008);
}

}  // namespace
}  // namespace dynasweep::test
