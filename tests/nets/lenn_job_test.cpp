#include <cmath>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using testing::HasSubstr;

const std::string scenarios = R"(
system: lorenz
points:
  - {sigma: 0.1, rho: 0.2, beta: -0.3, x_0: 0.5, y_0: 0.5, z_0: 0.5}
  - {sigma: -0.4, rho: 0.2, beta: 0.3, x_0: 0.4, y_0: 0.4, z_0: 0.4}
  - {sigma: -0.4, rho: 0.2, beta: 0.3, x_0: 0.3, y_0: 0.3, z_0: 0.3}
)";
const std::string lorenz = "system: lorenz\ninitial: [1, 1, 1]\n";

std::string typed(std::string_view equations, std::string_view initial) {
  return fmt::format("system: {{name: typed, equations: {{{}}}}}\ninitial: [{}]\n", equations, initial);
}

class LennJob : public testing::Test {
 protected:
  std::vector<CsvRow> run(const std::string& subject, std::string_view settings) const {
    return folder.run_study(fmt::format("{}jobs:\n  - {{kind: lenn, {}}}\n", subject, settings), "lenn");
  }
  std::vector<CsvRow> array(const CsvRow& row, std::string_view name) const {
    return parse_csv(
        folder.output_of(fmt::format("export study.h5 --task {} --array {}", row.text("task"), name)));
  }
  Finished predict(const CsvRow& row, std::string_view options) const {
    return folder.dynasweep(fmt::format("predict study.h5 --task {} {}", row.text("task"), options));
  }

  Workspace folder;
};

TEST_F(LennJob, FireflyAndArchimedesSolveEveryRunOfThePapersScenarios) {
  const std::vector<std::vector<double>> ends{{0.4747459958094, 0.03072572409673, 0.8195011541042},
                                              {0.4824586918352, 0.09407540013126, 0.3744462586682},
                                              {0.3561553869050, 0.09284732702407, 0.2696440774949}};
  const auto rows =
      run(scenarios, "optimisers: [firefly, archimedes], evaluations: 3e5, windows: 1, repeats: 100");
  ASSERT_EQ(rows.size(), 300);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const CsvRow& row = rows[index];
    EXPECT_EQ(row.text("status"), "ok");
    EXPECT_LT(row.number("max_error"), 1e-9);
    EXPECT_EQ(row.number("evaluations_used"), 3e5);
    EXPECT_NEAR(row.number("x_end"), ends[index / 100][0], 1e-9);
    EXPECT_NEAR(row.number("y_end"), ends[index / 100][1], 1e-9);
    EXPECT_NEAR(row.number("z_end"), ends[index / 100][2], 1e-9);
  }
}

TEST_F(LennJob, FourteenNeuronsAndLmReachRounding) {
  for (const CsvRow& row :
       run(scenarios, "neurons: 14, optimisers: [[lm], [firefly, archimedes, lm]], windows: [1, auto]")) {
    EXPECT_LT(row.number("max_error"), 1e-13);
  }
}

TEST_F(LennJob, TheDefaultsSolveEverySystem) {
  for (const std::string name : {"dynamo", "dynamo-consistent", "lorenz", "rossler", "rikitake", "rucklidge",
                                 "chua", "henon-heiles", "lorenz96"}) {
    const CsvRow row = run("system: " + name + "\n", "").at(0);
    EXPECT_EQ(row.text("status"), "ok") << name;
    EXPECT_LT(row.number("max_error"), 1e-10) << name;
    EXPECT_EQ(row.number("t_stored"), row.number("t_reached")) << name;
    std::filesystem::remove(folder.path("study.h5"));
  }
}

TEST_F(LennJob, OneWindowOverAChaoticOrbitIsNotOk) {
  const CsvRow row = run(lorenz, "t_end: 10, windows: 1").at(0);
  EXPECT_EQ(row.text("status"), "not_converged");
  EXPECT_GT(row.number("max_error"), 1);
  EXPECT_GT(row.number("residual"), 0.1);
}

TEST_F(LennJob, GoodWindowsAreNotOkOnceChaosHasAmplifiedTheirErrors) {
  const CsvRow row = run(lorenz, "t_end: 60, optimisers: [lm]").at(0);
  EXPECT_EQ(row.text("status"), "not_converged");
  EXPECT_LT(row.number("residual"), 1e-11);
  EXPECT_EQ(row.number("t_reached"), 60);
  EXPECT_THAT(row.number("t_trusted"), testing::AllOf(testing::Gt(20), testing::Lt(45)));
}

TEST_F(LennJob, ALargeResidualIsNotOkEvenWithASmallError) {
  const CsvRow row = run(scenarios, "neurons: 6, windows: 1, optimisers: [lm], error_limit: 1e-5").at(0);
  EXPECT_LT(row.number("max_error"), 5e-6);
  EXPECT_EQ(row.text("status"), "not_converged");
}

