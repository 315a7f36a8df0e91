#include <gmock/gmock.h>

#include "cluster/background.hpp"

namespace dynasweep::test {
namespace {

using testing::HasSubstr;

/// Against a real SLURM of one node.
class Slurm : public testing::Test {
 protected:
  void SetUp() override {
    const auto is_ready = [this] { return std::filesystem::exists(site.path("ready")); };
    eventually([&] { return is_ready() || daemons.has_ended(); }, 0.1, 90);
    if (!is_ready()) GTEST_SKIP() << "SLURM cannot be started here:\n" << read_file(site.path("log"));
  }
  void TearDown() override {
    daemons.signal(SIGTERM);
    daemons.exit_code();
  }

  std::string slurm(const std::string& command) const {
    const Finished run = folder.shell(
        fmt::format("export SLURM_CONF={} OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; {}",
                    shell_word(site.path("slurm.conf").string()), command));
    EXPECT_EQ(run.exit_code, 0) << command << '\n' << run.err;
    return run.out;
  }
  bool queue_empties() const {
    return eventually([this] { return slurm("squeue --noheader").empty(); }, 0.3, 240);
  }
  std::string log() const { return read_file(folder.path("slurm-1.out")); }

  Workspace site;
  Workspace folder;
  Background daemons{site, "bash " + shell_word(source_file("tests/cluster/local_slurm.sh").string())};
};

TEST_F(Slurm, AnInterruptedJobIsRequeuedAndGivesTheBitsOfAnUnbrokenRun) {
  folder.write(
      "study.yaml",
      study_of(40, "{kind: probe, pause: 0.4}, {kind: regime, t_end: 100}, {kind: orbit, maxima: z}"));
  const std::filesystem::path archive = folder.path("a b's.h5");
  EXPECT_THAT(slurm(probe_program() +
                    R"( submit study.yaml -o "a b's.h5" --ntasks 2 --time 10 --report r.html -- -p test)"),
              HasSubstr("Submitted batch job 1\n"));
  ASSERT_TRUE(eventually([&] { return tasks_done(archive) > 0; })) << log();
  const Snapshots early = snapshots_of(archive);
  slurm("scancel --batch --signal USR1 1");
  ASSERT_TRUE(queue_empties()) << log();

  EXPECT_THAT(log(), HasSubstr("stopped early"));
  EXPECT_THAT(slurm("scontrol show job 1"),
              testing::AllOf(HasSubstr("JobState=COMPLETED"), HasSubstr("Restarts=1")));
  slurm(mpirun(8) + ' ' + probe_program() + " run study.yaml -o unbroken.h5");
  EXPECT_TRUE(same_results(snapshots_of(archive), snapshots_of(folder.path("unbroken.h5")))) << log();
  EXPECT_TRUE(keeps_rows(snapshots_of(archive), early));
  EXPECT_THAT(read_file(folder.path("r.html")), HasSubstr("<html"));
}

TEST_F(Slurm, ThePlainScriptRunsUnderMpirunAndACancelledJobStaysCancelled) {
  folder.write("study.yaml", study_of(2, "{kind: probe, pause: [0, 1000]}"));
  slurm(
      fmt::format("DYNASWEEP={} DYNASWEEP_LAUNCHER='mpirun --bind-to none' sbatch --ntasks 3 --time 10 {} "
                  "study.yaml a.h5",
                  probe_program(), shell_word(source_file("slurm/sweep.sbatch").string())));
  ASSERT_TRUE(eventually([&] { return tasks_done(folder.path("a.h5")) == 2; })) << log();
  slurm("scancel 1");
  ASSERT_TRUE(queue_empties()) << log();
  EXPECT_THAT(log(), HasSubstr("on 3 ranks"));
  EXPECT_THAT(slurm("scontrol show job 1"),
              testing::AllOf(HasSubstr("JobState=CANCELLED"), HasSubstr("Restarts=0")));
}

}  // namespace
}  // namespace dynasweep::test
