// Archives with many rows, jobs or settings. bench/large_archives.sh times them.

#include <sys/resource.h>

#include "cluster/runs.hpp"

namespace dynasweep::test {
namespace {

using testing::HasSubstr;

class LargeArchive : public Runs {
 protected:
  /// What the program used, which the load on the machine hardly changes.
  rusage usage_of(const std::string& arguments) const {
    const std::string line =
        fmt::format("cd {} && exec {} >out 2>log", shell_word(folder.path().string()), command(0, arguments));
    const pid_t pid = ::fork();
    if (pid == 0) {
      ::execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
      ::_exit(127);
    }
    int status = 0;
    rusage usage{};
    ::wait4(pid, &status, 0, &usage);
    EXPECT_EQ(status, 0) << arguments << '\n' << log();
    return usage;
  }

  void write_grid(int rows, int columns, const std::string& job = "{kind: probe, keep: []}") const {
    folder.write("study.yaml",
                 fmt::format("system: lorenz\nparameters: {{sigma: {{from: 1, to: {}, step: 1}}, "
                             "rho: {{from: 1, to: {}, step: 1}}}}\njobs: [{}]\n",
                             rows, columns, job));
  }
};

TEST_F(LargeArchive, WhereTakesMemoryForTheChosenRowsAlone) {
  const auto kilobytes_for = [&](int rows) {
    std::filesystem::remove(archive);
    write_grid(rows, 1000);
    usage_of("run study.yaml -o a.h5");
    const long kilobytes = usage_of("export a.h5 --where 'sigma == 7 and parity != odd'").ru_maxrss;
    EXPECT_NEAR(static_cast<double>(parse_csv(read_file(folder.path("out"))).size()), 500, 100);
    return kilobytes;
  };
  const long few = kilobytes_for(100);
  // All columns of the other 500,000 rows would take 60 MB.
  EXPECT_LT(kilobytes_for(600) - few, 8000);
}

TEST_F(LargeArchive, WhereGivesTheSameRowsAcrossWindowsAndJobs) {
  write_grid(1, 40'000,
             "{kind: probe, keep: [], throw_above: 39998}, {kind: probe, name: other, keep: [], length: 8}");
  usage_of("run study.yaml -o a.h5");
  const auto count = [&](const std::string& where) {
    const Finished run = probe("export a.h5 --columns rho,job --where " + shell_word(where));
    EXPECT_EQ(run.exit_code, 0) << run.err;
    return parse_csv(run.out).size();
  };
  EXPECT_EQ(count("message == '40000 is too high'"), 1);
  EXPECT_EQ(count("job == other and rho > 32760 and rho <= 32780"), 20);
  EXPECT_EQ(count("extra < 0 and rho < sigma or rho == 3"), 2);
  EXPECT_THAT(probe("export a.h5 --where 'parity == od'").err, HasSubstr("is never 'od'"));
}

TEST_F(LargeArchive, KeepsEveryArrayWhenItIsExtendedOrReordered) {
  write_grid(40, 300, "{kind: probe, keep: [ramp, square], length: [3, 9]}");
  usage_of("run study.yaml -o a.h5");
  const Snapshots before = snapshots_of(archive);
  write_grid(39, 301, "{kind: probe, keep: [ramp], length: [9, 3]}");
  usage_of("run study.yaml -o a.h5");
  EXPECT_THAT(log(), HasSubstr("running 78 of"));
  EXPECT_TRUE(keeps_rows(snapshots_of(archive, archive::Scope::all), before));
}

TEST_F(LargeArchive, ReportsOnManyCombinationsOfSettings) {
  write_grid(1, 1, "{kind: probe, keep: [], throw_above: {from: 1, to: 4321, step: 1}}");
  usage_of("run study.yaml -o a.h5");
  usage_of("report a.h5 -o r.html");
  EXPECT_TRUE(testing::Value(read_file(folder.path("r.html")), testing::ContainsRegex(">4,?321<")));
}

TEST_F(LargeArchive, ExportsEachOfManyJobs) {
  constexpr std::size_t jobs = 1000;
  std::string list;
  for (std::size_t job = 1; job <= jobs; ++job)
    list += fmt::format("{{kind: probe, name: j{0}, throw_above: {0}}}, ", job);
  write_grid(1, 1, list);
  usage_of("run study.yaml -o a.h5");
  usage_of("export a.h5");
  const auto rows = parse_csv(read_file(folder.path("out")));
  ASSERT_EQ(rows.size(), jobs);
  for (std::size_t job = 1; job <= jobs; ++job) {
    EXPECT_EQ(rows[job - 1].text("job"), fmt::format("j{}", job));
    EXPECT_EQ(rows[job - 1].number("throw_above"), static_cast<double>(job));
  }
}

}  // namespace
}  // namespace dynasweep::test
