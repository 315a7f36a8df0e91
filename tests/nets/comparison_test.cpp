// What the comparison of predictors says about systems and series whose truth is known.

#include <cmath>
#include <regex>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "dynasweep/core/random.hpp"
#include "dynasweep/core/value.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using Rows = std::vector<CsvRow>;

class Comparisons : public Workspace, public testing::Test {
 protected:
  Rows table(const std::string& options = "") const {
    return parse_csv(output_of("table study.h5 --format csv " + options));
  }
  Rows array(const CsvRow& task, const std::string& name) const {
    return parse_csv(output_of(fmt::format("export study.h5 --task {} --array {}", task.text("task"), name)));
  }

  /// The text table on one line, since its notes wrap anywhere.
  std::string notes() const { return std::regex_replace(output_of("table study.h5"), std::regex("\n"), " "); }

  /// Learns 2,000 samples of one variable, each made from the one before.
  template <class Next>
  void learn(Next next) const {
    std::string text = "x\n";
    double value = 0.123;
    for (int row = 0; row < 2000; ++row) text += fmt::format("{}\n", value = next(value));
    write("series.csv", text);
    run_study("{data: series.csv, jobs: [{kind: legendre, degree: 2}]}", "legendre");
  }

  /// Writes an orbit of the system, with noise, as measurements.
  void measure(const std::string& system, double noise) const {
    const Workspace other;
    const CsvRow row =
        other
            .run_study(fmt::format(
                           "{{system: {}, jobs: [{{kind: legendre, degree: 1, noise: {}, keep: [series]}}]}}",
                           system, noise),
                       "legendre")
            .at(0);
    write("series.csv", other.output_of("export study.h5 --array series --task " + row.text("task")));
  }
};

TEST_F(Comparisons, ForecastsGoOnPastTheSeriesAndModelsHaveTheTrueExponent) {
  for (const auto& [system, exponent] : {std::pair("rossler", 0.0714), std::pair("lorenz", 0.9056)}) {
    run_study(fmt::format("{{system: {}, jobs: [{{kind: ffnn}}, {{kind: legendre}}]}}", system), "ffnn");
    const Rows rows = table();
    EXPECT_NE(rows.at(0).number("forecast_time"), rows.at(1).number("forecast_time"));
    for (const CsvRow& row : rows) {
      EXPECT_EQ(row.number("forecast_at_least"), 0);
      EXPECT_NEAR(row.number("forecast_lyapunov") / row.number("forecast_time") / exponent, 1, 0.1);
      EXPECT_NEAR(row.number("model_lyapunov") / exponent, 1, 0.1);
      EXPECT_EQ(row.text("long_run"), "chaotic");
      EXPECT_LT(row.number("climate_error"), 0.25);
    }
  }
}

TEST_F(Comparisons, AForecastThatOutlastsTheDataIsALowerBound) {
  measure("rossler", 0);
  const CsvRow row =
      run_study("{data: series.csv, jobs: [{kind: legendre, split: [0.9, 0.05, 0.05]}]}", "legendre").at(0);
  EXPECT_EQ(row.number("forecast_at_least"), 1);
  EXPECT_EQ(row.text("forecast_lyapunov"), "");
  EXPECT_NEAR(row.number("model_lyapunov") / 0.0714, 1, 0.1);
  EXPECT_THAT(output_of("table study.h5"), HasSubstr("at least 38."));
}

TEST_F(Comparisons, TheTimeStepDoesNotDependOnTheTimeSpan) {
  const std::string slow =
      "{equations: {x: (-y - z)/1000, y: (x + 0.2*y)/1000, z: (0.2 + z*(x - 5.7))/1000}}, initial: [1, 1, 0]";
  for (const auto& [system, unit] : {std::pair(std::string("rossler"), 1.0), std::pair(slow, 1000.0)}) {
    const Rows rows = run_study(fmt::format("{{system: {}, jobs: [{{kind: legendre, t_end: [{}, {}, {}]}}]}}",
                                            system, 1e3 * unit, 4e3 * unit, 1e4 * unit),
                                "legendre");
    for (const CsvRow& row : rows) {
      EXPECT_NEAR(row.number("time_step") / rows[0].number("time_step"), 1, 1e-4);
      EXPECT_NEAR(row.number("time_step") / unit, 0.06, 0.04);
      EXPECT_GT(row.number("forecast_time") / unit, 80);
    }
  }
}

