// slurm/sweep.sbatch, against stand-ins for a SLURM that is busy, silent or set up in other ways.

#include "cluster/mocked_slurm.hpp"
#include "dynasweep/archive/lock.hpp"

namespace dynasweep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
namespace fs = std::filesystem;

class BatchScript : public MockedSlurm {
 protected:
  BatchScript() { folder.write("study.yaml", study_of(2000, "{kind: probe, pause: 0.05}")); }

  std::string command(const std::string& environment, const std::string& files = "study.yaml a.h5") const {
    fs::remove(folder.path("requeued"));
    fs::remove(folder.path("log"));
    return fmt::format(R"(env PATH="$PWD/bin:$PATH" SLURM_JOB_ID=41 DYNASWEEP={} {} bash {} {})",
                       probe_program(), environment, shell_word(source_file("slurm/sweep.sbatch").string()),
                       files);
  }
  Finished run_script(const std::string& environment = "") const {
    return folder.shell(command(environment));
  }
  bool was_requeued() const { return fs::exists(folder.path("requeued")); }
  std::string log() const { return fs::exists(folder.path("log")) ? read_file(folder.path("log")) : ""; }
  bool logs(const std::string& text) const {
    return eventually([&] { return log().find(text) != std::string::npos; });
  }

  /// Sends the script a signal once its run has added rows.
  void signal_after_progress(const std::string& environment, int number) const {
    const std::uint64_t done = tasks_done(archive);
    Background job(folder, command(environment));
    ASSERT_TRUE(eventually([&] { return tasks_done(archive) > done; })) << log();
    job.signal(number);
    EXPECT_EQ(job.exit_code(), 75) << log();
  }

  fs::path archive = folder.path("a.h5");
};

TEST_F(BatchScript, StopsInTimeAndRequeuesOnlyAfterProgressAndBelowTheCap) {
  leave_time("0:17");
  EXPECT_EQ(run_script("DYNASWEEP_MAX_REQUEUES=1").exit_code, 75);
  EXPECT_EQ(read_file(folder.path("requeued")), "requeue 41\n");
  EXPECT_THAT(run_script("DYNASWEEP_MAX_REQUEUES=1 SLURM_RESTART_COUNT=1").err,
              HasSubstr("requeued 1 times"));
  EXPECT_FALSE(was_requeued());
  EXPECT_EQ(folder.shell("ls -d a.h5*").out, "a.h5\n");

  leave_time("0:09");
  folder.write("study.yaml", study_of(2, "{kind: probe, pause: 1000}"));
  EXPECT_THAT(run_script().err, HasSubstr("needs a longer time limit"));
  EXPECT_FALSE(was_requeued());
  EXPECT_THAT(run_script("DYNASWEEP_LAUNCHER=false SLURM_RESTART_COUNT=0").err, HasSubstr("not requeued"));
  folder.write("study.yaml", "system: nonesuch");
  EXPECT_EQ(run_script().exit_code, 2);
  EXPECT_FALSE(was_requeued());
}

TEST_F(BatchScript, StopsAndRequeuesWhateverHidesSqueue) {
  leave_time("0:17");
  folder.write("purge.sh", "set -eu; PATH=/nowhere:/usr/bin:/bin; unset SLURM_CONF");
  for (const char* environment : {"SQUEUE_PARTITION=other", "DYNASWEEP_SITE=./purge.sh"}) {
    EXPECT_EQ(run_script(environment).exit_code, 75) << environment;
    EXPECT_TRUE(was_requeued()) << environment;
  }
}

