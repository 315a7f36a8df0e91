#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "dynasweep/core/random.hpp"
#include "dynasweep/core/value.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using testing::HasSubstr;
using Rows = std::vector<CsvRow>;

double median(const Rows& rows, const std::string& column, const std::string& architecture) {
  Numbers values;
  for (const CsvRow& row : rows) {
    if (row.text("architecture") == architecture) values.push_back(row.number(column));
  }
  std::sort(values.begin(), values.end());
  return values.at(values.size() / 2);
}

class Predictors : public Workspace, public testing::Test {
 protected:
  Rows exported(const std::string& job) const { return parse_csv(output_of("export study.h5 --job " + job)); }
  Rows array(const CsvRow& task, const std::string& name) const {
    return parse_csv(output_of(fmt::format("export study.h5 --task {} --array {}", task.text("task"), name)));
  }
  Finished predict(const CsvRow& task, const std::string& options) const {
    return dynasweep(fmt::format("predict study.h5 --task {} {}", task.text("task"), options));
  }

  void write_series(const std::string& header, int rows,
                    const std::function<Numbers(double t)>& state) const {
    std::string text = "t," + header + "\n";
    for (int row = 0; row < rows; ++row)
      text += fmt::format("{},{}\n", 0.5 * row, fmt::join(state(0.5 * row), ","));
    write("series.csv", text);
  }

  void expect_refusal(const std::string& study, const std::string& cause) const {
    write("bad.yaml", study);
    const Finished run = dynasweep("run bad.yaml -o bad.h5");
    EXPECT_EQ(run.exit_code, 2) << study;
    EXPECT_THAT(run.err, HasSubstr("bad.yaml:"));
    EXPECT_THAT(run.err, HasSubstr(cause));
  }

  /// `predict`, from the stored model and the start of the test part, must retrace the stored forecast.
  void expect_same_forecast(const CsvRow& task, const Words& variables, std::size_t states) const {
    const Rows series = array(task, "series");
    const Rows stored = array(task, "prediction");
    std::size_t first = 0;
    while (series.at(first + states).number("t") < stored.front().number("t")) ++first;
    Words from;
    for (std::size_t sample = first; sample < first + states; ++sample) {
      for (const std::string& variable : variables) from.push_back(series[sample].text(variable));
    }
    const Finished run = predict(task, fmt::format("--from={} --steps 20 --times {}", fmt::join(from, ","),
                                                   series[first + states - 1].text("t")));
    ASSERT_EQ(run.exit_code, 0) << run.err;
    const Rows forecast = parse_csv(run.out);
    ASSERT_EQ(forecast.size(), 21);
    EXPECT_NEAR(forecast[20].number("t"), stored[19].number("t"), 1e-9);
    for (const std::string& variable : variables) {
      EXPECT_NEAR(forecast[20].number(variable), stored[19].number(variable + "_forecast"), 1e-8);
    }
  }
};

TEST_F(Predictors, TheDefaultsLearnTheDynamoFarBetterThanTheBaselines) {
  // A regular orbit, so that every build sees the same one.
  const Rows rows = run_study(R"(
system: dynamo
parameters: {R: 2}
initial: [0.8, 0.8, 0.01, 0.01]
jobs: [{kind: ffnn, hidden: [[16], [20], [24, 12], [32, 16]], repeats: 3}, {kind: legendre}])",
                              "ffnn");
  ASSERT_EQ(rows.size(), 12);
  for (const char* architecture : {"[16 4]", "[20 4]", "[24 12 4]"})
    EXPECT_LT(median(rows, "test_mse", architecture), 1e-8);
  EXPECT_LT(median(rows, "test_mse", "[32 16 4]"), 1e-10);
  EXPECT_EQ(median(rows, "weights", "[16 4]"), 148);
  EXPECT_EQ(median(rows, "weights", "[32 16 4]"), 756);
  const CsvRow expansion = exported("legendre").at(0);
  EXPECT_LT(expansion.number("test_mse"), expansion.number("linear_mse") / 10);
  std::set<double> errors;
  for (const CsvRow& row : rows) {
    EXPECT_EQ(row.text("orbit_hash"), expansion.text("orbit_hash"));
    EXPECT_NEAR(row.number("linear_mse") / expansion.number("linear_mse"), 1, 1e-9);
    EXPECT_LT(row.number("linear_mse"), row.number("persistence_mse"));
    EXPECT_GT(row.number("forecast_time"), 100);
    const double sum = row.number("x_mse") + row.number("p_mse") + row.number("X_mse") + row.number("P_mse");
    EXPECT_DOUBLE_EQ(row.number("test_mse"), sum / 4);
    EXPECT_DOUBLE_EQ(row.number("X_rmse"), std::sqrt(row.number("X_mse")));
    errors.insert(row.number("test_mse"));
  }
  EXPECT_EQ(errors.size(), rows.size());
}

