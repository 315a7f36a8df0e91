#include <random>

#include <gmock/gmock.h>

#include "cluster/runs.hpp"
#include "dynasweep/archive/lock.hpp"

namespace dynasweep::test {
namespace {

using testing::HasSubstr;
using testing::Not;
namespace fs = std::filesystem;

const std::string every_job = R"(
system: dynamo
parameters: {R: {from: 2, to: 6, count: 3}}
initial: [[0.8, 0.8, 0.01, 0.01], [0.9, 0.9, 0.01, 0.01]]
jobs:
  - {kind: orbit, t_end: 300, samples: 200, section: {variable: x}}
  - {kind: regime, t_end: 300}
  - {kind: ffnn, hidden: [[4], [6, 3]], samples: 300, epochs: 5, repeats: 2, free_run: 0}
  - {kind: lenn, t_end: 2, evaluations: 2000}
  - {kind: probe, pause: 0.05, name: last}
)";

TEST_F(Runs, GiveTheSameBitsOnAnyNumberOfRanks) {
  folder.write("study.yaml", every_job);
  const Snapshots expected = unbroken(1);
  EXPECT_EQ(expected.size(), 48);
  for (const int ranks : {2, 5}) EXPECT_TRUE(same_results(unbroken(ranks), expected)) << ranks;

  // Many tasks, so that the ranks cut them into different batches.
  write_study(600, "{kind: regime, t_end: 30}");
  EXPECT_TRUE(same_results(unbroken(5), unbroken()));
}

TEST_F(Runs, GiveTheSameBitsAfterAKillAndAResume) {
  folder.write("study.yaml", every_job + "  - {kind: probe, pause: 0.4, keep: [], repeats: 2}\n");
  Background run(folder, command(2));
  ASSERT_TRUE(eventually([&] { return tasks_done(archive) > 0; }));
  ASSERT_TRUE(run.signal_rank(1, SIGKILL));
  EXPECT_NE(run.exit_code(), 0);
  const Snapshots before = snapshots_of(archive);
  EXPECT_LT(before.size(), 60);
  ASSERT_EQ(folder.shell(command(3)).exit_code, 0);
  EXPECT_TRUE(keeps_rows(snapshots_of(archive), before));
  EXPECT_TRUE(same_results(snapshots_of(archive), unbroken(5)));
}

TEST_F(Runs, GiveTheSameBitsAcrossTwoNodesOverTcp) {
  if (!has_open_mpi()) GTEST_SKIP() << "two_nodes.sh uses the options of Open MPI";
  const std::string two_nodes = "bash " + shell_word(source_file("tests/cluster/two_nodes.sh").string());
  const Finished trial = folder.shell(two_nodes + " hostname");
  if (trial.exit_code != 0) GTEST_SKIP() << "cannot make network namespaces here: " << trial.err;
  EXPECT_THAT(trial.out, testing::AllOf(HasSubstr("near\n"), HasSubstr("far\n")));
  folder.write("study.yaml", every_job);
  const Finished run = folder.shell(two_nodes + command(0));
  ASSERT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(run.err, HasSubstr("on 3 ranks"));
  EXPECT_GT(std::stod(run.out), 0);
  EXPECT_TRUE(same_results(snapshots_of(archive), unbroken(2)));
}

TEST_F(Runs, WorkWithMoreRanksThanTasksAndLeaveOnlyTheArchive) {
  write_study(2, "{kind: probe}");
  fs::create_directory(folder.path("out"));
  ASSERT_EQ(folder.shell(command(5, "run study.yaml -o 'out/at 12:30.h5'")).exit_code, 0);
  EXPECT_EQ(tasks_done(folder.path("out/at 12:30.h5")), 2);
  EXPECT_EQ(folder.shell("ls -A out").out, "at 12:30.h5\n");
}

TEST_F(Runs, RefuseABadStudyOnceAndWriteNothing) {
  write_study(2, "{kind: prob}");
  const Finished run = folder.shell(command(3));
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.err, HasSubstr("study.yaml:4"));
  EXPECT_EQ(run.err.find("study.yaml:4"), run.err.rfind("study.yaml:4"));
  EXPECT_EQ(folder.shell("ls").out, "study.yaml\n");

