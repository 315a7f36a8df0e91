#include <cstdlib>

#include <fmt/format.h>

#include "commands.hpp"
#include "dynasweep/archive/disk.hpp"
#include "dynasweep/archive/lock.hpp"
#include "dynasweep/archive/outdated.hpp"
#include "dynasweep/archive/prepare.hpp"
#include "dynasweep/archive/summary.hpp"
#include "dynasweep/cluster/dispatch.hpp"
#include "dynasweep/cluster/duration.hpp"
#include "dynasweep/cluster/estimate.hpp"
#include "dynasweep/cluster/signals.hpp"
#include "dynasweep/config/study_file.hpp"
#include "dynasweep/core/text.hpp"
#include "progress_display.hpp"

namespace dynasweep::cli {
namespace {

/// Of whether the archive is still the file that the run opened.
constexpr double seconds_between_checks = 0.5;

/// One rank's part in a run.
class Run {
 public:
  Run(cluster::World& world, std::string archive) : world_(world), archive_(std::move(archive)) {}

  void load(const std::string& study, const Catalogue& catalogue) {
    config::LoadedStudy loaded = config::load_study(study, catalogue);
    plan_.emplace(std::move(loaded.study));
    for (const std::string& notice : loaded.notices) say(notice);
    cluster::require_memory(*plan_, study);
    archive::require_folder(archive_);
  }

  ExitCode complete(archive::Verify verify, StopFlag& stop) {
    cluster::allow_time_to_save();
    const std::uint64_t signature = world_.from_master(archive::plan_signature(*plan_));
    world_.together([&] {
      if (signature != archive::plan_signature(*plan_))
        throw std::runtime_error("the ranks have different studies or different builds of dynasweep");
    });
    world_.together([&] {
      if (world_.is_master()) prepare(verify, stop);
    });
    if (world_.from_master(backlog_.tasks) == 0) return exit_complete;
    world_.together([&] {
      if (!world_.is_master()) lock_.emplace(archive_, archive::ArchiveLock::Role::fellow_rank);
    });
    const cluster::Progress progress = compute(stop);
    // The master is the last to let go, so that it can remove the lock's file.
    world_.together([&] {
      if (!world_.is_master()) lock_.reset();
    });
    bool is_complete = progress.finished == backlog_.tasks + progress.added;
    world_.together([&] {
      if (!world_.is_master()) return;
      lock_->require_intact();
      if (is_complete) is_complete = finish_archive(stop);
      lock_->require_intact();
    });
    return conclude(progress, is_complete);
  }

 private:
  void say(const std::string& line) const {
    if (world_.is_master()) fmt::print(stderr, "{}\n", line);
  }

  void prepare(archive::Verify verify, const StopFlag& stop) {
    lock_.emplace(archive_, archive::ArchiveLock::Role::owner);
    if (!lock_->is_enforced())
      say("this file system has no locks: take care that no second run uses " + archive_);
    // slurm/sweep.sbatch sets it, so that a later job can wait for this one.
    if (const char* job = std::getenv("DYNASWEEP_JOB")) lock_->sign(job);
    backlog_ = archive::prepare_archive(archive_, *plan_, verify, stop);
    lock_->follow_rewrite();
    lock_->require_intact();
    lock_->share();
    const auto mention = [this](std::uint64_t count, std::string_view noun, std::string_view remark) {
      if (count > 0) say(fmt::format("{}: {}", counted(count, noun), remark));
    };
    mention(backlog_.earlier_rows, "row", "only of earlier studies; kept, and shown by --all");
    mention(backlog_.damaged, "task", "damaged or half written; recomputing");
    mention(backlog_.errors, "task", "ended with an error before; retrying");
    mention(backlog_.lacking_arrays, "task", "without an array that the study keeps; recomputing");
    mention(backlog_.damaged_elsewhere, "array",
            "damaged, and only a study that keeps them can recompute them");
    if (backlog_.tasks == 0)
      return say(
          fmt::format("{}: complete, with {}{}; nothing to run", archive_, counted(plan_->size(), "task"),
                      backlog_.deferred > 0 ? fmt::format(", {} of them inferred", backlog_.deferred) : ""));
    for (const archive::OutdatedTasks& tasks : archive::find_outdated(archive_, *plan_, stop))
      say(archive::describe(tasks));
    if (backlog_.mixes_builds)
      say("another build wrote some of the rows; chaotic orbits differ between builds");
    say(fmt::format("{}: running {} of {} on {}{}", archive_, backlog_.tasks, counted(plan_->size(), "task"),
                    counted(world_.size(), "rank"),
                    backlog_.deferred > 0 ? ", and then those that `refine` needs" : ""));
  }

