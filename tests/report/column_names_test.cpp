// A system whose parameters have the names of jobs' settings and results.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "dynasweep/core/value.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// A damped oscillator, with further parameters that are all 77.
std::string study(const Words& names, const std::string& rest) {
  std::string parameters;
  for (const std::string& name : names) parameters += name + ": 77, ";
  return fmt::format(
      "system: {{parameters: {{{}w: 1}}, equations: {{x: w*v, v: -w*x - v/10}}}}\ninitial: [1, 0]\n{}\n",
      parameters, rest);
}

TEST(SharedName, StaysWithTheParameterAndTheJobsColumnGetsAPrefix) {
  const Workspace folder;
  const std::vector<CsvRow> rows =
      folder.run_study(study({"t_start", "method", "precision", "maxima", "period", "peaks", "turns",
                              "rotation", "multiplier", "x_mean", "t_reached", "job_t_reached", "regime"},
                             "jobs: [{kind: regime, t_start: [0, 2], t_end: 1000}]"),
                       "regime");
  ASSERT_EQ(rows.size(), 2);
  for (const char* name : {"t_start", "method", "period", "t_reached", "job_t_reached", "regime"})
    EXPECT_EQ(rows[1].number(name), 77) << name;
  EXPECT_EQ(rows[1].number("job_t_start"), 2);
  EXPECT_EQ(rows[1].number("job_job_t_reached"), 1000);
  EXPECT_EQ(rows[1].text("job_regime"), "fixed_point");
  EXPECT_THAT(
      folder.output_of("table study.h5"),
      AllOf(HasSubstr("shares of job_regime"), HasSubstr("job_job_t_reached"), Not(HasSubstr(" 77 "))));
  folder.output_of("report study.h5 -o study.html");
  EXPECT_THAT(read_file(folder.path("study.html")),
              AllOf(HasSubstr("from t = 0 or 2 to t = 1000"), HasSubstr("t_start = 77")));
}

TEST(SharedName, LeavesAnExportFitToBeATableOfPoints) {
  const Workspace folder;
  const std::string job = "jobs: [{kind: regime, t_end: 100}]";
  const auto rows =
      folder.run_study(study({"t_reached"}, "parameters: {t_reached: [3, 4]}\n" + job), "regime");
  folder.write("points.csv", folder.output_of("export study.h5"));
  EXPECT_EQ(folder.run_study(study({"t_reached"}, "points: points.csv\n" + job), "regime"), rows);
}

TEST(SharedName, MeansOneThingAcrossTheStudiesOfAnArchive) {
  const Workspace folder;
  const std::string job = "jobs: [{kind: regime, t_end: 100}]";
  folder.run_study(study({"t_reached"}, job), "regime");
  EXPECT_EQ(folder.run_study(study({}, job), "regime").at(0).number("t_reached"), 100);
  const CsvRow current = parse_csv(folder.output_of("export study.h5 --all --job regime")).at(0);
  EXPECT_EQ(current.number("job_t_reached"), 100);
}

TEST(SharedName, DoesNotMisleadAModelsTablesOrItsPrediction) {
  const Workspace folder;
  const std::string jobs =
      "jobs: [{kind: legendre, degree: 1, t_end: 10, samples: 101}, {kind: lenn, t_end: 1}]";
  const Words names{"time_step", "t_reached", "t_end", "t_start", "architecture", "val_mse", "fitness"};
  const std::string model = folder.run_study(study(names, jobs), "legendre").at(0).text("task");
  const auto forecast = parse_csv(folder.output_of("predict study.h5 --from 1,0 --steps 2 --task " + model));
  EXPECT_NEAR(forecast.back().number("t"), 0.2, 1e-12);
  const std::string solver = parse_csv(folder.output_of("export study.h5 --job lenn")).at(0).text("task");
  EXPECT_EQ(parse_csv(folder.output_of("predict study.h5 --steps 2 --task " + solver)).back().number("t"), 1);
  const CsvRow best = parse_csv(folder.output_of("table study.h5 --job legendre --format csv")).back();
  EXPECT_EQ(best.text("job_architecture"), "degree 1");
  EXPECT_LT(best.number("job_val_mse"), 1);
  folder.output_of("report study.h5 -o study.html");
}

}  // namespace
}  // namespace dynasweep::test