  write_study(2, "{kind: probe}");
  for (const char* arguments : {"-o study.yaml", "-o .", "-o no/such/a.h5", "-o a.h5 --time-limit soon"}) {
    EXPECT_EQ(probe(fmt::format("run study.yaml {}", arguments)).exit_code, 2) << arguments;
  }
  EXPECT_EQ(folder.shell("ls").out, "study.yaml\n");
}

TEST_F(Runs, CountATaskThatThrowsAndRetryIt) {
  write_study(5, "{kind: probe, throw_above: 3}");
  ASSERT_EQ(folder.shell(command(2)).exit_code, 0);
  const std::string status = probe("status a.h5").out;
  EXPECT_THAT(status, HasSubstr("5 tasks: 3 done, 2 failed, 0 pending"));
  EXPECT_THAT(status, HasSubstr("2 error"));
  EXPECT_THAT(status, HasSubstr("2 like: 4 is too high"));
  EXPECT_THAT(folder.shell(command(0)).err, HasSubstr("running 2 of 5 tasks"));
}

TEST_F(Runs, DrawABarThatANarrowTerminalDoesNotWrap) {
  if (folder.shell("script -qec true /dev/null </dev/null").exit_code != 0)
    GTEST_SKIP() << "there is no terminal to be had";
  write_endless_study();
  const std::string run = shell_word(command(0) + " --time-limit 1s");
  EXPECT_THAT(folder.shell("script -qec " + run + " /dev/null </dev/null").out,
              testing::ContainsRegex("\x1b\\[\\?7l[^\r\n]*/4 tasks[^\r\n]*\x1b\\[\\?7h"));
}

TEST_F(Runs, StopWithinALongTaskOnASignal) {
  write_endless_study();
  for (const int number : {SIGUSR1, SIGTERM, SIGINT}) {
    fs::remove(archive);
    Background run(folder, command(0));
    ASSERT_TRUE(eventually([&] { return fs::exists(archive); }));
    run.signal(number);
    run.signal(number);
    EXPECT_EQ(run.exit_code(), 75) << log();
  }
}

TEST_F(Runs, StopOnAllRanksWhenOneIsSignalledOrTimeIsUp) {
  write_endless_study();
  Background run(folder, command(3));
  ASSERT_TRUE(eventually([&] { return tasks_done(archive) == 2; }));
  // Ranks 0 and 1 have the endless tasks, so this one is idle.
  ASSERT_TRUE(run.signal_rank(2, SIGUSR1));
  EXPECT_EQ(run.exit_code(), 75) << log();
  EXPECT_EQ(Background(folder, command(2, "run study.yaml -o a.h5 --time-limit 1s")).exit_code(), 75)
      << log();
  EXPECT_THAT(probe("status a.h5").out, HasSubstr("2 done, 0 failed, 2 pending"));
}

TEST_F(Runs, StopWithinALongFit) {
  write_study(2, "{kind: ffnn, hidden: [32, 16], epochs: 1e5, patience: 0, keep: []}");
  EXPECT_EQ(Background(folder, command(0, "run study.yaml -o a.h5 --time-limit 0.5s")).exit_code(), 75)
      << log();
}

TEST_F(Runs, AdmitReadersButNoSecondWriter) {
  write_endless_study();
  Background run(folder, command(3));
  ASSERT_TRUE(eventually([&] { return tasks_done(archive) == 2; }));
  EXPECT_THAT(probe("status a.h5").out, HasSubstr("a run is writing"));
  EXPECT_EQ(parse_csv(probe("export a.h5 --job probe").out).size(), 2);
  EXPECT_EQ(probe("table a.h5").exit_code, 0);
  const Finished second = folder.shell(command(0));
  EXPECT_EQ(second.exit_code, 1);
  EXPECT_THAT(second.err, HasSubstr("in use by another run"));
  run.signal(SIGUSR1);
  EXPECT_EQ(run.exit_code(), 75) << log();
  EXPECT_THAT(probe("status a.h5").out, Not(HasSubstr("a run is writing")));
}

