// Lists of maxima and crossings, whose lengths only the tasks can tell.

#include <gmock/gmock.h>

#include "cluster/background.hpp"
#include "dynasweep/archive/lock.hpp"

namespace dynasweep::test {
namespace {

using testing::HasSubstr;
using testing::Not;
namespace fs = std::filesystem;

/// x = sin(2 pi f t) has its maxima at t = (k + 1/4) / f: 10 f of them.
std::string oscillators(const std::string& frequencies, const std::string& settings = "",
                        const std::string& more_jobs = "") {
  return fmt::format(R"(
system:
  parameters: {{f: 1, g: 1}}
  equations: {{x: 2*pi*f*v, v: -2*pi*f*x}}
parameters: {{f: {}}}
initial: [0, 1]
jobs:
  - {{kind: orbit, t_end: 10, samples: 2, tolerance: 1e-8, maxima: x, section: {{variable: x, value: 0.5}}, {}}}
{})",
                     frequencies, settings, more_jobs);
}

class Events : public testing::Test {
 protected:
  /// Without a launcher for 0 ranks.
  static std::string command(int ranks, const std::string& name = "a.h5") {
    return fmt::format("{} {} run study.yaml -o {}", ranks == 0 ? "" : mpirun(ranks), probe_program(), name);
  }
  Finished run(const std::string& yaml, int ranks = 0, const std::string& name = "a.h5") const {
    folder.write("study.yaml", yaml);
    Finished finished = folder.shell(command(ranks, name));
    EXPECT_EQ(finished.exit_code, 0) << finished.err;
    return finished;
  }
  Snapshots unbroken(const std::string& yaml) const {
    run(yaml, 0, "unbroken.h5");
    return snapshots_of(folder.path("unbroken.h5"));
  }

  /// Leaves three finished orbits, with their events in the overflow, beside a job that never ends.
  void interrupt(int signal) const {
    folder.write("study.yaml", oscillators("[1, 2, 300]", "", "  - {kind: probe, pause: 1000}\n"));
    Background running(folder, command(4));
    ASSERT_TRUE(eventually([&] { return tasks_done(archive) == 3; }));
    ASSERT_TRUE(running.signal_rank(1, signal));
    ASSERT_NE(running.exit_code(), 0);
    ASSERT_TRUE(fs::exists(overflow));
  }

