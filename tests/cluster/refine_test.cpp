#include <gmock/gmock.h>

#include "cluster/runs.hpp"

namespace dynasweep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string plane = "{a: {from: 0, to: 1, count: 43}, b: {from: 1, to: 0, count: 38}}";
const std::string refined_job = "{kind: regime, exponents: 1, refine: [regime, peaks]}";
const std::string whole_job = "{kind: regime, exponents: 1}";

class Refining : public Runs {
 protected:
  /// A cycle below a plane in the parameters, and a fixed point above it. The jobs are on line 7.
  void write_hopf(const std::string& parameters, const std::string& jobs,
                  const std::string& more = "") const {
    folder.write("study.yaml", fmt::format(R"(system:
  parameters: {{a: 0, b: 0, c: 0}}
  let: {{growth: sign(0.8123 - a - 0.7*b - 0.4*c) - x^2 - y^2}}
  equations: {{x: growth*x - y, y: x + growth*y}}
initial: {{x: 0.5, y: 0}}
parameters: {}
jobs: [{}]
{})",
                                           parameters, jobs, more));
  }
  /// Its results are random, so that it takes several rounds, and it is slow enough to interrupt.
  void write_slow_study(const std::string& settings = "pause: 0.005, keep: []") const {
    folder.write("study.yaml", fmt::format(R"(system: lorenz
parameters: {{sigma: {{from: 1, to: 2, count: 12}}, rho: {{from: 1, to: 40, step: 1}}}}
jobs: [{{kind: probe, refine: parity, {}}}]
)",
                                           settings));
  }
  std::string run(int ranks = 0) const {
    const Finished finished = folder.shell(command(ranks));
    EXPECT_EQ(finished.exit_code, 0) << finished.err;
    return finished.err;
  }
  std::vector<CsvRow> exported(const std::string& options = "") const {
    const Finished finished = probe("export a.h5 " + options);
    EXPECT_EQ(finished.exit_code, 0) << finished.err;
    return parse_csv(finished.out);
  }

  /// Runs the refined job, and then the study without the key, on the same archive.
  void expect_the_whole_map(const std::string& parameters, const std::string& settings,
                            double most_computed) {
    write_hopf(parameters, "{kind: regime, refine: [regime, peaks], " + settings + "}");
    run();
    const std::vector<CsvRow> computed = exported();
    const std::vector<CsvRow> filled = exported("--fill");
    EXPECT_LT(static_cast<double>(computed.size()), most_computed * static_cast<double>(filled.size()));

    write_hopf(parameters, "{kind: regime, " + settings + "}");
    EXPECT_THAT(run(), HasSubstr(fmt::format("running {} of", filled.size() - computed.size())));
    const std::vector<CsvRow> whole = exported();
    EXPECT_TRUE(same_results(snapshots_of(archive), unbroken()));
    ASSERT_EQ(filled.size(), whole.size());
    std::vector<CsvRow> not_inferred;
    for (std::size_t row = 0; row < whole.size(); ++row) {
      for (const char* column : {"task", "status", "a", "b", "c", "regime", "peaks"})
        ASSERT_EQ(filled[row].text(column), whole[row].text(column)) << row;
      const bool is_inferred = filled[row].text("inferred") == "1";
      ASSERT_EQ(filled[row].text("seconds").empty(), is_inferred);
      ASSERT_EQ(filled[row].text("lyapunov_1").empty(), is_inferred);
      if (!is_inferred) not_inferred.push_back(whole[row]);
    }
    EXPECT_TRUE(computed == not_inferred);
  }
};

TEST_F(Refining, GivesTheWholeMapOfTwoAxesBesideSettings) {
  expect_the_whole_map(plane, "exponents: [1, 2]", 0.25);
}

TEST_F(Refining, GivesTheWholeMapOfThreeAxes) {
  expect_the_whole_map(
      "{a: {from: 0, to: 1, count: 34}, b: {from: 0, to: 1, count: 11}, c: {from: 0, to: 1, count: 16}}",
      "exponents: 1", 0.3);
}

TEST_F(Refining, ComputesTheSameCellsOnAnyNumberOfRanks) {
  write_hopf(plane, refined_job + ", {kind: probe, repeats: 2, refine: parity}, {kind: probe, length: 1}");
  const Snapshots expected = unbroken();
  for (const int ranks : {2, 5}) EXPECT_TRUE(same_results(unbroken(ranks), expected)) << ranks;
}

TEST_F(Refining, ComputesTheSameCellsAfterAKillAndAStop) {
  write_slow_study();
  Background killed(folder, command(2));
  // The first round has 77 tasks.
  ASSERT_TRUE(eventually([&] { return tasks_done(archive) > 100; }));
  ASSERT_TRUE(killed.signal_rank(1, SIGKILL));
  EXPECT_NE(killed.exit_code(), 0);
  const Snapshots before = snapshots_of(archive);
  EXPECT_THAT(probe("status a.h5").out, Not(HasSubstr(" 0 pending")));
  EXPECT_THAT(probe("export a.h5 --fill").err, HasSubstr("Pending tasks left out"));

  const Finished stopped = probe("run study.yaml -o a.h5 --time-limit 0.3s");
  EXPECT_EQ(stopped.exit_code, 75) << stopped.err;
  run(3);
  EXPECT_TRUE(keeps_rows(snapshots_of(archive), before));
  EXPECT_TRUE(same_results(snapshots_of(archive), unbroken(4)));
}

TEST_F(Refining, RetriesErrorsAndInfersNone) {
  write_slow_study("throw_above: 30");
  run();
  const std::size_t computed = exported().size();
  EXPECT_EQ(exported("--where 'status == error'").size(), 120);
  EXPECT_THAT(run(), AllOf(HasSubstr("running 120 of 480"), HasSubstr("complete; ran 120 tasks")));
  EXPECT_EQ(exported().size(), computed);
}