TEST_F(Runs, SurviveAFullDisk) {
  write_study(10, "{kind: probe, length: 1000}");
  folder.write("wider.yaml", study_of(40, "{kind: probe, length: 1000}"));
  const std::string in_private = "mkdir -p disk && unshare --map-root-user --mount sh -c ";
  const std::string mount = "mount -t tmpfs -o size=500k none disk";
  if (folder.shell(in_private + shell_word(mount)).exit_code != 0)
    GTEST_SKIP() << "cannot mount a small file system here";
  const Finished run = folder.shell(
      in_private +
      shell_word(fmt::format(
          "{0} && {1} run study.yaml -o disk/a.h5 && {{ {1} run wider.yaml -o disk/a.h5; echo $?; ls disk; "
          "cp disk/a.h5 full.h5; "
          "mount -o remount,size=2m disk && {1} run wider.yaml -o disk/a.h5 && cp disk/a.h5 a.h5; }}",
          mount, probe_program())));
  ASSERT_EQ(run.exit_code, 0) << run.err;
  EXPECT_EQ(run.out, "1\na.h5\n");
  EXPECT_THAT(run.err, HasSubstr("no space for disk/a.h5"));
  EXPECT_EQ(tasks_done(folder.path("full.h5")), 10);
  EXPECT_EQ(tasks_done(archive), 40);
  EXPECT_TRUE(keeps_rows(snapshots_of(archive), snapshots_of(folder.path("full.h5"))));
}

// A limit on the size of files stands in for a quota, which can also strike after the space was reserved.
TEST_F(Runs, EndWithAMessageWhenOneRankCannotWrite) {
  write_study(100, "{kind: probe, length: 20000, pause: 0.01}");
  const std::string limited = fmt::format("sh -c {}", shell_word("ulimit -f 20000; exec" + command(0)));
  const Finished creation = folder.shell(limited);
  EXPECT_EQ(creation.exit_code, 1);
  EXPECT_THAT(creation.err, HasSubstr("cannot reserve"));
  EXPECT_EQ(folder.shell("ls").out, "study.yaml\n");

  const Snapshots expected = unbroken(3);
  for (const std::string component : {"ompio", "^ompio"}) {
    fs::remove(archive);
    // Open MPI 5's shared memory is a file too, and must stay within the limit.
    Background run(folder, fmt::format("env OMPI_MCA_btl_sm_segment_size=4194304 OMPI_MCA_io={} {} : -n 1 {}",
                                       component, command(1), limited));
    EXPECT_EQ(run.exit_code(), 1) << component;
    EXPECT_THAT(log(), HasSubstr("cannot write to the archive")) << component;
    ASSERT_EQ(folder.shell(command(3)).exit_code, 0);
    EXPECT_TRUE(same_results(snapshots_of(archive), expected));
  }
}

TEST_F(Runs, DoNotSucceedIfTheFileSystemLostTheirRows) {
  write_study(80, "{kind: probe, pause: 0.05, keep: []}");
  Background run(folder, command(0));
  ASSERT_TRUE(eventually([&] { return tasks_done(archive) > 0; }));
  // As when another node writes back a stale page.
  const std::string stale = read_file(archive);
  const std::uint64_t done = tasks_done(archive);
  ASSERT_TRUE(eventually([&] { return tasks_done(archive) > done; }));
  std::fstream(archive, std::ios::in | std::ios::out | std::ios::binary) << stale;
  EXPECT_EQ(run.exit_code(), 1);
  EXPECT_THAT(log(), HasSubstr("did not reach a.h5"));
}

TEST_F(Runs, ExplainAnIllegalInstruction) {
  write_endless_study();
  Background run(folder, command(0));
  ASSERT_TRUE(eventually([&] { return fs::exists(archive); }));
  run.signal(SIGILL);
  EXPECT_EQ(run.exit_code(), 1);
  EXPECT_THAT(log(), HasSubstr("built for a newer CPU"));
}