TEST_F(Predictors, ThePaperRecipeReachesThePapersErrorAndKeepsItsBestEpoch) {
  const CsvRow row =
      run_study("{system: dynamo, jobs: [{kind: ffnn, recipe: paper, hidden: [16]}]}", "ffnn").at(0);
  EXPECT_NEAR(row.number("samples_used"), 17'273, 1000);
  EXPECT_LT(std::abs(std::log(row.number("train_mse") / 8.2e-7)), std::log(5));
  EXPECT_EQ(row.text("stop_reason"), "epochs");
  const Rows history = array(row, "history");
  ASSERT_EQ(history.size(), 501);
  const CsvRow& best = history.at(static_cast<std::size_t>(row.number("best_epoch")));
  for (const CsvRow& epoch : history) EXPECT_GE(epoch.number("val_mse"), best.number("val_mse"));
  for (const char* error : {"train_mse", "val_mse", "test_mse"})
    EXPECT_NEAR(best.number(error) / row.number(error), 1, 1e-9);
}

TEST_F(Predictors, EveryActivationAndSolverLearns) {
  const Rows rows = run_study(R"(
system: lorenz
jobs:
  - {kind: ffnn, hidden: [12, 8], t_end: 40, samples: 4000, epochs: 40, activation: [tanh, logistic, relu], solver: [cholesky, cg]})",
                              "ffnn");
  ASSERT_EQ(rows.size(), 6);
  for (const CsvRow& row : rows) {
    const double gain = row.text("activation") == "relu" ? 10 : 1000;
    EXPECT_LT(row.number("test_mse"), row.number("linear_mse") / gain)
        << row.text("activation") << row.text("solver");
  }
}

TEST_F(Predictors, TheDefaultNetworkIsWideEnoughForFortyVariables) {
  const CsvRow row = run_study("{system: lorenz96, jobs: [{kind: ffnn, epochs: 25}]}", "ffnn").at(0);
  EXPECT_EQ(row.text("architecture"), "[128 40]");
  EXPECT_LT(row.number("test_mse"), row.number("linear_mse") / 10);
}

TEST_F(Predictors, PatienceEndsAFitToNoise) {
  Random random({});
  write_series("x", 500, [&](double) { return Numbers{random.normal()}; });
  const Rows rows = run_study(
      "{data: {file: series.csv, time: t}, jobs: [{kind: ffnn, hidden: [8], epochs: 60, patience: [5, 0]}]}",
      "ffnn");
  EXPECT_EQ(rows.at(0).text("stop_reason"), "patience");
  EXPECT_LT(rows.at(0).number("epochs_run"), 15);
  EXPECT_EQ(rows.at(1).number("epochs_run"), 60);
  EXPECT_NEAR(rows.at(0).number("test_mse"), 1, 0.5);
}

TEST_F(Predictors, PredictRetracesTheStoredForecast) {
  const CsvRow network = run_study(R"(
system: lorenz
jobs:
  - {kind: ffnn, hidden: [7, 5], t_end: 20, samples: 2000, epochs: 10, target: next, activation: logistic, keep: &all [weights, scalers, series, prediction]}
  - {kind: legendre, degree: 3, t_end: 20, samples: 2000, keep: *all}
  - {kind: legendre, name: bare, degree: 1, keep: []})",
                                   "ffnn")
                             .at(0);
  expect_same_forecast(network, {"x", "y", "z"}, 1);
  expect_same_forecast(parse_csv(output_of("export study.h5 --job legendre --where 'degree == 3'")).at(0),
                       {"x", "y", "z"}, 1);

  const auto expect_bad = [&](const CsvRow& task, const std::string& options, const std::string& cause) {
    const Finished run = predict(task, options);
    EXPECT_EQ(run.exit_code, 2) << options;
    EXPECT_THAT(run.err, HasSubstr(cause));
  };
  expect_bad(network, "--from 1,2 --steps 3", "needs 3: x, y, z");
  expect_bad(network, "--from 1,2,nan --steps 3", "'nan'");
  expect_bad(network, "--from 1,2,3", "--steps");
  expect_bad(network, "--from 1,2,3 --steps 1000000000000", "limit");
  expect_bad(exported("bare").at(0), "--from 1,2,3 --steps 3", "'keep'");
}