  cluster::Progress compute(StopFlag& stop) {
    using Sharing = archive::ArchiveWriter::Sharing;
    std::optional<archive::ArchiveWriter> writer;
    cluster::Progress progress;
    world_.or_abort([&] {
      writer.emplace(archive_, *plan_, world_.size() == 1 ? Sharing::alone : Sharing::all_ranks,
                     world_.rank());
      const cluster::Rank rank{world_, *plan_, *writer, stop};
      if (world_.is_master()) {
        const std::uint64_t tasks = plan_->size() - backlog_.deferred;
        ProgressDisplay display(tasks, tasks - backlog_.tasks, backlog_.deferred > 0);
        lock_->require_intact();
        Stopwatch since_checked;
        progress =
            cluster::run_master(rank, backlog_.ranges, backlog_.rounds, [&](const cluster::Progress& now) {
              display.show(now);
              if (since_checked.seconds() < seconds_between_checks) return;
              lock_->require_intact();
              since_checked = {};
            });
        display.clear();
      } else {
        cluster::run_worker(rank);
      }
      writer->close();
    });
    return progress;
  }

  /// A network file system that mixes up the writes of several nodes must not pass for a success. False if a
  /// stop comes before the archive has all its arrays.
  bool finish_archive(const StopFlag& stop) {
    const archive::ArchiveSummary summary = archive::summarise_archive(archive_);
    for (const archive::JobSummary& job : summary.jobs) {
      if (job.statuses.contains(Status::pending))
        fail_for_lost(
            fmt::format("{} of job '{}'", counted(job.statuses.at(Status::pending), "row"), job.name));
    }
    if (summary.overflowing_rows == 0) return true;
    try {
      const archive::Backlog left = archive::prepare_archive(archive_, *plan_, archive::Verify::rows, stop);
      lock_->follow_rewrite();
      if (left.tasks > left.errors)
        fail_for_lost("the arrays of " + counted(left.tasks - left.errors, "task"));
    } catch (const Interrupted&) {
      return false;
    }
    return true;
  }

  [[noreturn]] void fail_for_lost(const std::string& what) const {
    throw std::runtime_error(
        fmt::format("{} did not reach {}; run the same command to recompute them", what, archive_));
  }

  ExitCode conclude(const cluster::Progress& progress, bool is_complete) const {
    if (progress.errors > 0)
      say(fmt::format("{} ended with an error; `dynasweep status` says why",
                      counted(progress.errors, "task")));
    const std::string ran = fmt::format("ran {} in {}", counted(progress.finished, "task"),
                                        cluster::format_duration(watch_.seconds()));
    const std::uint64_t deferred = backlog_.deferred - progress.added;
    if (is_complete) {
      say(fmt::format("{}: complete; {}{}", archive_, ran,
                      deferred > 0 ? fmt::format("; {} inferred", counted(deferred, "task")) : ""));
      return exit_complete;
    }
    say(fmt::format("{}: stopped early; {}, and {}{} left; run the same command to go on", archive_, ran,
                    deferred > 0 ? "at least " : "", backlog_.tasks + progress.added - progress.finished));
    if (const std::filesystem::path folder = archive::overflow_folder(archive_);
        std::filesystem::exists(folder))
      say(fmt::format("until then, keep {} beside it", folder.string()));
    return exit_stopped_early;
  }

  cluster::World& world_;
  std::string archive_;
  Stopwatch watch_;
  std::optional<sweep::Plan> plan_;
  std::optional<archive::ArchiveLock> lock_;
  /// Only the master's has anything in it.
  archive::Backlog backlog_;
};

class RunCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("STUDY", study_, "The study, a YAML file");
    arguments.required("-o,--output", archive_, "The archive to create, resume or extend");
    arguments.optional("--time-limit", time_limit_,
                       "Stop cleanly after this long, as in 90s, 45m, 2h or 01:30:00");
    arguments.flag("--verify", verify_, "Check every stored array, and recompute what is damaged");
    arguments.flag("--dry-run", dry_run_,
                   "Only start the ranks and read the study on each, to try a launcher");
  }

  ExitCode run(const Catalogue& catalogue) override {
    const Stopwatch watch;
    StopFlag& stop = cluster::stop_on_signals();
    cluster::World world;
    const ExitCode code = run_in(world, catalogue, stop, watch);
    if (world.size() > 1) cluster::end_soon(code);
    return code;
  }

 private:
  ExitCode run_in(cluster::World& world, const Catalogue& catalogue, StopFlag& stop,
                  const Stopwatch& watch) const {
    try {
      Run run(world, archive_);
      world.together([&] {
        if (!time_limit_.empty())
          cluster::stop_after(
              cluster::parse_duration(time_limit_, "--time-limit", cluster::BareNumber::seconds) -
              watch.seconds());
        run.load(study_, catalogue);
      });
      if (dry_run_) {
        if (world.is_master()) fmt::print("ranks ready: {}\n", world.size());
        return exit_complete;
      }
      return run.complete(verify_ ? archive::Verify::rows_and_arrays : archive::Verify::rows, stop);
    } catch (const cluster::ReportedFailure& failure) {
      // A launcher passes on any rank's code, and may print a line for each.
      return world.is_master() ? failure.code : exit_complete;
    }
  }

  std::string study_;
  std::string archive_;
  std::string time_limit_;
  bool verify_ = false;
  bool dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace dynasweep::cli
