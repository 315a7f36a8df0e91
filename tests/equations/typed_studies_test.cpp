// Typed-in equations and measured series through the command line, on the inputs that trip up integrators.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using testing::AnyOf;

class TypedStudy : public testing::Test {
 protected:
  /// The system has one parameter, k.
  std::vector<CsvRow> run(const std::string& equations, const std::string& initial, const std::string& kind,
                          const std::string& settings, const std::string& k = "1") const {
    return folder.run_study(fmt::format("system: {{parameters: {{k: {}}}, equations: {{{}}}}}\ninitial: {}\n"
                                        "jobs: [{{kind: {}, {}}}]\n",
                                        k, equations, initial, kind, settings),
                            kind);
  }

  std::vector<CsvRow> array_of(const CsvRow& row, const std::string& name) const {
    return parse_csv(
        folder.output_of(fmt::format("export study.h5 --task {} --array {}", row.text("task"), name)));
  }

  /// Runs the example's dynamo at the points of a reference table.
  std::vector<CsvRow> run_dynamo(const std::string& table, const std::string& kind,
                                 const std::string& settings) const {
    const std::string example = read_file(source_file("configs/dynamo-typed.yaml"));
    folder.write("points.csv", read_file(source_file(table)));
    return folder.run_study(
        example.substr(0, example.find("\nparameters:")) +
            fmt::format("\npoints: points.csv\njobs: [{{kind: {}, {}}}]\n", kind, settings),
        kind);
  }

  Workspace folder;
};

TEST_F(TypedStudy, AShortPulseIsNotSteppedOver) {
  for (const char* kind : {"orbit", "regime"}) {
    const CsvRow row = run("x: exp(-((t - 47.3)/k)^2)", "[0]", kind, "t_end: 100", "0.01").at(0);
    EXPECT_NEAR(row.number("x_end"), 0.01 * std::sqrt(std::numbers::pi), 1e-9);
  }
  // From a tiny state, a jump cannot be resolved to that state's own size.
  const CsvRow box = run("x: heaviside(t - 40)*heaviside(40.1 - t)", "[1e-20]", "orbit", "t_end: 100").at(0);
  EXPECT_NEAR(box.number("x_end"), 0.1, 1e-8);
}

TEST_F(TypedStudy, ExponentsIncludeTheJumpsOfARelay) {
  // A limit cycle, whose return map is linear: each half turn shrinks a deviation by exp(-k t / 2).
  const CsvRow row = run("x: y, y: sign(y) - x - k*y", "[1, 1]", "regime", "t_end: 2000", "0.2").at(0);
  EXPECT_EQ(row.text("regime"), "periodic");
  EXPECT_NEAR(row.number("lyapunov_1"), 0, 1e-3);
  EXPECT_NEAR(row.number("lyapunov_2"), -0.1, 1e-3);
  EXPECT_NEAR(row.number("lyapunov_sum"), row.number("divergence"), 1e-5);
}

TEST_F(TypedStudy, AFastSystemHasRoomForItsEvents) {
  const CsvRow row = run("x: k*y, y: -k*x", "[1, 0]", "orbit", "t_end: 1e-6, maxima: x", "1e9").at(0);
  EXPECT_EQ(array_of(row, "maxima").size(), 159);
}

TEST_F(TypedStudy, TheDynamoMatchesTheReferenceStates) {
  const auto rows = run_dynamo("tests/data/dynamo_values.csv", "orbit", "t_end: 100, tolerance: 1e-13");
  std::size_t compared = 0;
  for (const CsvRow& expected : parse_csv(read_file(source_file("tests/data/dynamo_values.csv")))) {
    if (expected.text("system") != "dynamo") continue;
    for (const CsvRow& row : rows) {
      const std::array inputs{"R", "Pm", "Pr", "Q", "x_0", "p_0", "X_0", "P_0"};
      if (!std::all_of(inputs.begin(), inputs.end(),
                       [&](const char* name) { return row.number(name) == expected.number(name); }))
        continue;
      for (const std::string x : {"x", "p", "X", "P"})
        EXPECT_NEAR(row.number(x + "_end"), expected.number(x + "_100"), 1e-8);
      ++compared;
    }
  }
  EXPECT_GE(compared, 4);
}