  Workspace folder;
  fs::path archive = folder.path("a.h5");
  fs::path overflow = folder.path("a.h5.dynasweep-overflow");
};

TEST_F(Events, AreAllKeptInTheRoomThatTheyTake) {
  std::string frequencies = "[30000";
  for (int slow = 0; slow < 1000; ++slow) frequencies += fmt::format(", {}", 1 + 1e-6 * slow);
  EXPECT_THAT(run(oscillators(frequencies + "]"), 3).err, HasSubstr("complete; ran 1001 tasks"));
  EXPECT_EQ(folder.shell("ls").out, "a.h5\nstudy.yaml\n");

  const auto store = archive::open_archive(archive, archive::Scope::current);
  const StoredJob& job = store->jobs().at(0);
  EXPECT_FALSE(job.variants.at(0).has("max_events"));
  EXPECT_THAT(store->read(job, {"events_dropped"}).at("events_dropped").values, testing::Each(0));
  for (const char* name : {"maxima", "section"}) {
    for (std::size_t row = 0; row < job.tasks; ++row)
      ASSERT_EQ(store->array(job, row, name).rows(), row == 0 ? 300'000 : 10) << name << row;
  }
  EXPECT_NEAR(store->array(job, 0, "maxima").row(299'999)[0], 299'999.25 / 30000, 1e-6);
  constexpr double event_bytes = 2 * 310'000 * 3 * sizeof(double);
  EXPECT_LT(fs::file_size(archive), 1.05 * event_bytes);
}

TEST_F(Events, AreTheSameOnAnyRanksAndAfterExtendingAndMerging) {
  const std::string whole = oscillators("{from: 0, to: 99, step: 1}");
  const Snapshots expected = unbroken(whole);
  run(oscillators("{from: 0, to: 49, step: 1}"), 2);
  run(oscillators("{from: 50, to: 99, step: 1}"), 0, "b.h5");
  folder.output_of("merge a.h5 b.h5 -o merged.h5");
  EXPECT_TRUE(same_results(snapshots_of(folder.path("merged.h5")), expected));
  EXPECT_THAT(run(whole, 0, "merged.h5").err, HasSubstr("nothing to run"));
  EXPECT_THAT(run(whole, 5).err, HasSubstr("running 50 of 100"));
  EXPECT_TRUE(same_results(snapshots_of(archive), expected));
}

TEST_F(Events, AreComputedForTasksThatDidNotKeepThem) {
  run(oscillators("[1, 2]", "keep: [series]"));
  const std::string keeping = oscillators("[1, 2]");
  EXPECT_THAT(run(keeping).err, HasSubstr("running 2 of 2"));
  EXPECT_TRUE(same_results(snapshots_of(archive), unbroken(keeping)));
}

TEST_F(Events, SurviveAKillAndCanBeReadBeforeTheRunGoesOn) {
  interrupt(SIGKILL);
  const Snapshots before = snapshots_of(archive);
  EXPECT_THAT(folder.output_of("status a.h5"), HasSubstr("arrays of 3 tasks wait in"));
  const std::string orbits = oscillators("[1, 2, 300]");
  ASSERT_TRUE(eventually([&] { return !archive::ArchiveLock::is_held(archive); }));
  EXPECT_THAT(run(orbits).err, HasSubstr("nothing to run"));
  EXPECT_FALSE(fs::exists(overflow));
  EXPECT_EQ(snapshots_of(archive), before);
  EXPECT_TRUE(same_results(before, unbroken(orbits)));
}

TEST_F(Events, AreRecomputedIfTheirOverflowIsLost) {
  interrupt(SIGUSR1);
  EXPECT_THAT(read_file(folder.path("log")), HasSubstr("a.h5.dynasweep-overflow beside it"));
  const Snapshots before = snapshots_of(archive);
  fs::remove_all(overflow);
  const Finished exported = folder.dynasweep("export a.h5 --job orbit --array maxima");
  EXPECT_EQ(exported.exit_code, 1);
  EXPECT_THAT(exported.err, HasSubstr("must stay beside the archive"));
  EXPECT_THAT(run(oscillators("[1, 2, 300]")).err, HasSubstr("running 3 of 3"));
  EXPECT_TRUE(same_results(snapshots_of(archive), before));
}

TEST_F(Events, ThatOneArchiveHasLostAreMergedFromAnother) {
  interrupt(SIGUSR1);
  fs::remove_all(overflow);
  const std::string orbits = oscillators("[1, 2, 300]");
  const Snapshots expected = unbroken(orbits);
  folder.output_of("merge a.h5 unbroken.h5 -o unbroken.h5");
  EXPECT_THAT(run(orbits, 0, "unbroken.h5").err, HasSubstr("nothing to run"));
  EXPECT_TRUE(same_results(snapshots_of(folder.path("unbroken.h5")), expected));
}

TEST_F(Events, ThatTheDiskCannotHoldEndTheRunAndMakeNoErrorRow) {
  const std::string yaml = oscillators("[1, 10000]");
  folder.write("study.yaml", yaml);
  const Finished limited = folder.shell("sh -c " + shell_word("ulimit -f 2000; exec " + command(0)));
  EXPECT_EQ(limited.exit_code, 1);
  EXPECT_THAT(limited.err, HasSubstr("cannot write"));
  EXPECT_THAT(folder.output_of("status a.h5"), HasSubstr("0 failed"));
  run(yaml);
  EXPECT_TRUE(same_results(snapshots_of(archive), unbroken(yaml)));
}

TEST_F(Events, ThatASetLimitCutsShortGetANoticeWhereverTheyAreShown) {
  run(oscillators("[1, 2, 3]", "max_events: 10"));
  const auto notices = [&](const std::string& arguments) {
    const Finished finished = folder.dynasweep(arguments);
    EXPECT_EQ(finished.exit_code, 0) << finished.err;
    return finished.err;
  };
  const std::string maxima = "max_events cut 'maxima' short for 2 tasks, which found up to 30";
  const std::string crossings = "max_events cut 'section' short for 2 tasks";
  EXPECT_THAT(notices("export a.h5"), testing::AllOf(HasSubstr(maxima), HasSubstr(crossings)));
  EXPECT_THAT(notices("export a.h5 --array maxima"),
              testing::AllOf(HasSubstr(maxima), Not(HasSubstr(crossings))));
  EXPECT_EQ(notices("export a.h5 --array maxima --where 'f == 1'"), "");
  EXPECT_EQ(notices("export a.h5 --array series"), "");
  const std::vector<CsvRow> rows = parse_csv(folder.output_of("export a.h5"));
  EXPECT_EQ(notices("export a.h5 --array section --task " + rows.at(0).text("task")), "");
  EXPECT_THAT(notices("export a.h5 --array section --task " + rows.at(1).text("task")),
              HasSubstr("'section' short for 1 task, which found 20"));
  EXPECT_THAT(notices("plot a.h5 bifurcation -o a.png"), HasSubstr(maxima));
  EXPECT_THAT(notices("plot a.h5 section -o a.png"), HasSubstr(crossings));
  notices("report a.h5 -o a.html");
  EXPECT_THAT(read_file(folder.path("a.html")), HasSubstr("short for 2 tasks"));
}

}  // namespace
}  // namespace dynasweep::test