TEST_F(LennJob, ThePapersRecipeStallsWithinItsBounds) {
  const CsvRow row =
      run(scenarios, "recipe: paper, optimisers: [firefly, archimedes], evaluations: 1e6").at(0);
  EXPECT_EQ(row.text("status"), "not_converged");
  EXPECT_LT(row.number("max_error"), 0.1);
  const auto weights = array(row, "weights");
  ASSERT_EQ(weights.size(), 30);
  for (const CsvRow& neuron : weights) {
    for (const char* name : {"phi", "omega", "beta"}) EXPECT_LE(std::abs(neuron.number(name)), 10);
    EXPECT_EQ(neuron.number("offset"), 0);
    EXPECT_EQ(neuron.number("scale"), 1);
  }
}

TEST_F(LennJob, ErrorsAreThoseOfAKnownSolution) {
  const CsvRow row = run(typed("x: -x", "1"), "neurons: 3, windows: 1, samples: 195").at(0);
  const auto solution = array(row, "solution");
  ASSERT_EQ(solution.size(), 201);
  double largest = 0;
  double errors = 0;
  double values = 0;
  double truths = 0;
  for (const CsvRow& sample : solution) {
    const double truth = std::exp(-sample.number("t"));
    const double error = std::abs(sample.number("x") - truth);
    EXPECT_NEAR(sample.number("x_reference"), truth, 3e-16);
    EXPECT_NEAR(sample.number("x_error"), error, 3e-16);
    largest = std::max(largest, error);
    errors += error * error / 201;
    values += std::pow(sample.number("x"), 2) / 201;
    truths += truth * truth / 201;
  }
  EXPECT_EQ(solution[60].number("t"), 0.3);
  EXPECT_NEAR(row.number("max_error") / largest, 1, 1e-3);
  EXPECT_NEAR(row.number("x_mse") / errors, 1, 1e-9);
  EXPECT_NEAR(row.number("x_tic") * (std::sqrt(values) + std::sqrt(truths)) / std::sqrt(errors), 1, 1e-9);
  const CsvRow last = array(row, "history").back();
  EXPECT_EQ(last.number("fitness"), row.number("fitness"));
  EXPECT_EQ(last.number("evaluations"), row.number("evaluations_used"));
}

struct KnownEnd {
  const char* equations;
  const char* initial;
  const char* settings;
  double x_end;
};

TEST_F(LennJob, SolvesForcedRestingTinyAndHugeOrbits) {
  for (const KnownEnd& known :
       {KnownEnd{"x: cos(5*t)", "0", "t_end: 20", std::sin(100) / 5},
        KnownEnd{"x: sin(t)", "0", "t_end: 3", 1 - std::cos(3)},
        KnownEnd{"x: sqrt(t)", "0", "t_end: 4", 16.0 / 3}, KnownEnd{"x: x*(1 - x)", "1", "t_end: 5", 1},
        KnownEnd{"x: -x", "0", "t_end: 5", 0},
        KnownEnd{"x: y, y: -x", "1e-12, 0", "t_end: 10", 1e-12 * std::cos(10)},
        KnownEnd{"x: y/1e5, y: -1e5*x", "1, 0", "t_end: 10", std::cos(10)},
        KnownEnd{"x: 1e6*y, y: -1e6*x", "1, 0", "t_end: 1e-5", std::cos(10)}}) {
    const CsvRow row = run(typed(known.equations, known.initial), known.settings).back();
    EXPECT_EQ(row.text("status"), "ok") << known.equations;
    EXPECT_NEAR(row.number("x_end"), known.x_end, 1e-10 * std::abs(known.x_end)) << known.equations;
    std::filesystem::remove(folder.path("study.h5"));
  }
}

TEST_F(LennJob, AFailedReferenceOrTooManyWindowsIsARowWithThatReason) {
  const auto expect_end = [&](const std::string& subject, const char* settings, const char* status,
                              double time) {
    const CsvRow row = run(subject, settings).at(0);
    EXPECT_EQ(row.text("status"), status) << subject;
    EXPECT_NEAR(row.number("t_reached"), time, 0.2) << subject;
    EXPECT_TRUE(std::isnan(row.number("max_error"))) << subject;
    EXPECT_FALSE(row.number("windows_used") > 200) << subject;
    std::filesystem::remove(folder.path("study.h5"));
  };
  expect_end(typed("x: x^2", "1"), "t_end: 2", "escaped", 1);
  expect_end(typed("x: -1, y: sqrt(x)", "1, 0"), "t_end: 2", "non_finite", 1);
  expect_end(typed("x: 1e6*y, y: -1e6*x", "1, 0"), "max_steps: 1000", "step_limit", 0);
  expect_end(lorenz, "optimisers: [pso], evaluations: 1000", "step_limit", 0);
  expect_end(lorenz, "t_end: 20, max_windows: 3", "step_limit", 0.1);
}