TEST_F(Comparisons, AnOrbitOfFewTurnsStillGetsLongFreeRuns) {
  // Thomas's flow turns about five times in the default t_end. Its exponent is 0.037.
  const std::string study =
      "{{system: {{equations: {{x: sin(y) - 0.18*x, y: sin(z) - 0.18*y, z: sin(x) - 0.18*z}}}}, "
      "initial: [1, 0, 0.1], jobs: [{{kind: legendre, {}}}]}}";
  const CsvRow row = run_study(fmt::format(fmt::runtime(study), "degree: 5"), "legendre").at(0);
  EXPECT_EQ(row.number("samples_used"), 1001);
  EXPECT_NEAR(row.number("true_lyapunov") / 0.037, 1, 0.15);
  EXPECT_NE(row.text("long_run"), "regular");
  EXPECT_THAT(notes(), Not(HasSubstr("raise free_run")));

  run_study(fmt::format(fmt::runtime(study), "t_end: 3000, free_run: 400"), "legendre");
  EXPECT_THAT(notes(), HasSubstr("raise free_run"));
}

TEST_F(Comparisons, TheTableSaysWhenTheBestHasLearnedNothingOrMustExtrapolate) {
  const auto no_gain = HasSubstr("does not beat both baselines");
  const auto extrapolation = HasSubstr("measure extrapolation");
  Random random({});
  learn([&](double) { return random.normal(); });
  EXPECT_THAT(notes(), testing::AllOf(no_gain, Not(extrapolation)));
  learn([&](double x) { return x + 0.2 + random.normal(); });
  EXPECT_THAT(notes(), extrapolation);
  learn([](double x) { return 3.9 * x * (1 - x); });
  EXPECT_THAT(notes(), Not(testing::AnyOf(no_gain, extrapolation)));
}

TEST_F(Comparisons, ThePortraitOfAMapIsDotsAndThatOfAFlowIsLines) {
  const auto script = [&] {
    output_of("plot study.h5 predicted-portrait -o figure.svg --keep sources");
    return read_file(path("sources/figure.gp"));
  };
  learn([](double x) { return 3.9 * x * (1 - x); });
  EXPECT_THAT(script(), Not(HasSubstr("using 1:2 with lines")));
  measure("rossler", 0);
  run_study("{data: series.csv, jobs: [{kind: legendre}]}", "legendre");
  EXPECT_THAT(script(), HasSubstr("using 1:2 with lines"));
}

TEST_F(Comparisons, WhiteNoiseHasNoLosers) {
  constexpr int series = 60;
  Random random({});
  std::string files;
  for (int index = 0; index < series; ++index) {
    std::string text = "x\n";
    for (int row = 0; row < 2000; ++row) text += fmt::format("{}\n", random.normal());
    files += write(fmt::format("noise{}.csv", index), text).filename().string() + ",";
  }
  run_study(fmt::format("{{data: {{file: [{}]}}, jobs: [{{kind: legendre, degree: [1, 3], embedding: [1, "
                        "3]}}, {{kind: ffnn, hidden: [4], repeats: 3}}]}}",
                        files),
            "ffnn");
  std::map<std::string, int> losers;
  for (const CsvRow& row : table()) {
    if (row.text("rank") == "worse") ++losers[row.text("data_file")];
    if (row.text("rank") != "best") {
      EXPECT_GT(row.number("p_value"), 1e-4);
    }
    EXPECT_EQ(row.text("long_run"), "collapses");
  }
  // At a rate of 5%, more than this happens once in a hundred draws.
  EXPECT_LE(losers.size(), 7);
}

TEST_F(Comparisons, AModelThatTurnsChaosIntoACycleIsMarked) {
  measure("rossler", 0.05);
  const CsvRow row = run_study("{data: series.csv, jobs: [{kind: legendre}]}", "legendre").at(0);
  EXPECT_LT(row.number("model_lyapunov"), 0.01);
  EXPECT_EQ(row.text("long_run"), "collapses");
  EXPECT_THAT(output_of("table study.h5"), HasSubstr("collapses"));
}

TEST_F(Comparisons, ATrueCycleOrDecayIsNoCollapse) {
  const Rows rows = run_study(R"(
system: {parameters: {a: 1}, equations: {x: a*x - y - x*(x^2 + y^2), y: x + a*y - y*(x^2 + y^2)}}
parameters: {a: [-0.02, 1]}
initial: [0.1, 0]
jobs: [{kind: legendre, degree: 3, t_end: 100}])",
                              "legendre");
  for (const CsvRow& row : rows) {
    EXPECT_EQ(row.text("long_run"), "regular");
    EXPECT_EQ(row.text("forecast_lyapunov"), "");
  }
  EXPECT_NEAR(rows.at(0).number("model_lyapunov"), -0.02, 1e-3);
}

TEST_F(Comparisons, AnOrbitAtRestGivesNoFalseExponent) {
  const Rows rows = run_study(
      "{system: {equations: {x: 1 - x}}, initial: [[0], [1]], jobs: [{kind: legendre, degree: 1, ridge: 0}]}",
      "legendre");
  EXPECT_NEAR(rows.at(0).number("model_lyapunov"), -1, 1e-3);
  EXPECT_EQ(rows.at(1).text("model_lyapunov"), "");
  for (const CsvRow& row : rows) EXPECT_EQ(row.number("stable_share"), 1);
}

