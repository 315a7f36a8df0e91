#include <gmock/gmock.h>

#include "cluster/background.hpp"

namespace dynasweep::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// With stand-ins for SLURM's commands, which note how they were called.
class Submit : public testing::Test {
 protected:
  Submit() {
    std::filesystem::create_directory(folder.path("bin"));
    stand_in("sbatch", R"(cat >submitted; printf '%s\n' "$@" >arguments; echo '41;cluster')");
    stand_in("scontrol", R"(echo "$@" >requeued)");
    stand_in("srun", "exit 1");
    leave_time("1-02:03:04");
  }

  void stand_in(const std::string& name, const std::string& body) const {
    std::filesystem::permissions(folder.write("bin/" + name, "#!/bin/sh\n" + body),
                                 std::filesystem::perms::owner_all);
  }
  void leave_time(const std::string& left) const {
    stand_in("squeue", fmt::format(R"(case "$*" in *%L) echo {} ;; *) echo RUNNING ;; esac)", left));
  }
  Finished shell(const std::string& command) const {
    return folder.shell("export PATH=$PWD/bin:$PATH; " + command);
  }
  Finished submit(const std::string& arguments) const {
    return shell(probe_program() + " submit " + arguments);
  }

  Finished run_script(const std::string& environment = "") const {
    std::filesystem::remove(folder.path("requeued"));
    return shell(fmt::format("SLURM_JOB_ID=41 DYNASWEEP={} {} bash {} study.yaml a.h5", probe_program(),
                             environment, shell_word(source_file("slurm/sweep.sbatch").string())));
  }
  bool was_requeued() const { return std::filesystem::exists(folder.path("requeued")); }

  Workspace folder;
};

TEST_F(Submit, PassesOnTheOneScriptWithNamesThatStayText) {
  const std::string name = "=1+1 <script> a_b%\" it's $(touch hit)\n#SBATCH --hold";
  folder.write(name + ".yaml", study_of(3, "{kind: probe}"));
  folder.write("site.sh", "echo modules loaded");
  const std::string arguments = fmt::format("{} -o {} --ntasks 4 --time 1h30m --site site.sh",
                                            shell_word(name + ".yaml"), shell_word(name));
  const std::string script = submit(arguments + " --dry-run").out;
  EXPECT_FALSE(std::filesystem::exists(folder.path("submitted")));
  EXPECT_THAT(script, HasSubstr("#SBATCH --ntasks=4\n#SBATCH --time=01:30:00\n\nDYNASWEEP="));
  const std::string original = read_file(source_file("slurm/sweep.sbatch"));
  EXPECT_TRUE(script.ends_with(original.substr(original.find("\n\n"))));

  EXPECT_EQ(submit(arguments + " -- --account 'my group' -p short").out, "Submitted batch job 41\n");
  EXPECT_EQ(read_file(folder.path("submitted")), script);
  EXPECT_EQ(read_file(folder.path("arguments")), "--parsable\n--account\nmy group\n-p\nshort\n");
  EXPECT_THAT(shell("SLURM_JOB_ID=41 bash submitted").out, HasSubstr("modules loaded"));
  EXPECT_EQ(tasks_done(folder.path(name)), 3);
  EXPECT_FALSE(std::filesystem::exists(folder.path("hit")));
}

TEST_F(Submit, RefusesBeforeItSubmits) {
  folder.write("study.yaml", study_of(3, "{kind: probe, pause: 7200}"));
  EXPECT_THAT(submit("study.yaml -o a.h5 --ntasks 2 --time 1h").err,
              HasSubstr("does not fit the time limit"));
  for (const char* arguments :
       {"missing.yaml -o a.h5 --ntasks 2 --time 9d", "study.yaml -o a.h5 --time 9d",
        "study.yaml -o study.yaml --ntasks 2 --time 9d", "study.yaml -o a.h5 --ntasks 2 --time 1h"}) {
    EXPECT_EQ(submit(arguments).exit_code, 2) << arguments;
  }
  EXPECT_FALSE(std::filesystem::exists(folder.path("submitted")));
  EXPECT_EQ(submit("study.yaml -o a.h5 --ntasks 2 --time 1h --force").exit_code, 0);
  stand_in("sbatch", "echo 'invalid account' >&2; exit 1");
  EXPECT_EQ(submit("study.yaml -o a.h5 --ntasks 2 --time 9d").exit_code, 1);
}

TEST_F(Submit, TheScriptStopsInTimeAndRequeuesOnlyAfterProgressAndBelowTheCap) {
  leave_time("0:17");
  folder.write("study.yaml", study_of(1000, "{kind: probe, pause: 0.05}"));
  EXPECT_EQ(run_script().exit_code, 75);
  EXPECT_EQ(read_file(folder.path("requeued")), "requeue 41\n");
  EXPECT_THAT(run_script("SLURM_RESTART_COUNT=20").err, HasSubstr("requeued 20 times"));
  EXPECT_FALSE(was_requeued());

  leave_time("0:09");
  folder.write("study.yaml", study_of(2, "{kind: probe, pause: 1000}"));
  EXPECT_THAT(run_script().err, HasSubstr("finished no task"));
  EXPECT_FALSE(was_requeued());
  folder.write("study.yaml", "system: nonesuch");
  EXPECT_EQ(run_script().exit_code, 2);
  EXPECT_FALSE(was_requeued());
}

TEST_F(Submit, TheScriptPassesOverALauncherThatStartsLoneProcesses) {
  leave_time("UNLIMITED");
  stand_in("srun", R"(shift 2; "$@"; "$@")");
  stand_in("mpirun", fmt::format(R"(shift 4; PATH=${{PATH#*:}} exec {} "$@")", mpirun(2)));
  folder.write("study.yaml", study_of(3, "{kind: probe}"));
  const Finished job = run_script("SLURM_NTASKS=2");
  EXPECT_EQ(job.exit_code, 0) << job.err;
  EXPECT_THAT(job.err,
              testing::AllOf(HasSubstr("with mpirun"), HasSubstr("on 2 ranks"), Not(HasSubstr("requeu"))));
}

}  // namespace
}  // namespace dynasweep::test
