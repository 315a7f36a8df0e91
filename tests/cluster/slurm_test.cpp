// Against a real SLURM of three nodes.

#include <boost/algorithm/string/erase.hpp>
#include <gmock/gmock.h>

#include "cluster/background.hpp"

namespace dynasweep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
namespace fs = std::filesystem;

class Slurm : public testing::Test {
 protected:
  void SetUp() override {
    const Finished trial =
        site.shell("PATH=$PATH:/usr/sbin; command -v slurmd && unshare --net --pid --fork true");
    if (trial.exit_code != 0) GTEST_SKIP() << "it takes SLURM, and root with namespaces: " << trial.err;
    daemons.emplace(site, "bash " + shell_word(source_file("tests/cluster/three_nodes.sh").string()));
    eventually([&] { return fs::exists(site.path("ready")) || daemons->has_ended(); }, 0.1, 90);
    ASSERT_TRUE(fs::exists(site.path("ready"))) << read_file(site.path("log"));
  }

  Finished on_head(const std::string& command) const {
    return folder.shell(
        fmt::format("{} bash -c {}", shell_word(site.path("client").string()), shell_word(command)));
  }
  std::string slurm(const std::string& command) const {
    const Finished run = on_head(command);
    EXPECT_EQ(run.exit_code, 0) << command << '\n' << run.err;
    return run.out;
  }
  std::string submit(const std::string& arguments) const {
    return slurm(probe_program() + " submit " + arguments);
  }
  static std::string plain_script() { return shell_word(source_file("slurm/sweep.sbatch").string()); }
  bool queue_empties() const {
    return eventually([this] { return slurm("squeue --noheader").empty(); }, 0.3, 240);
  }
  std::string log() const { return folder.shell("cat *.out *.log").out; }

  Snapshots unbroken(const std::string& study = "study.yaml") const {
    fs::remove(folder.path("unbroken.h5"));
    folder.shell(fmt::format("{} {} run {} -o unbroken.h5", mpirun(8), probe_program(), study));
    return snapshots_of(folder.path("unbroken.h5"));
  }

  /// Kills the node once the job has added rows, and brings it back once SLURM has given the job up.
  void lose_node(const std::string& node, int job, std::uint64_t done_before) {
    ASSERT_TRUE(eventually([&] { return tasks_done(archive) > done_before; })) << log();
    EXPECT_EQ(slurm(fmt::format("squeue --noheader --jobs {} --format %N", job)), "n[1-3]\n");
    site.write("power-off-" + node, "");
    const auto is_requeued = [&] {
      return slurm(fmt::format("scontrol show job {}", job)).find("Restarts=0") == std::string::npos;
    };
    ASSERT_TRUE(eventually(is_requeued, 0.3, 120)) << log();
    fs::remove(site.path("power-off-" + node));
  }

  Workspace site;
  Workspace folder;
  fs::path archive = folder.path("a b's.h5");
  std::optional<Background> daemons;
};

TEST_F(Slurm, AStudyOutlivesTheLossOfANodeAndIsExtended) {
  const std::string jobs = "{kind: probe, pause: 0.4}, {kind: regime, t_end: 100}, {kind: orbit, maxima: z}";
  const std::string arguments = R"(study.yaml -o "a b's.h5" --ntasks 6 --time 10)";
  folder.write("study.yaml", study_of(60, jobs));
  EXPECT_THAT(submit(arguments + " --report r.html -- --quiet --output run.log"), HasSubstr("batch job 1\n"));
  ASSERT_NO_FATAL_FAILURE(lose_node("n3", 1, 0));
  const Snapshots early = snapshots_of(archive);
  EXPECT_LT(early.size(), 180);
  ASSERT_TRUE(queue_empties()) << log();
  EXPECT_THAT(slurm("scontrol show job 1"), HasSubstr("JobState=COMPLETED"));
  EXPECT_THAT(log(), AllOf(HasSubstr("running 180 of 180 tasks on 6 ranks"), HasSubstr("start 2")));
  const Snapshots first = snapshots_of(archive);
  EXPECT_TRUE(same_results(first, unbroken())) << log();
  EXPECT_TRUE(keeps_rows(first, early));
  EXPECT_THAT(read_file(folder.path("r.html")), HasSubstr("<html"));

  // This time it is the node that has the batch script and rank 0.
  const std::uint64_t done = tasks_done(archive);
  folder.write("study.yaml", study_of(120, jobs));
  submit(arguments);
  ASSERT_NO_FATAL_FAILURE(lose_node("n1", 3, done));
  ASSERT_TRUE(queue_empties()) << log();
  EXPECT_THAT(log(), HasSubstr("running 180 of 360 tasks on 6 ranks"));
  EXPECT_TRUE(same_results(snapshots_of(archive), unbroken())) << log();
  EXPECT_TRUE(keeps_rows(snapshots_of(archive), first));
  EXPECT_EQ(folder.shell("ls -d *.h5*").out, "a b's.h5\nunbroken.h5\n");
}