TEST_F(Predictors, TheNumpyExampleAgreesWithPredict) {
  if (shell("/usr/bin/python3 -c 'import numpy'").exit_code != 0) GTEST_SKIP() << "needs NumPy";
  const CsvRow row =
      run_study("{system: lorenz, jobs: [{kind: ffnn, hidden: [7, 5], epochs: 10}]}", "ffnn").at(0);
  for (const std::string name : {"weights", "scalers"}) {
    write(name, output_of(fmt::format("export study.h5 --task {} --array {}", row.text("task"), name)));
  }
  const Finished numpy =
      shell(fmt::format("/usr/bin/python3 {} weights scalers 1,-2,20 30",
                        shell_word(source_file("examples/forecast_with_numpy.py").string())));
  ASSERT_EQ(numpy.exit_code, 0) << numpy.err;
  const CsvRow theirs = parse_csv("x,y,z\n" + numpy.out).at(30);
  const CsvRow ours = parse_csv(predict(row, "--from 1,-2,20 --steps 30").out).at(30);
  for (const char* variable : {"x", "y", "z"})
    EXPECT_NEAR(ours.number(variable), theirs.number(variable), 1e-10);
}

TEST_F(Predictors, OneColumnIsEnoughWithAnEmbedding) {
  write_series("x", 2000, [](double t) { return Numbers{std::exp(std::sin(0.4 * t))}; });
  const Rows rows = run_study(R"(
data: {file: series.csv, time: t}
jobs: [{kind: ffnn, hidden: [10], embedding: [1, 3], delay: 2, keep: [weights, scalers, series, prediction]}])",
                              "ffnn");
  EXPECT_GT(rows.at(0).number("test_mse"), rows.at(0).number("persistence_mse") / 2);
  EXPECT_LT(rows.at(1).number("test_mse"), rows.at(1).number("linear_mse") * 1e-4);
  EXPECT_EQ(rows.at(1).number("weights"), 51);
  std::filesystem::remove(path("series.csv"));
  expect_same_forecast(rows.at(1), {"x"}, 5);
}

TEST_F(Predictors, AForcedSystemNeedsItsPhaseAndThenLearns) {
  const std::string system = R"yaml(
system: {name: driven, parameters: {w: 1}, equations: {x: "-x - x^3 + 2*sin(w*t)"}}
parameters: {w: [1.3, 2]}
initial: [0]
)yaml";
  expect_refusal(system + "jobs: [{kind: ffnn}]", "'period' or its angular 'frequency'");
  const Rows rows = run_study(system + R"(jobs:
  - {kind: ffnn, hidden: [8], samples: 2000, frequency: w, keep: [weights, scalers, series, prediction]}
  - {kind: legendre, samples: 2000, period: 3.141592653589793})",
                              "ffnn");
  for (const CsvRow& row : rows) {
    EXPECT_LT(row.number("test_mse"), row.number("persistence_mse") * 1e-4);
    EXPECT_EQ(row.number("forecast_unfailed"), 1);
    expect_same_forecast(row, {"x"}, 1);
  }
  const Rows expansions = exported("legendre");
  EXPECT_LT(expansions.at(1).number("test_mse"), expansions.at(0).number("test_mse") * 1e-4);
}

TEST_F(Predictors, ConstantAndDuplicatedColumnsGiveFiniteWeights) {
  write_series("x,y,twin,still", 1000, [](double t) {
    return Numbers{std::sin(t), std::cos(t), std::sin(t), 0.1};
  });
  Rows rows = run_study(R"(
data: {file: series.csv, time: t}
jobs: [{kind: ffnn, hidden: [6], recipe: [tuned, paper], epochs: 50}, {kind: legendre, ridge: [auto, 0]}])",
                        "ffnn");
  for (const CsvRow& row : exported("legendre")) rows.push_back(row);
  ASSERT_EQ(rows.size(), 4);
  for (const CsvRow& row : rows) {
    EXPECT_EQ(row.text("status"), "ok");
    EXPECT_NE(row.text("stop_reason"), "");
    EXPECT_LT(row.number("test_mse"), 1e-5);
    EXPECT_LT(row.number("linear_mse"), 1e-20);
    EXPECT_EQ(row.number("still_mse"), 0);
    EXPECT_EQ(row.text("still_nmse"), "");
    for (const CsvRow& weights : array(row, "weights")) {
      for (const auto& cell : weights.cells) EXPECT_TRUE(std::isfinite(weights.number(cell.first)));
    }
  }
}