TEST_F(Comparisons, WithOneVariableTheBestIsStableAndPredictWarnsOfTheOthers) {
  const Rows expansions = run_study(R"(
system: lorenz
jobs:
  - {kind: legendre, observe: x, embedding: [1, 5], delay: [1, 8], keep: [weights, scalers, series, block_errors]}
  - {kind: ffnn, observe: x, hidden: [[8], [12], [16]], embedding: 3, delay: [6, 8]})",
                                    "legendre");
  std::map<double, double> linear_errors;
  for (const CsvRow& row : table()) {
    if (row.text("rank") == "best") {
      EXPECT_GE(row.number("stable_share"), 0.9);
    }
    EXPECT_EQ(row.text("persistence_mse"), expansions[0].text("persistence_mse"));
    linear_errors[row.number("embedding")] = row.number("linear_mse");
  }
  EXPECT_GT(linear_errors.at(1), 2 * linear_errors.at(5));
  EXPECT_THAT(output_of("table study.h5"), HasSubstr("95% CI  linear_mse"));

  const auto predict = [&](const CsvRow& task, const std::string& from) {
    return dynasweep(
        fmt::format("predict study.h5 --task {} --from {} --steps 100", task.text("task"), from));
  };
  EXPECT_THAT(predict(expansions.at(2), "1,9,-9,9,1").err, HasSubstr("leaves the data's range"));
  const Finished calm = predict(expansions.at(0), "1");
  EXPECT_THAT(calm.out, testing::StartsWith("t,x\n0,1\n"));
  EXPECT_EQ(calm.err, "");
}

TEST_F(Comparisons, AllModelsAtAPointSeeOneDrawOfTheNoise) {
  const Rows rows = run_study(R"(
system: lorenz
jobs:
  - {kind: legendre, degree: 2, t_end: 60, transient: 10, noise: [0, 0.01, 0.1], split: [2000, 500, 600], keep: [series, prediction]}
  - {kind: ffnn, hidden: [3], epochs: 1, t_end: 60, transient: 10, noise: 0.1, split: [2000, 500, 600]})",
                              "legendre");
  EXPECT_EQ(parse_csv(output_of("export study.h5 --job ffnn")).at(0).text("orbit_hash"),
            rows.at(2).text("orbit_hash"));
  const Rows clean = array(rows[0], "series"), slight = array(rows[1], "series"),
             strong = array(rows[2], "series");
  EXPECT_EQ(clean.front().number("t"), 10);
  double noise = 0, signal = 0;
  for (std::size_t sample = 0; sample < clean.size(); ++sample) {
    const double added = strong[sample].number("z") - clean[sample].number("z");
    ASSERT_NEAR(10 * (slight[sample].number("z") - clean[sample].number("z")), added, 1e-9);
    noise += added * added;
    signal += std::pow(clean[sample].number("z") - 23.5, 2);
  }
  EXPECT_NEAR(std::sqrt(noise / signal), 0.1, 0.006);
  EXPECT_GT(rows[0].number("forecast_time"), rows[2].number("forecast_time"));

  // Every sample of the test part is drawn.
  const Rows drawn = array(rows[0], "prediction");
  ASSERT_EQ(drawn.size(), 599);
  for (std::size_t index = 0; index < drawn.size(); ++index)
    ASSERT_EQ(drawn[index].text("x"), clean[2501 + index].text("x"));
}

TEST_F(Comparisons, NoExampleOrForecastCrossesAGap) {
  // Two past values give the next exactly, but not across a gap.
  std::string text = "t,x\n";
  for (int t = 0; t < 3000; ++t) {
    if (t % 211 < 205)
      text += fmt::format("{},{}\n", t, t % 397 == 100 ? "" : fmt::format("{}", std::sin(0.3 * t)));
  }
  write("series.csv", text);
  const Rows rows =
      run_study("{data: series.csv, jobs: [{kind: legendre, degree: 1, embedding: [2, 6]}]}", "legendre");
  for (const CsvRow& row : rows) {
    for (const char* error : {"train_mse", "val_mse", "test_mse"}) EXPECT_LT(row.number(error), 1e-20);
    EXPECT_EQ(row.number("forecast_unfailed"), 1);
    EXPECT_EQ(row.number("time_step"), 1);
    EXPECT_EQ(row.text("long_run"), "regular");
    EXPECT_EQ(row.text("orbit_hash"), rows[0].text("orbit_hash"));
  }
  for (const CsvRow& step : array(rows[0], "prediction")) {
    if (step.text("x").empty()) continue;
    EXPECT_NEAR(step.number("x_forecast"), step.number("x"), 1e-8);
  }
  EXPECT_THAT(dynasweep("plot study.h5 prediction -o figure.svg").err, HasSubstr("A break is a gap"));
}

}  // namespace
}  // namespace dynasweep::test
