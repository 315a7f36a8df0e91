#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "assessment.hpp"
#include "commands.hpp"
#include "dynasweep/archive/lock.hpp"
#include "dynasweep/cluster/duration.hpp"
#include "dynasweep/cluster/slurm.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/core/words.hpp"
#include "outputs.hpp"

namespace dynasweep::cli {
namespace {

namespace fs = std::filesystem;

class SubmitCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("STUDY", study_, "The study, a YAML file");
    arguments.required("-o,--output", archive_, "The archive to create, resume or extend");
    arguments.optional("-n,--ntasks", ranks_, "How many ranks to run on (required)");
    arguments.required("-t,--time", time_, "The time limit of each start of the job, as in 2h or 02:00:00");
    arguments.optional("--site", site_, "A shell file that the job sources first, to load modules");
    arguments.optional("--max-requeues", max_requeues_, "How often the job may start again (default: 20)");
    arguments.optional("--report", report_, "Also submit a job that writes this HTML report at the end");
    arguments.flag("--force", force_, "Submit even if a task seems too long for the time limit");
    arguments.flag("--dry-run", dry_run_, "Print the batch script, and submit nothing");
    arguments.rest("SBATCH_ARGUMENTS", sbatch_arguments_, "After --, arguments for sbatch");
  }

  ExitCode run(const Catalogue& catalogue) override {
    const cluster::Submission submission = checked_submission();
    const Assessment assessment(study_, catalogue);
    assessment.require_archive(archive_);
    assessment.print_outdated(archive_, stderr);
    if (!force_) assessment.require_time(submission.seconds);
    const double seconds = std::max(assessment.core_seconds() / static_cast<double>(submission.ranks),
                                    assessment.longest_seconds());
    fmt::print(stderr, "{}: {}; the whole study takes about {} on {}{}\n", study_,
               counted(assessment.plan().size(), "task"), cluster::format_duration(seconds),
               counted(submission.ranks, "rank"),
               assessment.plan().is_refined() ? ", less what `refine` leaves out" : "");
    if (dry_run_) {
      fmt::print("{}", cluster::sweep_script_for(submission));
      return exit_complete;
    }
    const std::string job = cluster::submit_sweep(submission, jobs_to_wait_for(), sbatch_arguments_);
    if (job.empty()) {
      fmt::print(stderr, "sbatch gave no job id; `squeue` shows whether a job is queued\n");
      if (report_.empty()) return exit_complete;
      throw std::runtime_error("the report was not submitted, as it could not wait for that job");
    }
    fmt::print("Submitted batch job {}\n", job);
    if (!report_.empty()) {
      fmt::print("Submitted batch job {} for the report\n",
                 cluster::submit_report(submission, fs::absolute(report_), job, sbatch_arguments_));
    }
    return exit_complete;
  }

 private:
  cluster::Submission checked_submission() const {
    if (ranks_.value_or(0) == 0) throw InputError("--ntasks: give the number of ranks, 1 or more");
    if (!site_.empty() && !fs::is_regular_file(site_)) throw InputError({site_}, "no such file");
    if (!report_.empty()) require_report_output(report_, archive_);
    if (!sbatch_arguments_.empty() && !sbatch_arguments_.front().starts_with('-')) {
      throw InputError(
          fmt::format("unexpected argument '{}'; options for sbatch go after --", sbatch_arguments_.front()));
    }
    const auto absolute = [](const std::string& path) {
      return path.empty() ? fs::path() : fs::absolute(path);
    };
    return {.program = fs::read_symlink("/proc/self/exe"),
            .study = absolute(study_),
            .archive = absolute(archive_),
            .site = absolute(site_),
            .ranks = *ranks_,
            .seconds = cluster::parse_duration(time_, "--time", cluster::BareNumber::minutes),
            .max_requeues = max_requeues_};
  }

  /// Warns of whatever is using the archive, or is queued to.
  Words jobs_to_wait_for() const {
    const std::optional<Words> queued = cluster::jobs_submitted_for(archive_);
    if (!queued) {
      fmt::print(stderr,
                 "warning: squeue did not answer, so a job that is still queued for {} would go unseen\n",
                 archive_);
    }
    Words jobs = queued.value_or(Words());
    const std::optional<std::string> writer = archive::ArchiveLock::holder(archive_);
    if (writer && !writer->empty()) add_once(jobs, *writer);
    if (writer || !jobs.empty()) {
      fmt::print(stderr, "warning: {} is in use by {}; the new job will wait for it to end\n", archive_,
                 jobs.empty() ? "another run" : fmt::format("job {}", fmt::join(jobs, " and job ")));
    }
    return jobs;
  }

  std::string study_;
  std::string archive_;
  std::optional<std::size_t> ranks_;
  std::string time_;
  std::string site_;
  std::optional<std::size_t> max_requeues_;
  std::string report_;
  bool force_ = false;
  bool dry_run_ = false;
  Words sbatch_arguments_;
};

}  // namespace

std::unique_ptr<Command> make_submit_command() { return std::make_unique<SubmitCommand>(); }

}  // namespace dynasweep::cli