TEST_F(Predictors, AnEscapingOrbitIsNeverFitted) {
  // At t = 500 it is drifting away, but still far inside the escape radius.
  const Rows rows = run_study(R"(
system: dynamo
parameters: {R: 2}
initial: [1.25, 1.25, 0.01, 0.01]
jobs: [{kind: ffnn, hidden: [4], recipe: [tuned, paper], t_end: [500, 3000]}])",
                              "ffnn");
  ASSERT_EQ(rows.size(), 4);
  for (const CsvRow& row : rows) {
    EXPECT_EQ(row.text("status"), "escaped");
    EXPECT_THAT(row.text("message"), HasSubstr("is beyond the escape radius"));
    EXPECT_EQ(row.text("test_mse"), "");
    EXPECT_THAT(predict(row, "--from 1,1,0,0 --steps 1").err, HasSubstr("its status is 'escaped'"));
  }
}

TEST_F(Predictors, TheOrbitAndTheForecastStartAtTStart) {
  // From this start the orbit is (cos t + sin t) / 2.
  const auto exact = [](double t) { return (std::cos(t) + std::sin(t)) / 2; };
  const CsvRow row = run_study(fmt::format(R"(
system: {{name: forced, equations: {{x: cos(t) - x}}}}
initial: [{}]
jobs: [{{kind: legendre, degree: 1, frequency: 1, t_start: -7, t_end: 43, samples: 501}}])",
                                           exact(-7)),
                               "legendre")
                         .at(0);
  const Rows forecast = parse_csv(predict(row, fmt::format("--from={} --steps 50", exact(-7))).out);
  ASSERT_EQ(forecast.size(), 51);
  EXPECT_NEAR(forecast.back().number("t"), -2, 1e-12);
  EXPECT_NEAR(forecast.back().number("x"), exact(-2), 1e-6);
}

TEST_F(Predictors, ThePapersSamplingGivesAboutItsNumberOfPoints) {
  const CsvRow row = run_study(R"(
system: dynamo
parameters: {R: 5}
initial: [0.9, 0.9, 0.01, 0.01]
jobs: [{kind: legendre, degree: 1, sampling: ode45}])",
                               "legendre")
                         .at(0);
  EXPECT_NEAR(row.number("samples_used"), 17'273, 700);
}

TEST_F(Predictors, RefusesWhatItCannotDo) {
  expect_refusal("{system: lorenz, jobs: [{kind: ffnn, t_start: 5, t_end: 5}]}",
                 "t_end must be after t_start");
  expect_refusal("{system: dynamo, jobs: [{kind: ffnn, hidden: [2000, 2000]}]}",
                 "4020004 weights, and the limit is 100000");
  expect_refusal("{system: dynamo, jobs: [{kind: ffnn, hidden: [200, 200], recipe: paper}]}",
                 "limit is 20000");
  expect_refusal("{system: lorenz96, jobs: [{kind: legendre, degree: 9}]}", "limit is 15000");
  expect_refusal("{system: lorenz96, jobs: [{kind: ffnn, hidden: [1], embedding: 900}]}", "limit is 10000");
  expect_refusal("{system: lorenz, jobs: [{kind: ffnn, samples: 5}]}", "too few");
  expect_refusal("{system: lorenz, jobs: [{kind: ffnn, period: 1, frequency: 2}]}", "not both");
  expect_refusal("{system: lorenz, jobs: [{kind: ffnn, split: [70, 15, 15]}]}",
                 "write percentages as shares");
  expect_refusal("{system: lorenz, jobs: [{kind: ffnn, split: [0.8, 0.2]}]}", "three shares");
  expect_refusal("{system: lorenz, jobs: [{kind: ffnn, split: [0.8, 0.2, 0.1]}]}", "more than 1");
  expect_refusal("{system: lorenz, jobs: [{kind: ffnn, split: [1e5, 50, 50]}]}", "only 17273");
  expect_refusal("{system: lorenz, jobs: [{kind: ffnn, observe: w}]}", "'w'");
  write_series("x", 100, [](double t) { return Numbers{t}; });
  expect_refusal("{data: {file: series.csv, time: t}, jobs: [{kind: legendre, embedding: 5, delay: 20}]}",
                 "too few");
  expect_refusal("{data: {file: series.csv, time: t}, jobs: [{kind: ffnn, samples: 200}]}", "only 100 rows");
}

TEST_F(Predictors, ATasksBitsDependOnNeitherItsBatchNorItsArrays) {
  const auto last_row = [](const std::string& rho, const std::string& keep) {
    CsvRow row = Workspace()
                     .run_study(fmt::format(R"(
system: lorenz
parameters: {{rho: {}}}
jobs: [{{kind: ffnn, hidden: [9, 5], epochs: 15, solver: cg, keep: {}}}])",
                                            rho, keep),
                                "ffnn")
                     .back();
    row.cells.erase("seconds");
    return row;
  };
  EXPECT_EQ(last_row("28", "[]"), last_row("[25, 26, 28]", "[history, prediction]"));
}

}  // namespace
}  // namespace dynasweep::test