TEST_F(Runs, AreEstimatedByCheckWhichRefusesWhatCannotFit) {
  write_study(10, "{kind: probe, pause: 3600, length: [3, 1e5]}");
  const Finished check = probe("check study.yaml --time 100h -o a.h5");
  ASSERT_EQ(check.exit_code, 0) << check.err;
  EXPECT_THAT(check.out, HasSubstr("tasks: 20\n"));
  EXPECT_THAT(check.out, HasSubstr("archive size: 16 MB\n"));
  const double hours = std::stod(check.out.substr(check.out.find("core-hours:") + 11));
  EXPECT_GE(hours, 20);
  EXPECT_LT(hours, 200);
  const Finished too_long = probe("check study.yaml --time 30");
  EXPECT_EQ(too_long.exit_code, 2);
  EXPECT_THAT(too_long.err, HasSubstr("does not fit the time limit"));

  write_study(10, "{kind: probe, length: 1e14}");
  for (const char* arguments : {"check study.yaml", "run study.yaml -o a.h5"}) {
    const Finished too_big = probe(arguments);
    EXPECT_EQ(too_big.exit_code, 2);
    EXPECT_THAT(too_big.err, HasSubstr("memory"));
  }
}

TEST_F(Runs, GoOnInAnArchiveThatWasCompressed) {
  if (folder.shell("command -v h5repack").exit_code != 0) GTEST_SKIP() << "there is no h5repack";
  write_study(5, "{kind: probe, throw_above: 4}, {kind: orbit, t_end: 1, samples: 2}");
  const Snapshots expected = unbroken();
  ASSERT_EQ(folder.shell("h5repack -f GZIP=1 --minimum=1 unbroken.h5 a.h5").exit_code, 0);
  EXPECT_EQ(snapshots_of(archive), expected);
  EXPECT_THAT(folder.shell(command(2)).err, HasSubstr("complete; ran 1 task"));
  EXPECT_TRUE(same_results(snapshots_of(archive), expected));
}

TEST_F(Runs, LeaveAWriteProtectedArchiveAsItIs) {
  // Root may write to any file, until it gives up that right.
  const std::string plain_user = ::geteuid() == 0 ? "setpriv --bounding-set -dac_override " : "";
  if (folder.shell(plain_user + "true").exit_code != 0) GTEST_SKIP() << "root cannot give up its rights here";
  write_study(3, "{kind: probe, throw_above: 2}");
  probe("run study.yaml -o a.h5");
  fs::permissions(archive, fs::perms::owner_read);
  const std::string before = read_file(archive);
  folder.write("more.yaml", study_of(4, "{kind: probe}"));
  for (const char* arguments : {"run study.yaml -o a.h5", "run more.yaml -o a.h5", "merge a.h5 a.h5 -o a.h5",
                                "check more.yaml -o a.h5"}) {
    const Finished run = folder.shell(plain_user + command(0, arguments));
    EXPECT_EQ(run.exit_code, 2) << arguments;
    EXPECT_THAT(run.err, HasSubstr("a.h5: cannot write to it"));
  }
  EXPECT_TRUE(read_file(archive) == before);
}

TEST_F(Runs, AreJoinedByMerge) {
  write_study(3, "{kind: probe}");
  probe("run study.yaml -o a.h5");
  write_study(4, "{kind: probe, repeats: 2}");
  const Snapshots expected = unbroken();
  EXPECT_THAT(probe("merge a.h5 unbroken.h5 -o a.h5").out,
              HasSubstr("3 finished more than once, of which 0 differ"));
  EXPECT_TRUE(same_results(snapshots_of(archive), expected));
  EXPECT_EQ(probe("merge a.h5 unbroken.h5 -o study.yaml").exit_code, 2);
}

