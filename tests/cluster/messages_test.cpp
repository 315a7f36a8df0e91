// The message of a row that is not `ok`, from the job to every command that shows it.

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "cluster/background.hpp"

namespace dynasweep::test {
namespace {

using testing::HasSubstr;

/// x = exp(r t) passes the radius at t = 1/r, which is before the end for r above 1.
std::string growth(
    const std::string& rates,
    const std::string& jobs = "{kind: orbit, t_end: 1, keep: [], escape_radius: 2.718281828459045}") {
  return fmt::format(
      "system: {{parameters: {{r: 1}}, equations: {{x: r*x}}}}\nparameters: {{r: {}}}\ninitial: [1]\njobs: "
      "[{}]\n",
      rates, jobs);
}

class Messages : public testing::Test {
 protected:
  void run(const std::string& yaml, const std::string& name = "a.h5", int ranks = 0) const {
    folder.write("study.yaml", yaml);
    const Finished finished = folder.shell(
        fmt::format("{} {} run study.yaml -o {}", ranks == 0 ? "" : mpirun(ranks), probe_program(), name));
    ASSERT_EQ(finished.exit_code, 0) << finished.err;
  }

  void expect_own_messages(const std::string& arguments, std::size_t tasks) const {
    const std::vector<CsvRow> rows = parse_csv(folder.output_of("export " + arguments));
    ASSERT_EQ(rows.size(), tasks);
    const std::string opening = "at t = ";
    for (const CsvRow& row : rows) {
      const std::string& message = row.text("message");
      if (row.number("r") < 1) {
        ASSERT_EQ(message, "");
        continue;
      }
      ASSERT_THAT(message, testing::StartsWith(opening));
      ASSERT_NEAR(std::stod(message.substr(opening.size())), 1 / row.number("r"), 1e-6) << message;
    }
  }

  Workspace folder;
};

TEST_F(Messages, StayWithTheirRowsThroughRanksExtendingAndMerging) {
  // Escapes come alone, after short and long gaps, and in a stretch.
  Words rates;
  for (int task = 0; task < 6000; ++task) {
    const bool escapes = task > 3000 || task % 100 == 0 || task % 100 == 7;
    rates.push_back(fmt::format("{}", (escapes ? 1.1 : 0.1) + 1e-4 * task));
  }
  run(growth(fmt::format("[{}]", fmt::join(rates, ", "))), "a.h5", 3);
  expect_own_messages("a.h5", 6000);
  run(growth(fmt::format("[5, {}]", fmt::join(rates.rbegin() + 1000, rates.rend(), ", "))));
  expect_own_messages("a.h5", 5001);
  run(growth("[0.01, 6]"), "b.h5");
  folder.output_of("merge b.h5 a.h5 -o merged.h5");
  expect_own_messages("merged.h5 --all", 6003);
}

TEST_F(Messages, OfSeveralJobsAreExportedTogether) {
  const std::string settings = "kind: orbit, keep: [], escape_radius: 2.718281828459045";
  run(growth("[0.5, 2, 3]", fmt::format("{{{0}, t_end: 1}}, {{{0}, t_end: 1.01}}", settings)));
  expect_own_messages("a.h5", 6);
}

TEST_F(Messages, AreGroupedByCauseInStatusAndTheReport) {
  run(growth("{from: 2, to: 3, count: 500}"));
  const std::string status = folder.output_of("status a.h5");
  EXPECT_THAT(status, HasSubstr("    500 escaped\n      500 like: at t = 0.5"));
  EXPECT_EQ(status.find("at t = "), status.rfind("at t = "));
  folder.output_of("report a.h5 -o a.html");
  const std::string page = read_file(folder.path("a.html"));
  EXPECT_THAT(page, HasSubstr("is beyond the escape radius"));
  EXPECT_EQ(page.find("is beyond the escape radius"), page.rfind("is beyond the escape radius"));
}

TEST_F(Messages, HaveADefaultWhereTheJobGivesNone) {
  run("system: lorenz\nparameters: {rho: [-2, -1, 1]}\njobs: [{kind: probe}]\n");
  const std::vector<CsvRow> rows = parse_csv(folder.output_of("export a.h5"));
  EXPECT_EQ(rows.at(0).text("message"), "the method did not converge");
  EXPECT_EQ(rows.at(2).text("message"), "");
  EXPECT_THAT(folder.output_of("status a.h5"), HasSubstr("2 x the method did not converge"));
}

TEST_F(Messages, AreEmptyWhereTheFirstReleaseStoredNone) {
  std::filesystem::copy_file(source_file("tests/data/release-0.1/escapes.h5"), folder.path("a.h5"));
  const auto expect_no_message = [&](const std::string& options) {
    const auto rows = parse_csv(folder.output_of("export a.h5 --where 'r == 2' " + options));
    ASSERT_EQ(rows.size(), 1);
    EXPECT_EQ(rows[0].text("status"), "escaped");
    EXPECT_EQ(rows[0].text("message"), "");
  };
  expect_no_message("");
  EXPECT_THAT(folder.output_of("status a.h5"), HasSubstr("1 escaped\ncore time"));
  run(growth("3"));
  expect_no_message("--all");
}

TEST_F(Messages, OfCheckNameAStartOutsideTheEscapeRadius) {
  const auto notices = [&](const std::string& radius) {
    folder.write("study.yaml", fmt::format("system: lorenz\ninitial: [[1, 1, 1], [1, -30, 1], [1, 1, 50]]\n"
                                           "jobs: [{{kind: orbit, t_end: 1, escape_radius: {}}}]\n",
                                           radius));
    const Finished check = folder.dynasweep("check study.yaml");
    EXPECT_EQ(check.exit_code, 0);
    return check.err;
  };
  EXPECT_THAT(
      notices("[auto, 20, 40]"),
      HasSubstr(
          "job 'orbit': at 2 of 3 points the start is outside the escape_radius of 20, as with y_0 = -30"));
  EXPECT_EQ(notices("50"), "");
  EXPECT_EQ(notices("auto"), "");
}

}  // namespace
}  // namespace dynasweep::test
