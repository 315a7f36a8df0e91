// What users, file systems and sites do to a run.

#include <map>

#include "cluster/runs.hpp"
#include "dynasweep/archive/lock.hpp"

namespace dynasweep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
namespace fs = std::filesystem;

class Mishaps : public Runs {
 protected:
  void write_long_study() const { write_study(5000, "{kind: probe, pause: 0.05}"); }
  bool is_under_way() const {
    return eventually([&] { return tasks_done(archive) > 0; });
  }

  /// Runs the commands with a file system of their own in the folder "disk". Nothing if there can be none.
  std::optional<Finished> on_disk(const std::string& mount_options, const std::string& commands) const {
    const std::string in_private = "mkdir -p disk && unshare --map-root-user --mount sh -c ";
    const std::string mount = fmt::format("mount {} none disk", mount_options);
    if (folder.shell(in_private + shell_word(mount)).exit_code != 0) return std::nullopt;
    return folder.shell(in_private + shell_word(mount + "; " + commands));
  }
};

TEST_F(Mishaps, ARunEndsOnceItsArchiveOrLockIsTakenAway) {
  write_long_study();
  int ranks = 0;
  for (const std::string mishap :
       {"rm a.h5", "mv a.h5 b.h5", "cp a.h5 b.h5; mv b.h5 a.h5", "rm a.h5.dynasweep-lock"}) {
    fs::remove(archive);
    ranks = 2 - ranks;
    Background run(folder, command(ranks));
    ASSERT_TRUE(is_under_way());
    folder.shell(mishap);
    EXPECT_EQ(run.exit_code(), 1) << mishap;
    EXPECT_THAT(log(),
                AllOf(testing::ContainsRegex("a.h5.* (renamed or|was) removed"), Not(HasSubstr("complete"))));
  }
}

TEST_F(Mishaps, ARunEndsOnceItsArchiveIsDamagedInPlace) {
  write_study(3, "{kind: probe}");
  unbroken();
  write_long_study();
  const std::map<std::string, std::string> messages{
      {"truncate --size -3000 a.h5", "a.h5 was truncated"},
      {"dd if=/dev/zero of=a.h5 seek=2 count=1 conv=notrunc", "a.h5 was overwritten or damaged"},
      {"cp unbroken.h5 a.h5", "a.h5 was (overwritten|truncated)"}};
  for (const int ranks : {0, 2}) {
    for (const auto& [mishap, message] : messages) {
      fs::remove(archive);
      Background run(folder, command(ranks));
      ASSERT_TRUE(is_under_way());
      folder.shell(mishap);
      EXPECT_EQ(run.exit_code(), 1) << mishap;
      EXPECT_THAT(log(), AllOf(testing::ContainsRegex(message), Not(HasSubstr("complete"))));
    }
  }
}

TEST_F(Mishaps, ARunDoesNotSucceedIfACompleteCopyTakesItsArchivesPlace) {
  write_study(1, "{kind: probe, pause: 0.4}");
  unbroken();
  Background run(folder, command(0));
  ASSERT_TRUE(eventually(
      [&] { return fs::exists(folder.path("log")) && log().find("running") != std::string::npos; }, 1e-3));
  run.signal(SIGSTOP);
  fs::rename(folder.path("unbroken.h5"), archive);
  run.signal(SIGCONT);
  EXPECT_EQ(run.exit_code(), 1) << log();
}

TEST_F(Mishaps, ASecondRunIsRefusedUnderAnyName) {
  write_long_study();
  Background run(folder, command(0));
  ASSERT_TRUE(is_under_way());
  // The first run would soon notice the new name, and end.
  run.signal(SIGSTOP);
  folder.shell("mkdir other && ln a.h5 other/linked.h5 && mv a.h5 moved.h5");
  for (const std::string arguments : {"run study.yaml -o other/linked.h5", "run study.yaml -o moved.h5",
                                      "merge moved.h5 moved.h5 -o moved.h5"}) {
    const Finished second = probe(arguments);
    EXPECT_EQ(second.exit_code, 1) << arguments;
    EXPECT_THAT(second.err, HasSubstr("in use by another run"));
  }
  EXPECT_THAT(probe("status other/linked.h5").out, HasSubstr("a run is writing"));
  EXPECT_EQ(folder.shell("ls other").out, "linked.h5\n");
}

TEST_F(Mishaps, ALinkThatLoopsIsAnErrorThatNamesIt) {
  write_study(2, "{kind: probe}");
  unbroken();
  fs::create_symlink("self.h5", folder.path("self.h5"));
  fs::create_symlink("absent/../detour.h5", folder.path("detour.h5"));
  for (const std::string link : {"self.h5", "detour.h5"}) {
    for (const std::string arguments : {"run study.yaml -o ", "check study.yaml -o ", "status ", "export ",
                                        "merge unbroken.h5 unbroken.h5 -o "}) {
      EXPECT_EQ(Background(folder, command(0, arguments + link)).exit_code(), 2) << arguments << link;
      EXPECT_THAT(log(), HasSubstr(link + ": "));
    }
  }
}