TEST_F(BatchScript, LearnsItsLimitElsewhereIfSqueueIsSilent) {
  stand_in("squeue", "exit 0");
  for (const char* environment : {"DYNASWEEP_SECONDS=18", "SLURM_JOB_END_TIME=$(($(date +%s) + 18))"}) {
    EXPECT_EQ(run_script(environment).exit_code, 75) << environment;
    EXPECT_TRUE(was_requeued()) << environment;
  }
  signal_after_progress("", SIGUSR2);
  EXPECT_TRUE(was_requeued());

  stand_in("squeue", "exec sleep 1000");
  stand_in("scontrol", R"(case $1 in requeue) touch requeued ;;
                          *) echo JobState=RUNNING; echo RunTime=00:00:38 TimeLimit=00:01:00 ;; esac)");
  EXPECT_EQ(run_script().exit_code, 75);
  EXPECT_TRUE(was_requeued());
}

TEST_F(BatchScript, FindsSqueuesAnswerAmongOtherLines) {
  stand_in("squeue", R"(echo 'CLUSTER: a'; case "$*" in *%L) echo 0:17 ;; *%T) echo RUNNING ;; esac
                        echo 'maintenance at 12:00'; echo NOTICE)");
  Background job(folder, command(""));
  EXPECT_EQ(job.exit_code(), 75) << log();
  EXPECT_TRUE(was_requeued()) << log();
}

TEST_F(BatchScript, RequeuesFromAStateThatOnlyPasses) {
  stand_in("squeue", R"(case "$*" in *%T) echo SIGNALING ;; esac)");
  signal_after_progress("", SIGUSR1);
  EXPECT_TRUE(was_requeued()) << log();
}

TEST_F(BatchScript, KeepsItsCountWhateverShellOptionsTheSiteFileSets) {
  leave_time("0:17");
  folder.write("strict.sh", R"(set -euo pipefail -o noclobber; IFS=$'\n\t')");
  folder.write("a.h5.dynasweep-requeues-41", "1 0\n");
  const Finished job = run_script("DYNASWEEP_SITE=./strict.sh SLURM_RESTART_COUNT=1");
  ASSERT_TRUE(was_requeued()) << job.err;
  EXPECT_EQ(read_file(folder.path("a.h5.dynasweep-requeues-41")), "2 0\n");
}

TEST_F(BatchScript, AsksABusyControllerAgain) {
  stand_in("squeue", R"([ -e asked ] || { touch asked; exit 1; }; case "$*" in *%L) echo 0:16 ;; esac)");
  stand_in("scontrol",
           R"([ "$1" = requeue ] || exit 1; [ -e tried ] || { touch tried; exit 1; }; touch requeued)");
  const Finished job = run_script();
  EXPECT_EQ(job.exit_code, 75) << job.err;
  EXPECT_TRUE(was_requeued()) << job.err;
}

TEST_F(BatchScript, LeavesACancelledJobCancelled) {
  for (const char* state : {"echo COMPLETING", "exit 1"}) {
    stand_in("squeue", state);
    signal_after_progress("", SIGTERM);
    EXPECT_FALSE(was_requeued()) << state;
  }
}

TEST_F(BatchScript, WaitsForAnotherRunAndNeverRequeuesOnItsProgress) {
  folder.write("few.yaml", study_of(3, "{kind: probe}"));
  const Workspace elsewhere;
  Background first(elsewhere,
                   fmt::format("{} run {} -o {}", probe_program(),
                               shell_word(folder.path("study.yaml").string()), shell_word(archive.string())));
  ASSERT_TRUE(eventually([&] { return tasks_done(archive) > 0; }));
  leave_time("0:17");
  EXPECT_THAT(run_script().err, HasSubstr("the other run still has a.h5"));
  EXPECT_FALSE(was_requeued());

  leave_time("UNLIMITED");
  Background second(folder, command("", "few.yaml a.h5"));
  ASSERT_TRUE(logs("waiting for it to end"));
  first.signal(SIGTERM);
  EXPECT_EQ(second.exit_code(), 0) << log();
  EXPECT_FALSE(was_requeued());
}