/// Each round kills a run while it creates the archive, while it computes, while it extends the archive and
/// while it computes again. DYNASWEEP_SOAK_ROUNDS=25 makes that 100 kills, and DYNASWEEP_SOAK_SEED varies
/// them.
class Soak : public Runs {
 protected:
  static int from_environment(const char* name, int fallback) {
    const char* text = std::getenv(name);
    return text == nullptr ? fallback : std::stoi(text);
  }

  void write_soak_study(int points) const {
    write_study(
        points,
        "{kind: probe, pause: 0.012, length: 1000}, {kind: probe, name: bare, pause: 0.003, keep: []}");
  }

  /// Returns false if the run ended before it could be killed.
  bool kill_run(const std::string& component, bool during_rewrite) {
    const fs::path unfinished = archive.string() + ".dynasweep-new";
    fs::remove(folder.path("log"));
    Background run(folder, fmt::format("env OMPI_MCA_io={} {}", component, command(3)));
    const auto is_time = [&] {
      return (during_rewrite && fs::exists(unfinished)) || run.has_ended() ||
             (fs::exists(folder.path("log")) && log().find("running") != std::string::npos);
    };
    EXPECT_TRUE(eventually(is_time, 1e-4));
    // Holding the master keeps it within the rewrite, which is short, until the kill.
    const bool is_held = during_rewrite && run.signal_rank(0, SIGSTOP);
    rewrites_hit += is_held && fs::exists(unfinished) ? 1 : 0;
    if (!during_rewrite) sleep_for(std::uniform_real_distribution(0.0, 1.4)(random));
    if (fs::exists(archive)) seen = snapshots_of(archive, archive::Scope::all);
    const int victim = static_cast<int>(random() % 4);
    const bool is_hit = victim < 3 && run.signal_rank(victim, SIGKILL);
    if (is_held) run.signal_rank(0, SIGCONT);
    const bool is_killed = is_hit || run.signal(SIGKILL);
    run.exit_code();
    EXPECT_TRUE(eventually([&] { return !archive::ArchiveLock::is_held(archive); }));
    return is_killed;
  }

  void expect_nothing_lost() {
    const Snapshots now = fs::exists(archive) ? snapshots_of(archive) : Snapshots{};
    EXPECT_TRUE(keeps_rows(now, seen));
    seen = now;
  }

  std::mt19937 random{static_cast<unsigned>(from_environment("DYNASWEEP_SOAK_SEED", 1))};
  Snapshots seen;
  int rewrites_hit = 0;
};

TEST_F(Soak, LosesNoFinishedRowToAnyKill) {
  write_soak_study(600);
  const Snapshots expected = unbroken(5);
  const std::string open_in_h5py =
      R"(/usr/bin/python3 -c 'import h5py; h5py.File("a.h5")["jobs/probe/results"][:]')";
  const bool has_h5py = folder.shell("/usr/bin/python3 -c 'import h5py'").exit_code == 0;
  int kills = 0;
  for (int round = 0; round < from_environment("DYNASWEEP_SOAK_ROUNDS", 2); ++round) {
    const std::string component = round % 2 == 0 ? "^ompio" : "ompio";
    fs::remove(archive);
    seen.clear();
    for (int step = 0; step < 4; ++step) {
      SCOPED_TRACE(fmt::format("round {}, step {}", round, step));
      write_soak_study(step < 2 ? 300 : 600);
      kills += kill_run(component, step % 2 == 0) ? 1 : 0;
      expect_nothing_lost();
      if (has_h5py && fs::exists(archive)) {
        EXPECT_EQ(folder.shell(open_in_h5py).exit_code, 0);
      }
    }
    const Finished last = folder.shell(fmt::format("OMPI_MCA_io={} {}", component, command(5)));
    ASSERT_EQ(last.exit_code, 0) << last.err;
    expect_nothing_lost();
    EXPECT_TRUE(same_results(seen, expected));
    EXPECT_FALSE(fs::exists(archive.string() + ".dynasweep-new"));
  }
  EXPECT_GT(kills, 0);
  fmt::print("{} kills, {} of them during a creation or an extension\n", kills, rewrites_hit);
}

}  // namespace
}  // namespace dynasweep::test
