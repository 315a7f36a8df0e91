// export, table, plot and report on real archives.
#include <cmath>
#include <sstream>

#include <gmock/gmock.h>

#include "every_job.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Commands : public testing::Test {
 protected:
  std::vector<CsvRow> csv(const std::string& arguments) const {
    return parse_csv(workspace_.output_of(arguments));
  }

  void expect_refusal(const std::string& arguments, const std::string& cause) const {
    const Finished run = workspace_.dynasweep(arguments);
    EXPECT_EQ(run.exit_code, 2) << arguments;
    EXPECT_EQ(run.out, "");
    EXPECT_THAT(run.err, HasSubstr(cause));
  }

  Workspace workspace_;
  std::vector<CsvRow> regimes_ = workspace_.run_study(every_job, "regime");
};

TEST_F(Commands, ExportFeedsTheNextStudy) {
  workspace_.output_of("export study.h5 --job regime --where 'regime == chaotic and x_0 > 1' > chaotic.csv");
  const Workspace next;
  next.write("points.csv", read_file(workspace_.path("chaotic.csv")));
  const std::vector<CsvRow> rows =
      next.run_study("system: lorenz\npoints: points.csv\njobs: [{kind: regime, t_end: 300}]", "regime");
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0].text("task"), regimes_.back().text("task"));
}

TEST_F(Commands, ExportGivesTheArraysOfOneTaskOrOfMany) {
  const std::vector<CsvRow> orbits = csv("export study.h5 --job orbit");
  const std::vector<CsvRow> series =
      csv("export study.h5 --array series --task " + orbits[0].text("task").substr(0, 10));
  ASSERT_EQ(series.size(), 400);
  EXPECT_EQ(series.back().text("x"), orbits[0].text("x_end"));
  const std::vector<CsvRow> several = csv("export study.h5 --job orbit --array series --where 'rho == 28'");
  ASSERT_EQ(several.size(), 800);
  EXPECT_EQ(several.back().text("task") + several.back().text("x"),
            orbits[3].text("task") + orbits[3].text("x_end"));
}

TEST_F(Commands, TheDefaultTableCoversEveryJobWithinALine) {
  std::istringstream text(workspace_.output_of("table study.h5"));
  EXPECT_THAT(text.str(),
              AllOf(HasSubstr("fixed_point"), HasSubstr("orbit:"), HasSubstr("ffnn, legendre:"),
                    HasSubstr("[6 3]"), HasSubstr("persistence"), HasSubstr("best"), HasSubstr("lenn:")));
  for (std::string line; std::getline(text, line);) EXPECT_LE(line.size(), 125) << line;
}

TEST_F(Commands, TablesAgreeWithTheRows) {
  const std::string chosen = " study.h5 --job ffnn --where 'architecture == [6 3]";
  double sum = 0;
  for (const CsvRow& row : csv("export" + chosen + " and rho == 28'")) sum += row.number("test_mse");
  const std::vector<CsvRow> table = csv("table" + chosen + "' --by regime --metric test_mse --format csv");
  ASSERT_EQ(table.size(), 2);
  EXPECT_EQ(table[1].text("regime"), "chaotic");
  EXPECT_NEAR(table[1].number("mean"), sum / 4, 1e-14 * sum);
}

TEST_F(Commands, TheSolversViewsShowTheTenthsOfTheHorizon) {
  const std::string point = " --where 'rho == 28 and x_0 == 1'";
  const CsvRow run = csv("export study.h5 --job lenn" + point).front();
  const std::vector<CsvRow> solution =
      csv("table study.h5 --view solution --format csv --task " + run.text("task"));
  ASSERT_EQ(solution.size(), 11);
  EXPECT_EQ(solution[3].text("t"), "0.15");
  EXPECT_NEAR(solution[10].number("z"), run.number("z_end"), 1e-12);
  EXPECT_NEAR(solution[10].number("z_error"),
              std::abs(run.number("z_end") - solution[10].number("z_reference")), 1e-12);

  const std::vector<CsvRow> errors = csv("table study.h5 --view errors --format csv" + point);
  ASSERT_EQ(errors.size(), 33);
  EXPECT_EQ(errors.back().text("runs"), "2");
  EXPECT_LE(errors.back().number("min"), solution[10].number("z_error"));
  EXPECT_GE(errors.back().number("max"), solution[10].number("z_error"));
  EXPECT_LE(csv("table study.h5 --job lenn --view variables --format csv" + point)[0].number("tic_min"),
            run.number("x_tic"));
}