TEST_F(TypedStudy, TheDynamoMatchesTheReferenceVerdicts) {
  const auto expected = parse_csv(read_file(source_file("tests/data/dynamo_regimes.csv")));
  const auto rows = run_dynamo("tests/data/dynamo_regimes.csv", "regime", "t_end: 1e4, escape_radius: 20");
  ASSERT_EQ(rows.size(), 300);
  std::map<std::string, int> outcomes;
  for (std::size_t i = 0; i < rows.size(); ++i)
    ++outcomes[expected[i].text("expected") + " as " + rows[i].text("regime")];
  EXPECT_EQ(outcomes["quasiperiodic as chaotic"] + outcomes["chaotic as quasiperiodic"], 0);
  EXPECT_GE(outcomes["quasiperiodic as quasiperiodic"] + outcomes["chaotic as chaotic"] +
                outcomes["chaotic as escaped"] + outcomes["escaped as escaped"],
            294);
}

TEST_F(TypedStudy, ABlowUpEscapesAndLeavesItsNeighboursAlone) {
  const auto rows = run("x: x^2", "[[-1], [1], [0.25]]", "orbit", "t_end: 2");
  EXPECT_EQ(rows[1].text("status"), "escaped");
  EXPECT_NEAR(rows[1].number("t_reached"), 1, 1e-5);
  EXPECT_NEAR(rows[0].number("x_end"), -1.0 / 3, 1e-9);
  EXPECT_NEAR(rows[2].number("x_end"), 0.5, 1e-9);
}

TEST_F(TypedStudy, AStepIntoNaNIsRetriedAndNeverOk) {
  // Near 0 long trial steps overshoot into the square root's NaN; the second orbit really ends there.
  const auto rows = run("x: -sqrt(x)^2*5 - k", "[1]", "orbit", "t_end: 20", "[0, 1]");
  EXPECT_EQ(rows[0].text("status"), "ok");
  EXPECT_NEAR(rows[0].number("x_end"), 0, 1e-10);
  EXPECT_THAT(rows[1].text("status"), AnyOf("non_finite", "step_limit"));
  EXPECT_NEAR(rows[1].number("t_reached"), std::log(6.0) / 5, 1e-6);
}

TEST_F(TypedStudy, AStiffCornerTakesFewSteps) {
  const auto rows = run("x: -k*(x - cos(t))", "[0]", "orbit", "t_end: 10, max_steps: 1e4", "[1, 1e12]");
  EXPECT_EQ(rows[0].text("status"), "ok");
  EXPECT_NEAR(rows[1].number("x_end"), std::cos(10), 1e-10);
}

TEST_F(TypedStudy, ASlopeOfTheTimeAloneIsIntegratedAccurately) {
  EXPECT_NEAR(run("x: cos(5*t)", "[0]", "orbit", "t_end: 20")[0].number("x_end"), std::sin(100.0) / 5, 1e-10);
}

TEST_F(TypedStudy, TheLastPartOfAnIntervalCountsInTheExponent) {
  EXPECT_NEAR(run("x: 1e-4*x", "[1]", "regime", "t_end: 10.5, transient: 0")[0].number("lyapunov_1"), 1e-4,
              1e-10);
}

TEST_F(TypedStudy, AForcedDecayIsNoFixedPoint) {
  const CsvRow row = run("x: -x + sin(t)", "[0]", "regime", "")[0];
  EXPECT_NEAR(row.number("lyapunov_1"), -1, 1e-6);
  EXPECT_EQ(row.text("regime"), "periodic");
}

TEST_F(TypedStudy, CrossingsWithinOneStepAreFound) {
  const auto rows = run("x: y, y: -x", "[1, 0]", "orbit",
                        "t_end: 60, section: {variable: x, value: [0.999, 2], direction: [falling, rising]}");
  std::vector<double> crossings;
  for (const CsvRow& row : rows) crossings.push_back(row.number("crossings"));
  EXPECT_THAT(crossings, testing::ElementsAre(10, 9, 0, 0));
}

TEST_F(TypedStudy, OperatorsBindAsInMathematics) {
  const CsvRow row = run("x: -x^2, y: 2^3^2, z: 1/2*z", "[1, 0, 1]", "orbit", "t_end: 1")[0];
  EXPECT_NEAR(row.number("x_end"), 0.5, 1e-9);
  EXPECT_NEAR(row.number("y_end"), 512, 1e-9);
  EXPECT_NEAR(row.number("z_end"), std::exp(0.5), 1e-9);
}

