#include <gmock/gmock.h>

#include "cluster/mocked_slurm.hpp"
#include "dynasweep/archive/lock.hpp"

namespace dynasweep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using Submit = MockedSlurm;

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

TEST_F(Submit, RefusesAReportThatCouldNotBeWritten) {
  folder.write("study.yaml", study_of(3, "{kind: probe}"));
  std::filesystem::create_directory(folder.path("folder.html"));
  for (const std::string report : {"r.pdf", "folder.html", "absent/r.html", "a.html"}) {
    const Finished run = submit("study.yaml -o a.html -n 2 -t 1h --report " + report);
    EXPECT_EQ(run.exit_code, 2) << report;
    EXPECT_THAT(run.err, testing::StartsWith(report.substr(0, report.find('/')) + ": "));
  }
  EXPECT_FALSE(std::filesystem::exists(folder.path("submitted")));
}

TEST_F(Submit, LetsItsTimeWinOverTheProfile) {
  folder.write("study.yaml", study_of(3, "{kind: probe}"));
  stand_in("sbatch", "cat >submitted; env >environment; echo 41");
  shell("SBATCH_TIMELIMIT=5 SBATCH_NO_REQUEUE=1 SBATCH_ACCOUNT=mine " + probe_program() +
        " submit study.yaml -o a.h5 -n 2 -t 1h");
  EXPECT_THAT(read_file(folder.path("environment")),
              AllOf(HasSubstr("SBATCH_ACCOUNT"), Not(HasSubstr("SBATCH_TIMELIMIT")),
                    Not(HasSubstr("SBATCH_NO_REQUEUE"))));
}

TEST_F(Submit, GivesTheReportItsJobIdAndLeavesTheLog) {
  folder.write("study.yaml", study_of(3, "{kind: probe}"));
  stand_in("sbatch", R"sh(cat >submitted; echo " $*" >arguments; echo 'Welcome, 12 jobs are queued'
                          grep -qE -e ' --qu| -[a-z]*Q' arguments || echo 41; echo 'You have 7 hours left')sh");
  for (const std::string quiet : {"--quiet", "--qui", "-Q", "-vQ"}) {
    const Finished run = submit("study.yaml -o a.h5 -n 2 -t 1h --report r.html -- --output run.log " + quiet);
    EXPECT_EQ(run.exit_code, 0) << run.err;
    EXPECT_THAT(read_file(folder.path("arguments")),
                HasSubstr("--open-mode=append --dependency=afterok:41\n"));
  }
  stand_in("sbatch", R"(cat >submitted; echo "$*" >arguments)");
  const Finished silent = submit("study.yaml -o a.h5 -n 2 -t 1h --report r.html");
  EXPECT_EQ(silent.exit_code, 1);
  EXPECT_THAT(silent.err, HasSubstr("the report was not submitted"));
  EXPECT_EQ(read_file(folder.path("arguments")), "--parsable\n");
}

TEST_F(Submit, WarnsOfAnArchiveInUseAndWaitsForItsJob) {
  folder.write("study.yaml", study_of(3, "{kind: probe}"));
  const std::string arguments = "study.yaml -o a.h5 -n 2 -t 1h";
  EXPECT_THAT(submit(arguments).err, Not(HasSubstr("in use")));
  {
    const archive::ArchiveLock lock(folder.path("a.h5"), archive::ArchiveLock::Role::owner);
    EXPECT_THAT(submit(arguments).err, HasSubstr("a.h5 is in use by another run"));
    lock.sign("17");
    EXPECT_THAT(submit(arguments).err, HasSubstr("a.h5 is in use by job 17"));
    EXPECT_THAT(read_file(folder.path("arguments")), HasSubstr("--dependency=afterany:17\n"));
  }
  // A job that is still queued holds no lock.
  stand_in("squeue", "echo '22 dynasweep-other'; sed -n 's/^#SBATCH --comment=/23 /p' submitted");
  EXPECT_THAT(submit(arguments).err, HasSubstr("in use by job 23;"));
  stand_in("squeue", "exit 1");
  EXPECT_THAT(submit(arguments).err, HasSubstr("squeue did not answer"));
}

}  // namespace
}  // namespace dynasweep::test