TEST_F(Commands, ASettingThatAloneVariesCountsOnce) {
  workspace_.run_study("system: lorenz\njobs: [{kind: orbit, t_end: 1, tolerance: [1e-4, 1e-6, 1e-8]}]",
                       "orbit");
  EXPECT_THAT(workspace_.dynasweep("plot study.h5 map --metric x_end -o figure.svg").err,
              HasSubstr("x_end against tolerance"));
  EXPECT_THAT(workspace_.output_of("table study.h5 --metric x_end"),
              StartsWith("orbit: x_end by tolerance\n"));
}

TEST_F(Commands, TheWindowsAskedForAndUsedHaveTwoTitles) {
  workspace_.run_study(
      "system: lorenz\njobs: [{kind: lenn, t_end: 0.1, optimisers: [lm], windows: [auto, 2]}]", "lenn");
  EXPECT_THAT(workspace_.output_of("table study.h5"),
              AllOf(HasSubstr("\nwindows  "), HasSubstr("windows_used")));
}

TEST_F(Commands, AKeptScriptDrawsTheSameFigure) {
  workspace_.output_of("plot study.h5 map -o \"it's.png\" --keep sources");
  ASSERT_EQ(workspace_.shell("cd sources && gnuplot -d figure.gp").exit_code, 0);
  const std::string image = read_file(workspace_.path("it's.png"));
  EXPECT_THAT(image, StartsWith("\x89PNG"));
  EXPECT_TRUE(image == read_file(workspace_.path("sources/figure.png")));
  workspace_.output_of("plot study.h5 map -o map.pdf");
  EXPECT_THAT(read_file(workspace_.path("map.pdf")), StartsWith("%PDF"));
}

TEST_F(Commands, TheReportStatesTheSettingsAndLoadsNothing) {
  workspace_.output_of("report study.h5 -o page.html");
  const std::string page = read_file(workspace_.path("page.html"));
  for (const char* part :
       {"hidden layers [3] or [6]", "at most 5 epochs", "rho was 10 or 28", "z = 9", "alt=\"architectures\"",
        "alt=\"solution\"", "alt=\"section\"", "with regime across", "class=\"map\""}) {
    EXPECT_TRUE(page.find(part) != std::string::npos) << part;
  }
  EXPECT_TRUE(page.find("://") == std::string::npos);
}

TEST_F(Commands, WithoutGnuplotAFigureFailsClearlyAndTheReportDoesWithout) {
  const Finished plot = workspace_.shell("PATH=. " + program() + " plot study.h5 map -o map.png");
  EXPECT_EQ(plot.exit_code, 1);
  EXPECT_THAT(plot.err, HasSubstr("need gnuplot"));
  EXPECT_FALSE(std::filesystem::exists(workspace_.path("map.png")));
  const Finished report = workspace_.shell("PATH=. " + program() + " report study.h5 -o page.html");
  EXPECT_EQ(report.exit_code, 0);
  EXPECT_EQ(std::ranges::count(report.err, '\n'), 1) << report.err;
  EXPECT_THAT(read_file(workspace_.path("page.html")), AllOf(HasSubstr("<table>"), Not(HasSubstr("<img"))));
}

TEST_F(Commands, AGnuplotThatFailsCostsTheReportOnlyItsFigures) {
  std::filesystem::permissions(workspace_.write("gnuplot", "#!/bin/sh\necho unknown terminal >&2; exit 1"),
                               std::filesystem::perms::owner_all);
  EXPECT_EQ(workspace_.shell("PATH=. " + program() + " plot study.h5 map -o map.png").exit_code, 1);
  const Finished report = workspace_.shell("PATH=. " + program() + " report study.h5 -o page.html");
  EXPECT_EQ(report.exit_code, 0);
  EXPECT_THAT(report.err, AllOf(HasSubstr("5.4 or later"), HasSubstr("unknown terminal")));
  EXPECT_THAT(read_file(workspace_.path("page.html")), AllOf(HasSubstr("<table>"), Not(HasSubstr("<img"))));
}

TEST_F(Commands, AListMayHaveSpacesAfterItsCommas) {
  EXPECT_EQ(csv("export study.h5 --job regime --columns 'rho, regime'"),
            csv("export study.h5 --job regime --columns rho,regime"));
}

