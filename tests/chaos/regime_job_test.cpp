#include <cmath>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using testing::HasSubstr;

CsvRow default_regime_row(const std::string& system, const std::string& settings = "") {
  return Workspace()
      .run_study(fmt::format("system: {}\njobs: [{{kind: regime, {}}}]\n", system, settings), "regime")
      .at(0);
}

TEST(RegimeJob, AgreesWithTheReferenceVerdicts) {
  const Workspace folder;
  const std::string table = read_file(source_file("tests/data/dynamo_regimes.csv"));
  const auto expected = parse_csv(table);
  folder.write("points.csv", table);
  for (const char* exponents : {"1", "4"}) {
    const auto rows = folder.run_study(
        fmt::format(
            "system: dynamo\npoints: points.csv\njobs: [{{kind: regime, t_end: 1e4, exponents: {}}}]\n",
            exponents),
        "regime");
    ASSERT_EQ(rows.size(), expected.size());
    std::size_t agreeing = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::string &found = rows[i].text("regime"), &wanted = expected[i].text("expected");
      agreeing += found == wanted || (found == "escaped" && wanted == "chaotic") ? 1 : 0;
      EXPECT_FALSE(found == "chaotic" && wanted == "quasiperiodic") << i;
      EXPECT_FALSE(found == "quasiperiodic" && wanted == "chaotic") << i;
    }
    EXPECT_GE(agreeing, 294);
  }
}

TEST(RegimeJob, ReproducesPublishedSpectra) {
  struct Spectrum {
    const char* system;
    double largest, margin, sum;
  };
  for (const Spectrum& spectrum : {Spectrum{"lorenz", 0.9056, 0.02, -41.0 / 3},
                                   {"rossler", 0.0714, 0.007, -5.3229},
                                   {"rikitake", 0.13, 0.015, -2},
                                   {"rucklidge", 0.19, 0.015, -3},
                                   {"chua", 0.44, 0.04, NAN},
                                   {"henon-heiles", 0.045, 0.015, 0}}) {
    SCOPED_TRACE(spectrum.system);
    // The margins are finer than the default precision.
    const CsvRow row = default_regime_row(spectrum.system, "precision: 0.004");
    EXPECT_EQ(row.text("regime"), "chaotic");
    EXPECT_NEAR(row.number("lyapunov_1"), spectrum.largest, spectrum.margin);
    EXPECT_NEAR(row.number("lyapunov_2"), 0, 0.003);
    EXPECT_NEAR(row.number("lyapunov_sum"), row.number("divergence"), 1e-4);
    EXPECT_FALSE(std::abs(row.number("lyapunov_sum") - spectrum.sum) > 0.01);
  }
}

TEST(RegimeJob, Lorenz96HasThirteenPositiveExponents) {
  const CsvRow row = default_regime_row("lorenz96", "exponents: 40, t_end: 600");
  EXPECT_NEAR(row.number("lyapunov_1"), 1.69, 0.1);
  EXPECT_GT(row.number("lyapunov_13"), 0);
  EXPECT_NEAR(row.number("lyapunov_14"), 0, 0.02);
  EXPECT_LT(row.number("lyapunov_15"), -0.02);
  EXPECT_NEAR(row.number("lyapunov_sum"), -40, 1e-4);
  EXPECT_NEAR(row.number("kaplan_yorke"), 27.1, 0.4);
}

TEST(RegimeJob, KnowsTheRegimesOfLorenzAndDuffing) {
  const auto regimes = [](const std::string& study) {
    std::string names;
    for (const CsvRow& row :
         Workspace().run_study(study + "\njobs: [{kind: regime, exponents: [1, 2]}]\n", "regime"))
      names += row.text("regime") + " ";
    return names;
  };
  EXPECT_EQ(regimes("system: lorenz\nparameters: {rho: [10, 28, 350]}"),
            "fixed_point chaotic periodic fixed_point chaotic periodic ");
  EXPECT_EQ(regimes("system: duffing\nparameters: {gamma: [0, 0.28, 0.5]}"),
            "fixed_point periodic chaotic fixed_point periodic chaotic ");
}

TEST(RegimeJob, AnEscapeIsAVerdict) {
  const CsvRow row = Workspace()
                         .run_study(
                             "system: dynamo\nparameters: {R: 2}\ninitial: [1.25, 1.25, 0.01, 0.01]\njobs: "
                             "[{kind: regime}]\n",
                             "regime")
                         .at(0);
  EXPECT_EQ(row.text("regime"), "escaped");
  EXPECT_EQ(row.text("status"), "ok");
  EXPECT_LT(row.number("escape_time"), 1000);
  EXPECT_NEAR(std::max(std::abs(row.number("x_end")), std::abs(row.number("p_end"))), 20, 1e-5);
}

TEST(OrbitJob, StoresTheSeriesAndCountsEventsBeyondTheirRoom) {
  const Workspace folder;
  const CsvRow row =
      folder
          .run_study(
              "system: lorenz\njobs:\n  - {kind: orbit, t_end: 30, transient: 10, samples: 5, maxima: z, "
              "max_events: 4,\n     section: {variable: z, value: 27, direction: falling}}\n",
              "orbit")
          .at(0);
  const auto array = [&](const std::string& name) {
    return parse_csv(
        folder.output_of(fmt::format("export study.h5 --task {} --array {}", row.text("task"), name)));
  };
  const auto series = array("series");
  ASSERT_EQ(series.size(), 5);
  EXPECT_EQ(series[1].number("t"), 15);
  EXPECT_EQ(series[4].number("x"), row.number("x_end"));
  const auto section = array("section");
  ASSERT_EQ(section.size(), 4);
  EXPECT_GT(section[0].number("t"), 10);
  EXPECT_NEAR(section[3].number("z"), 27, 1e-10);
  const CsvRow peak = array("maxima").at(0);
  EXPECT_NEAR(peak.number("x") * peak.number("y"), 8.0 / 3 * peak.number("z"), 1e-6);
  EXPECT_GT(row.number("crossings"), 20);
  EXPECT_EQ(row.number("events_dropped"), row.number("crossings") + row.number("maxima_count") - 8);
}

TEST(List, ShowsTheCatalogueASystemAndAJob) {
  const Workspace folder;
  EXPECT_THAT(folder.output_of("list"), HasSubstr("dynamo-consistent"));
  EXPECT_THAT(folder.output_of("list lorenz"), HasSubstr("x' = sigma (y - x)"));
  for (const char* kind : {"orbit", "regime", "ffnn", "legendre", "lenn"})
    EXPECT_THAT(folder.output_of(fmt::format("list {}", kind)), HasSubstr("t_end"));
  const Finished unknown = folder.dynasweep("list lorentz");
  EXPECT_EQ(unknown.exit_code, 2);
  EXPECT_THAT(unknown.err, HasSubstr("did you mean 'lorenz'?"));
}

}  // namespace
}  // namespace dynasweep::test