TEST_F(Mishaps, TermEndsARunThatHangs) {
  // Opening a pipe waits for its other end, and reading it for data.
  folder.shell("mkfifo study.yaml");
  Background run(folder, command(0));
  const std::ofstream other_end(folder.path("study.yaml"));
  run.signal(SIGTERM);
  EXPECT_EQ(run.exit_code(), 75);
}

TEST_F(Mishaps, TextThatIsNotUtf8IsRefusedOrNeverStored) {
  std::string rows;
  for (int row = 0; row < 200; ++row) rows += fmt::format("{},{}\n", row, row * row % 17);
  const std::string jobs = "\njobs: [{kind: legendre}]\n";
  folder.write("latin.csv", "t,temp\xE9rature\n" + rows);
  folder.write("study.yaml", "data: latin.csv" + jobs);
  const Finished header = probe("run study.yaml -o a.h5");
  EXPECT_EQ(header.exit_code, 2);
  EXPECT_THAT(header.err, AllOf(HasSubstr("latin.csv:1: "), HasSubstr("Latin-1")));

  folder.write("caf\xE9.csv", "# at 20 \xB0 C\nt,x\n" + rows);
  folder.write("study.yaml", "# caf\xE9\ndata: caf\xE9.csv" + jobs);
  const Finished name = probe("run study.yaml -o a.h5");
  ASSERT_EQ(name.exit_code, 0) << name.err;
  EXPECT_THAT(probe("status a.h5").out, HasSubstr("caf\uFFFD"));
  EXPECT_EQ(read_file(archive).find("caf\xE9"), std::string::npos);
}

TEST_F(Mishaps, AFileSystemThatCannotReserveSpaceIsNotFilledInstead) {
  write_study(500, "{kind: probe, length: 1e4, throw_above: 0}");
  const auto run = on_disk("-t ramfs", command(0, "run study.yaml -o disk/a.h5") + " && du -k disk/a.h5");
  if (!run) GTEST_SKIP() << "cannot mount a file system here";
  ASSERT_EQ(run->exit_code, 0) << run->err;
  // Of 80 MB, none of whose arrays was written.
  EXPECT_LT(std::stoi(run->out), 2000);
}

TEST_F(Mishaps, CheckRefusesAnExtensionThatTheDiskCannotHold) {
  write_study(20, "{kind: probe, length: 1000}");
  folder.write("wider.yaml", study_of(21, "{kind: probe, length: 1000}"));
  // It is small itself, but the old rows are copied too.
  folder.write("other.yaml", study_of(1, "{kind: probe}"));
  const auto run = on_disk("-t tmpfs -o size=600k",
                           fmt::format("{0} run study.yaml -o disk/a.h5; for study in study wider other; do "
                                       "{0} check $study.yaml -o disk/a.h5 >/dev/null; echo $?; done; "
                                       "{0} submit wider.yaml -o disk/a.h5 -n 1 -t 1h --dry-run; echo $?",
                                       probe_program()));
  if (!run) GTEST_SKIP() << "cannot mount a file system here";
  EXPECT_EQ(run->out, "0\n2\n2\n2\n");
  EXPECT_THAT(run->err, HasSubstr("no space for disk/a.h5"));
}

TEST_F(Mishaps, TheSitesChoiceOfOpenMpisComponentsStands) {
  if (!has_open_mpi()) GTEST_SKIP() << "only Open MPI has them";
  write_study(4, "{kind: probe}");
  // With one of these files and our choice of another component, MPI would abort or say so.
  const auto run_with = [&](const std::string& site_file) {
    fs::remove(archive);
    folder.write("site.conf", site_file);
    return folder.shell("OMPI_MCA_mca_base_param_files=$PWD/site.conf " + command(2));
  };
  EXPECT_NE(run_with("pml = nonesuch\n").exit_code, 0);
  if (folder.shell("ompi_info | grep -q 'pml: ucx'").exit_code != 0)
    GTEST_SKIP() << "this Open MPI has no UCX";
  const Finished run =
      run_with("pml = ucx\nbtl = ^vader,tcp,openib,uct,ofi\npml_ucx_tls = any\npml_ucx_devices = any\n");
  EXPECT_EQ(run.exit_code, 0) << run.err;
}

TEST_F(Mishaps, AKillUnderOmpioLeavesNoFilesOfItsOwn) {
  write_long_study();
  Background run(folder, "env OMPI_MCA_io=ompio " + command(2));
  ASSERT_TRUE(is_under_way());
  for (const int rank : {0, 1}) run.signal_rank(rank, SIGKILL);
  run.exit_code();
  EXPECT_EQ(folder.shell("find . -name '*a.h5*' | sort").out, "./a.h5\n./a.h5.dynasweep-lock\n");
}

TEST_F(Mishaps, HDF5sOwnLocksKeepNoReaderOut) {
  write_long_study();
  const std::string locking = "env HDF5_USE_FILE_LOCKING=TRUE ";
  Background run(folder, locking + command(0));
  ASSERT_TRUE(is_under_way());
  const Finished status = folder.shell(locking + command(0, "status a.h5"));
  EXPECT_THAT(status.out, testing::ContainsRegex("5000 tasks: [1-9][0-9]* done, 0 failed"));
  EXPECT_THAT(status.out + status.err, Not(HasSubstr("damaged")));
}

}  // namespace
}  // namespace dynasweep::test