TEST_F(TypedStudy, ConstantAndDuplicatedColumnsTrain) {
  for (const auto& [kind, settings] :
       {std::pair{"ffnn", "hidden: [6], epochs: 20"}, {"legendre", "degree: 3"}}) {
    const CsvRow row = run("x: y, y: -x, copy: y, level: 0", "[1, 0, 1, 3]", kind,
                           fmt::format("samples: 1000, {}", settings))[0];
    EXPECT_EQ(row.text("status"), "ok");
    EXPECT_NE(row.text("stop_reason"), "");
    EXPECT_LT(row.number("test_mse"), row.number("persistence_mse") / 100);
    const auto weights = array_of(row, "weights");
    ASSERT_FALSE(weights.empty());
    for (const CsvRow& weight : weights) {
      for (const auto& cell : weight.cells) EXPECT_TRUE(std::isfinite(weight.number(cell.first)));
    }
  }
}

TEST_F(TypedStudy, AnEscapedOrbitIsNotFitted) {
  const CsvRow row = run("x: x^2", "[1]", "ffnn", "t_end: 2")[0];
  EXPECT_EQ(row.text("status"), "escaped");
  EXPECT_EQ(row.text("test_mse"), "");
}

TEST_F(TypedStudy, ALegendreNetworkNeedsWindowsForChaos) {
  const auto rows = run("x: 10*(y - x), y: x*(28 - z) - y, z: x*y - 8/3*z", "[1, 1, 1]", "lenn",
                        "t_end: 10, optimisers: [lm], windows: [1, auto]");
  EXPECT_EQ(rows[0].text("status"), "not_converged");
  EXPECT_GT(rows[0].number("max_error"), 1);
  EXPECT_EQ(rows[1].text("status"), "ok");
}

TEST_F(TypedStudy, OneMeasuredColumnIsEnoughAndTheArchiveOutlivesItsFile) {
  const auto table = folder.write("rossler-x.csv", read_file(source_file("configs/rossler-x.csv")));
  const auto rows = folder.run_study(
      "data: {file: rossler-x.csv, time: t, columns: [x]}\n"
      "jobs: [{kind: legendre, embedding: [1, 4], delay: 2}]\n",
      "legendre");
  EXPECT_LT(rows[1].number("test_mse"), rows[0].number("test_mse") / 100);
  std::filesystem::remove(table);
  EXPECT_FALSE(array_of(rows[1], "prediction").empty());
}

TEST_F(TypedStudy, AnExportFeedsTheNextStudy) {
  const std::string system = "system: {name: '=1+1', parameters: {k: 1}, equations: {x: k*x^2}}\n";
  const std::string jobs = "\njobs: [{kind: orbit, t_end: 2}]\n";
  const auto first = folder.run_study(
      system + "parameters: {k: {from: 0, to: 1, count: 8}}\ninitial: [2/3]" + jobs, "orbit");
  folder.write("escaped.csv", folder.output_of("export study.h5 --where 'status == escaped'"));
  const auto second = folder.run_study(system + "points: escaped.csv" + jobs, "orbit");
  EXPECT_EQ(second, std::vector(first.begin() + 6, first.end()));
}

TEST_F(TypedStudy, BadInputWritesNothing) {
  folder.write("bad.yaml", "system:\n  equations: {x: 1 + y}\ninitial: [0]\njobs: [{kind: orbit}]\n");
  const Finished run = folder.dynasweep("run bad.yaml -o bad.h5");
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.err, testing::HasSubstr("bad.yaml:2:22: unknown name 'y'"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("bad.h5")));
}

TEST_F(TypedStudy, AFileThatIsNoArchiveStaysUntouched) {
  const std::string study = "system: lorenz\njobs: [{kind: orbit}]\n";
  const auto path = folder.write("study.yaml", study);
  EXPECT_EQ(folder.dynasweep("run study.yaml -o study.yaml").exit_code, 2);
  EXPECT_EQ(read_file(path), study);
}

}  // namespace
}  // namespace dynasweep::test