TEST_F(Commands, CaptionsSayWhatIsLeftOutAndNoMore) {
  workspace_.run_study(
      "system: lorenz96\njobs: [{kind: ffnn, hidden: [2], t_end: 5, samples: 100, epochs: 1, repeats: 2, "
      "keep: [series]}]",
      "ffnn");
  const auto caption = [&](const std::string& figure) {
    return workspace_.dynasweep("plot study.h5 -o figure.svg " + figure).err;
  };
  EXPECT_THAT(caption("histogram --metric mse"), HasSubstr("first 4 of 40 variables"));
  EXPECT_THAT(caption("histogram"), AllOf(HasSubstr("Distribution"), Not(HasSubstr("variables"))));
  EXPECT_THAT(caption("series"), AllOf(HasSubstr("first 6 of 40 variables"), Not(HasSubstr("lowest"))));
}

TEST_F(Commands, OtherEquationsOfAnEarlierStudyAreNamedAndLendNoColumn) {
  const auto run = [&](const std::string& equations, const std::string& start) {
    workspace_.run_study("system: {name: own, equations: {" + equations + "}}\ninitial: " + start +
                             "\njobs: [{kind: orbit, t_end: 1}, {kind: regime, t_end: 100}]",
                         "regime");
  };
  run("u: u", "[1]");
  run("u: -u", "[1]");
  const Finished joined = workspace_.dynasweep(
      "export study.h5 --all --job orbit --columns job,regime.regime --where 'u_0 == 1'");
  const std::vector<CsvRow> rows = parse_csv(joined.out);
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].text("regime.regime"), "fixed_point");
  EXPECT_EQ(rows[1].text("regime.regime"), "");
  EXPECT_THAT(joined.err, HasSubstr("other equations or data: " + rows[1].text("job") + " (own)"));
  EXPECT_EQ(csv("export study.h5 --all --columns regime --job " + rows[1].text("job")).at(0).text("regime"),
            "escaped");
  EXPECT_THAT(workspace_.output_of("table study.h5 --all --job orbit"), HasSubstr("orbit-3: each task"));
  EXPECT_THAT(workspace_.output_of("status study.h5 --all"), HasSubstr("regime-3, 4 tasks: 4 done"));
  EXPECT_THAT(workspace_.output_of("status study.h5"),
              AllOf(HasSubstr("own, 2 tasks"), Not(HasSubstr("-2"))));
  workspace_.output_of("report study.h5 --all -o page.html");
  EXPECT_TRUE(read_file(workspace_.path("page.html")).find("rho was") == std::string::npos);
}

TEST_F(Commands, AFigureOfFailedModelsDoesNotShowAnotherJobInstead) {
  workspace_.run_study(
      "system: {name: own, equations: {u: u^2}}\ninitial: [1]\n"
      "jobs: [{kind: orbit, t_end: 2}, {kind: ffnn, t_end: 2}]",
      "ffnn");
  expect_refusal("plot study.h5 architectures -o figure.png", "1 escaped");
}

TEST_F(Commands, BadRequestsAreRefusedWithTheirCause) {
  expect_refusal("export study.h5", "--job");
  expect_refusal("export study.h5 --job fnn", "did you mean 'ffnn'");
  expect_refusal("export study.h5 --job orbit --array serie", "did you mean 'series'");
  expect_refusal("table study.h5 --metric test_mes", "did you mean 'test_mse'");
  expect_refusal("table study.h5 --stats mode", "unknown statistic");
  expect_refusal("plot study.h5 prediction -o figure.png",
                 "--where 'rho == 10 and x_0 == 1 and architecture == [3 3]'");
  expect_refusal("plot study.h5 map --where 'rho > 99' -o figure.png", "no task");
  expect_refusal("plot study.h5 series --metric x_end -o figure.png", "takes no --metric");
  expect_refusal("plot study.h5 architectures --job orbit -o figure.png", "ffnn, legendre or lenn");
  expect_refusal("plot study.h5 map -o figure.jpg", ".png, .svg or .pdf");
  expect_refusal("report study.h5 -o study.h5", ".html");
  EXPECT_FALSE(std::filesystem::exists(workspace_.path("figure.png")));
}

}  // namespace
}  // namespace dynasweep::test