TEST_F(Slurm, EachTaskOfAnArrayStopsAndRequeuesItselfAlone) {
  for (int task = 0; task < 3; ++task)
    folder.write(fmt::format("s{}.yaml", task), study_of(40 + task, "{kind: probe, pause: 0.3}"));
  slurm(fmt::format("DYNASWEEP={} sbatch --array 0-2 --ntasks 2 --time 10 {} s%a.yaml a%a.h5",
                    probe_program(), plain_script()));
  ASSERT_TRUE(eventually([&] { return tasks_done(folder.path("a2.h5")) > 0; })) << log();
  // The last task has the id of the whole array.
  slurm("scancel --batch --signal USR1 1_2");
  ASSERT_TRUE(queue_empties()) << log();
  for (int task = 0; task < 3; ++task) {
    EXPECT_THAT(slurm(fmt::format("scontrol show job 1_{}", task)),
                AllOf(HasSubstr("JobState=COMPLETED"), HasSubstr(task == 2 ? "Restarts=1" : "Restarts=0")))
        << log();
    EXPECT_EQ(tasks_done(folder.path(fmt::format("a{}.h5", task))), 40 + task);
  }
  EXPECT_TRUE(same_results(snapshots_of(folder.path("a2.h5")), unbroken("s2.yaml")));
}

TEST_F(Slurm, APreemptedJobKeepsItsRequeuesAndASecondOneWaitsForIt) {
  // Ranks give the probe job the setting `method` only if they have the site file's variable.
  folder.write("site.sh", "export PROBE_VERSION=2 SQUEUE_PARTITION=other");
  folder.write("study.yaml", study_of(120, "{kind: probe, pause: 0.4}"));
  const std::string arguments = R"(study.yaml -o "a b's.h5" --ntasks 4 --time 10 --site site.sh)";
  slurm(fmt::format("SBATCH_TIMELIMIT=1 {} submit {} --max-requeues 1 -- --export=NONE", probe_program(),
                    arguments));
  EXPECT_THAT(on_head(probe_program() + " submit " + arguments).err, HasSubstr("in use by job 1;"));
  EXPECT_THAT(slurm("scontrol show job 1"), HasSubstr("TimeLimit=00:10:00"));
  EXPECT_THAT(slurm("scontrol show job 2"), HasSubstr("Dependency=afterany:1"));

  ASSERT_TRUE(eventually([&] { return tasks_done(archive) > 0; })) << log();
  slurm("sbatch --partition urgent --ntasks 6 --wrap true");
  ASSERT_TRUE(eventually([&] { return log().find("start 2") != std::string::npos; }, 0.1, 120)) << log();
  const std::uint64_t done = tasks_done(archive);
  ASSERT_TRUE(eventually([&] { return tasks_done(archive) > done; })) << log();
  slurm("scancel --batch --signal USR1 1");
  ASSERT_TRUE(queue_empties()) << log();
  EXPECT_THAT(slurm("scontrol show job 1"), AllOf(HasSubstr("JobState=COMPLETED"), HasSubstr("Restarts=2")))
      << log();
  EXPECT_THAT(read_file(folder.path("slurm-2.out")),
              AllOf(HasSubstr("nothing to run"), Not(HasSubstr("waiting"))));
  EXPECT_THAT(folder.output_of(R"(export "a b's.h5" --columns method)"), HasSubstr(",auto\n"));
}

TEST_F(Slurm, ThePlainScriptRunsUnderMpirunAndACancelledJobStaysCancelled) {
  folder.write("study.yaml", study_of(2, "{kind: probe, pause: [0, 1000]}"));
  slurm(fmt::format(
      "DYNASWEEP={} DYNASWEEP_LAUNCHER={} sbatch --nodes 3 --ntasks 3 --time 10 {} study.yaml a.h5",
      probe_program(), shell_word(boost::algorithm::erase_all_copy(mpirun(3), "'")), plain_script()));
  ASSERT_TRUE(eventually([&] { return tasks_done(folder.path("a.h5")) == 2; })) << log();
  slurm("scancel 1");
  ASSERT_TRUE(queue_empties()) << log();
  EXPECT_THAT(log(), HasSubstr("on 3 ranks"));
  EXPECT_THAT(slurm("scontrol show job 1"), AllOf(HasSubstr("JobState=CANCELLED"), HasSubstr("Restarts=0")));
}

}  // namespace
}  // namespace dynasweep::test
