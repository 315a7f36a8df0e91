#include <algorithm>

#include <fmt/format.h>

#include "commands.hpp"
#include "dynasweep/archive/disk.hpp"
#include "dynasweep/archive/lock.hpp"
#include "dynasweep/archive/summary.hpp"
#include "dynasweep/cluster/duration.hpp"
#include "dynasweep/core/text.hpp"

namespace dynasweep::cli {
namespace {

std::string counts_of(std::map<Status, std::uint64_t> statuses, std::uint64_t inferred) {
  std::uint64_t failed = 0;
  for (const auto& [status, count] : statuses) failed += is_failure(status) ? count : 0;
  const std::uint64_t done = statuses[Status::ok];
  const std::uint64_t pending = statuses[Status::pending];
  return fmt::format(
      "{}: {} done, {} failed, {} pending{}", counted(done + failed + pending + inferred, "task"), done,
      failed, pending,
      inferred == 0 ? "" : fmt::format(", {} inferred{}", inferred, pending > 0 ? " so far" : ""));
}

void print_commonest(const std::map<std::string, archive::Cause>& causes) {
  constexpr std::size_t most_listed = 5;
  std::vector<const archive::Cause*> sorted;
  for (const auto& [text, cause] : causes) sorted.push_back(&cause);
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const auto* a, const auto* b) { return a->rows > b->rows; });
  sorted.resize(std::min(sorted.size(), most_listed));
  for (const archive::Cause* cause : sorted)
    fmt::print("      {} {} {}\n", cause->rows, cause->messages_differ ? "like:" : "x", cause->first_message);
  if (causes.size() > most_listed)
    fmt::print("      and {}\n", counted(causes.size() - most_listed, "other cause"));
}

void print_job(const archive::JobSummary& job) {
  fmt::print("  {}, {}\n", job.name, counts_of(job.statuses, job.inferred));
  for (const auto& [status, count] : job.statuses) {
    if (!is_failure(status)) continue;
    fmt::print("    {} {}\n", count, status_names()[static_cast<std::size_t>(status)]);
    if (job.causes.contains(status)) print_commonest(job.causes.at(status));
  }
}

class StatusCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("ARCHIVE", archive_, "The archive, which may be in use");
    arguments.flag("--all", all_, "Include the rows of earlier studies");
    arguments.flag("--progress-mark", only_mark_,
                   "Print only a number that changes whenever a task gains a result");
    arguments.flag("--writer", only_writer_,
                   "Print only who is writing to the archive: a SLURM job's id, 'unknown' or nothing");
  }

  ExitCode run(const Catalogue& /*catalogue*/) override {
    if (only_writer_) {
      if (const auto job = archive::ArchiveLock::holder(archive_))
        fmt::print("{}\n", job->empty() ? "unknown" : *job);
      return exit_complete;
    }
    // A run may end while its rows are counted.
    const bool was_in_use = archive::ArchiveLock::is_held(archive_);
    const archive::ArchiveSummary summary =
        archive::summarise_archive(archive_, all_ ? archive::Scope::all : archive::Scope::current,
                                   only_mark_ ? archive::Detail::counts : archive::Detail::counts_and_causes);
    if (only_mark_) {
      fmt::print("{}\n", summary.progress_mark);
      return exit_complete;
    }
    std::map<Status, std::uint64_t> statuses;
    std::uint64_t inferred = 0;
    double seconds = 0;
    for (const archive::JobSummary& job : summary.jobs) {
      for (const auto& [status, count] : job.statuses) statuses[status] += count;
      inferred += job.inferred;
      seconds += job.seconds;
    }
    fmt::print("{}: {}, {}\n", archive_, summary.subject, counts_of(statuses, inferred));
    for (const archive::JobSummary& job : summary.jobs) print_job(job);
    fmt::print("core time so far: {}\n", cluster::format_duration(seconds));
    if (summary.earlier_rows > 0) {
      fmt::print("{} only of earlier studies{}\n", counted(summary.earlier_rows, "row"),
                 all_ ? "" : "; --all includes them");
    }
    if (summary.overflowing_rows > 0) {
      fmt::print(
          "arrays of {} wait in {}; the next run, or the end of this one, moves them into the archive\n",
          counted(summary.overflowing_rows, "task"), archive::overflow_folder(archive_).string());
    }
    if (was_in_use || archive::ArchiveLock::is_held(archive_)) {
      fmt::print("a run is writing to it now\n");
    } else if (summary.damaged_rows > 0) {
      fmt::print("{} damaged or half written; a run recomputes them\n", counted(summary.damaged_rows, "row"));
    }
    return exit_complete;
  }

 private:
  std::string archive_;
  bool all_ = false;
  bool only_mark_ = false;
  bool only_writer_ = false;
};

}  // namespace

std::unique_ptr<Command> make_status_command() { return std::make_unique<StatusCommand>(); }

}  // namespace dynasweep::cli