TEST_F(Refining, KeepsTheRowsOfAnUnrefinedRun) {
  write_hopf(plane, whole_job);
  run();
  const Snapshots whole = snapshots_of(archive);
  EXPECT_EQ(exported("--fill --columns a").back().text("inferred"), "0");
  write_hopf(plane, refined_job);
  EXPECT_THAT(run(), HasSubstr("nothing to run"));
  EXPECT_EQ(exported().size(), whole.size());
  write_hopf(plane, whole_job);
  run();
  EXPECT_EQ(snapshots_of(archive), whole);
}

TEST_F(Refining, SaysWhatIsInferredInEveryCommand) {
  write_hopf(plane, refined_job + ", {kind: probe}");
  EXPECT_THAT(probe("check study.yaml").out, HasSubstr("refines peaks, regime: starts with 132 tasks"));
  EXPECT_THAT(probe("submit study.yaml -o a.h5 -n 2 -t 1h --dry-run").err, HasSubstr("`refine` leaves out"));
  const std::string log = run();
  const std::size_t inferred = 43 * 38 - exported("--job regime").size();
  const std::string count = fmt::format("{} inferred", inferred);
  EXPECT_THAT(log, HasSubstr(fmt::format("{} tasks inferred", inferred)));
  EXPECT_THAT(run(), HasSubstr("nothing to run"));
  EXPECT_THAT(probe("status a.h5").out, HasSubstr("0 pending, " + count + "\n"));
  EXPECT_EQ(probe("export a.h5 --job regime").err,
            fmt::format("Inferred tasks left out: {}; --fill adds them.\n", inferred));

  const std::vector<CsvRow> cycles = exported("--job regime --fill --where 'regime == periodic' --columns a");
  EXPECT_THAT(probe("table a.h5 --job regime").out,
              AllOf(HasSubstr(count), testing::ContainsRegex(fmt::format("periodic +{} ", cycles.size()))));
  EXPECT_THAT(probe("plot a.h5 map -o map.svg").err, HasSubstr(count));
  EXPECT_THAT(read_file(folder.path("map.svg")), Not(HasSubstr("pending")));
  ASSERT_EQ(probe("report a.h5 -o a.html").exit_code, 0);
  EXPECT_THAT(read_file(folder.path("a.html")),
              AllOf(HasSubstr(fmt::format("{} are inferred", inferred)), Not(HasSubstr("incomplete"))));

  const std::string task = exported("--job regime --fill --where 'inferred == 1'").front().text("task");
  EXPECT_THAT(probe("export a.h5 --task " + task).err, HasSubstr("is inferred"));
  EXPECT_EQ(probe("export a.h5 --fill --array history").exit_code, 2);

  // Another job borrows an inferred value only with --fill, and is then marked too.
  const std::string borrowing = "--job probe --where 'regime == periodic' --columns a";
  EXPECT_LT(exported(borrowing).size(), cycles.size());
  const std::vector<CsvRow> borrowed = exported(borrowing + " --fill");
  ASSERT_EQ(borrowed.size(), cycles.size());
  for (std::size_t row = 0; row < cycles.size(); ++row)
    ASSERT_EQ(borrowed[row].text("inferred"), cycles[row].text("inferred"));
  EXPECT_THAT(probe("table a.h5 --job probe --by regime").out, HasSubstr("regime.inferred"));
}

TEST_F(Refining, WarnsOfSharesOfAColumnThatIsNotRefined) {
  write_hopf(plane, "{kind: regime, exponents: 1, refine: peaks}");
  run();
  EXPECT_THAT(probe("table a.h5 --format csv").err, HasSubstr("not the shares of the map"));
}

TEST_F(Refining, SurvivesAMerge) {
  write_hopf("{a: {from: 0, to: 1, count: 20}, b: 2}", refined_job);
  unbroken();
  write_hopf(plane, refined_job);
  run();
  EXPECT_EQ(probe("merge a.h5 unbroken.h5 -o a.h5").err, "");
  EXPECT_EQ(exported("--fill").size(), 43 * 38 + 20);
}

TEST_F(Refining, RefusesWhatItCannotRefine) {
  const auto refusal = [&](const std::string& parameters, const std::string& job,
                           const std::string& more = "") {
    write_hopf(parameters, job, more);
    const Finished check = probe("check study.yaml");
    EXPECT_EQ(check.exit_code, 2);
    EXPECT_THAT(check.err, HasSubstr("study.yaml:7"));
    return check.err;
  };
  EXPECT_THAT(refusal(plane, "{kind: regime, refine: [regim]}"), HasSubstr("did you mean 'regime'"));
  EXPECT_THAT(refusal(plane, "{kind: regime, refine: [regime, period]}"), HasSubstr("real numbers"));
  EXPECT_THAT(refusal(plane, "{kind: regime, refine: []}"), HasSubstr("'refine'"));
  EXPECT_THAT(refusal("{a: [0, 0.5, 1], b: [0, 1]}", refined_job), HasSubstr("at least 9 values"));
  EXPECT_THAT(refusal("{a: [1, 2, 3, 4, 5, 6, 7, 9, 8]}", refined_job), HasSubstr("rising or falling"));
  EXPECT_THAT(refusal("{a: {from: 0, to: 1}}", refined_job, "sample: {count: 64}"),
              HasSubstr("sampled points"));
  folder.write("points.csv", "a\n1\n2\n3\n4\n5\n6\n7\n8\n9\n");
  EXPECT_THAT(refusal("{b: 0}", refined_job, "points: points.csv"), HasSubstr("listed points"));
}

}  // namespace
}  // namespace dynasweep::test