TEST_F(BatchScript, PassesOverALauncherOfLoneProcessesAndTakesOneThatWarns) {
  folder.write("study.yaml", study_of(3, "{kind: probe}"));
  stand_in("srun", R"(shift; case $1 in --mpi=*) shift ;; esac; "$@"; "$@")");
  stand_in("mpirun", fmt::format(R"(shift 4; {} "$@" && echo 'warning: no fast network')", mpirun(2)));
  const Finished job = run_script("SLURM_NTASKS=2");
  EXPECT_EQ(job.exit_code, 0) << job.err;
  EXPECT_THAT(job.err, AllOf(HasSubstr("with mpirun"), HasSubstr("on 2 ranks"), Not(HasSubstr("requeu"))));
}

TEST_F(BatchScript, TriesAgainAfterALaunchThatFailsAtOnce) {
  folder.write("study.yaml", study_of(3, "{kind: probe}"));
  stand_in("srun", R"([ -e failed ] || { touch failed; exit 137; }; exec "$@")");
  EXPECT_EQ(run_script("DYNASWEEP_LAUNCHER=srun").exit_code, 0);
  EXPECT_EQ(tasks_done(archive), 3);
}

TEST_F(BatchScript, NamesOnlyItsOwnTaskOfAnArray) {
  leave_time("0:17");
  fs::copy_file(folder.path("study.yaml"), folder.path("s7.yaml"));
  folder.shell(command("SLURM_ARRAY_JOB_ID=41 SLURM_ARRAY_TASK_ID=7", "s%a.yaml a%a.h5"));
  EXPECT_GT(tasks_done(folder.path("a7.h5")), 0);
  EXPECT_EQ(read_file(folder.path("requeued")), "requeue 41_7\n");
  EXPECT_THAT(read_file(folder.path("asked")), AllOf(HasSubstr(" 41_7 "), Not(HasSubstr(" 41 "))));
}

TEST_F(BatchScript, GivesTheRanksTheSiteFilesEnvironment) {
  folder.write("study.yaml", study_of(3, "{kind: probe}"));
  folder.write("site.sh", "export FROM_SITE=yes");
  stand_in("srun", R"([ "$SLURM_EXPORT_ENV" = ALL ] && echo "$FROM_SITE" >seen; exec "$@")");
  run_script("SLURM_EXPORT_ENV=NONE DYNASWEEP_SITE=./site.sh DYNASWEEP_LAUNCHER=srun");
  EXPECT_EQ(read_file(folder.path("seen")), "yes\n");
}

TEST_F(BatchScript, SpendsNoRequeueOnAPreemptionOrAnEarlySignal) {
  const std::string cap = "DYNASWEEP_MAX_REQUEUES=1 SLURM_RESTART_COUNT=";
  // While the modules load.
  folder.write("slow.sh", "echo loading; sleep 1");
  Background early(folder, command(cap + "0 DYNASWEEP_SITE=./slow.sh"));
  ASSERT_TRUE(logs("loading"));
  early.signal(SIGUSR1);
  EXPECT_EQ(early.exit_code(), 75);
  EXPECT_TRUE(was_requeued());
  EXPECT_THAT(log(), Not(HasSubstr("longer time limit")));

  // With a grace time, SLURM signals the ranks and leaves the job running.
  folder.write("long.yaml", study_of(2, "{kind: probe, pause: 1000}"));
  stand_in("srun", R"(exec timeout --preserve-status 1 "$@")");
  const Finished preempted = folder.shell(command(cap + "1 DYNASWEEP_LAUNCHER=srun", "long.yaml a.h5"));
  EXPECT_TRUE(was_requeued());
  EXPECT_THAT(preempted.err, Not(HasSubstr("longer time limit")));

  signal_after_progress(cap + "30", SIGUSR1);
  EXPECT_TRUE(was_requeued());
  signal_after_progress(cap + "31", SIGUSR1);
  EXPECT_FALSE(was_requeued());
}

}  // namespace
}  // namespace dynasweep::test