TEST_F(LennJob, SolvesHardEquationsWithTheDefaults) {
  // The ends are from independent integrations, to eight digits.
  for (const KnownEnd& known :
       {KnownEnd{"x: x*(1 - x/6) - x*y/(1 + x), y: 0.8*x*y/(1 + x) - 0.1*y", "2, 1", "t_end: 1000",
                 5.6086817e-06},
        KnownEnd{"x: v, v: 4*x*exp(-x^2)", "-50, 1", "t_end: 100", -51.3048305},
        KnownEnd{"x: 0.1*(V + 40)/(1 - exp(-(V + 40)/10))*(1 - x) - 4*exp(-(V + 65)/18)*x, V: 0", "0.05, -40",
                 "t_end: 100", 0.50064863},
        KnownEnd{"x: v, v: 1000*(1 - x^2)*v - x", "2, 0", "t_end: 2000", 1.70616773}}) {
    const CsvRow row = run(typed(known.equations, known.initial), known.settings).back();
    EXPECT_EQ(row.text("status"), "ok") << known.equations;
    EXPECT_NEAR(row.number("x_end") / known.x_end, 1, 2e-8) << known.equations;
    std::filesystem::remove(folder.path("study.h5"));
  }
}

TEST_F(LennJob, ARowThatIsNotOkSaysWhenAndWhy) {
  const auto message = [&](const std::string& subject, const char* settings) {
    std::filesystem::remove(folder.path("study.h5"));
    return run(subject, settings).at(0).text("message");
  };
  EXPECT_EQ(message(typed("x: x^2", "1"), "t_end: 2"), "at t = 1, x blows up");
  EXPECT_THAT(message(lorenz, "t_end: 20, max_windows: 3"), HasSubstr("3 windows are used"));
  EXPECT_THAT(message(lorenz, "t_end: 10, windows: 1"), HasSubstr("the networks miss the equations"));
  EXPECT_THAT(message(lorenz, "t_end: 60, optimisers: [lm]"), testing::StartsWith("after t = "));
}

TEST_F(LennJob, StartsAtTStart) {
  const CsvRow row = run(typed("x: cos(t)", "0"), "t_start: -3, t_end: 2").at(0);
  EXPECT_EQ(row.text("status"), "ok");
  const auto samples = parse_csv(predict(row, "--steps 5").out);
  ASSERT_EQ(samples.size(), 6);
  EXPECT_EQ(samples[0].number("t"), -3);
  for (const CsvRow& sample : samples)
    EXPECT_NEAR(sample.number("x"), std::sin(sample.number("t")) + std::sin(3), 1e-11);
  EXPECT_THAT(predict(row, "--times=-3.5").err, HasSubstr("covers t = -3 to 2"));
  const auto tenths = parse_csv(folder.output_of("table study.h5 --view solution --format csv"));
  ASSERT_EQ(tenths.size(), 11);
  EXPECT_EQ(tenths[1].number("t"), -2.5);

  folder.write("back.yaml", lorenz + "jobs: [{kind: lenn, t_start: 2, t_end: 1}]");
  EXPECT_THAT(folder.dynasweep("check back.yaml").err, HasSubstr("t_end must be after t_start"));
}

TEST_F(LennJob, PredictEvaluatesTheStoredNetworks) {
  const CsvRow row = run(typed("x: y, y: -x", "0, 1"), "t_end: 10").at(0);
  const auto chosen = parse_csv(predict(row, "--times 7.25,0.5,10").out);
  ASSERT_EQ(chosen.size(), 3);
  for (const CsvRow& sample : chosen) EXPECT_NEAR(sample.number("x"), std::sin(sample.number("t")), 1e-11);
  const auto even = parse_csv(predict(row, "--steps 4").out);
  ASSERT_EQ(even.size(), 5);
  EXPECT_EQ(even[1].number("t"), 2.5);
  EXPECT_EQ(even[4].number("y"), row.number("y_end"));
  for (const char* refused : {"--times 10.5", "--times=-1", "--from 1,1 --steps 2"}) {
    EXPECT_EQ(predict(row, refused).exit_code, 2) << refused;
  }
}

TEST_F(LennJob, WeightsThatDoNotFitTheirArrayAreReported) {
  const CsvRow row = run(lorenz, "stored_windows: 2").at(0);
  EXPECT_EQ(row.text("status"), "ok");
  EXPECT_EQ(array(row, "weights").back().number("t_stop"), row.number("t_stored"));
  EXPECT_LT(row.number("t_stored"), 0.5);
  EXPECT_THAT(predict(row, "--times 0.9").err, HasSubstr("stored_windows"));
}

}  // namespace
}  // namespace dynasweep::test
