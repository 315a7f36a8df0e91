#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "assessment.hpp"
#include "commands.hpp"
#include "dynasweep/archive/disk.hpp"
#include "dynasweep/cluster/duration.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/core/words.hpp"

namespace dynasweep::cli {
namespace {

constexpr std::size_t most_variants_listed = 40;

/// The settings in which a job's variants differ, and what follows from them.
std::string describe_variant(const sweep::StudyJob& job, const sweep::Block& block) {
  Words parts;
  for (const auto& [name, value] : job.variants[block.variant].all()) {
    const auto differs = [&key = name, &own = value](const Settings& other) {
      return !other.has(key) || other.value(key) != own;
    };
    if (std::any_of(job.variants.begin(), job.variants.end(), differs))
      parts.push_back(name + ' ' + format_value(value));
  }
  for (const auto& [name, value] : block.descriptions.all())
    parts.push_back(name + ' ' + format_value(value));
  return fmt::format("{}", fmt::join(parts, ", "));
}

void print_job(const Assessment& assessment, std::size_t index) {
  const sweep::Plan& plan = assessment.plan();
  const sweep::StudyJob& job = plan.study().jobs[index];
  const sweep::TaskRange tasks = plan.jobs()[index].tasks;
  const auto first = static_cast<std::size_t>(&plan.block_of(tasks.first) - plan.blocks().data());
  const std::span<const cluster::BlockCost> costs =
      std::span(assessment.costs()).subspan(first, job.variants.size());
  double seconds = 0;
  for (const cluster::BlockCost& cost : costs) seconds += cost.seconds;
  const std::string kind = job.job->info().kind;
  fmt::print("job {}{}: {}, {}\n", job.name, job.name == kind ? "" : " (" + kind + ")",
             counted(tasks.count, "task"), cluster::format_duration(seconds));
  if (const sweep::Refine& refine = plan.jobs()[index].refine; refine.is_on()) {
    fmt::print("  refines {}: starts with {}, and adds those near a border; the time is for all tasks\n",
               fmt::join(refine.columns, ", "), counted(refine.coarse_cells(), "task"));
  }
  for (std::size_t variant = 0; variant < std::min(costs.size(), most_variants_listed); ++variant) {
    const sweep::Block& block = plan.blocks()[first + variant];
    const std::string description = describe_variant(job, block);
    if (description.empty()) continue;
    fmt::print("  {}: {} a task\n", description,
               cluster::format_duration(costs[variant].seconds / static_cast<double>(block.tasks.count)));
  }
  if (costs.size() > most_variants_listed) fmt::print("  and {} more\n", costs.size() - most_variants_listed);
}

Words open_ended_arrays(const sweep::Plan& plan) {
  Words names;
  for (const sweep::Block& block : plan.blocks()) {
    for (const ArraySpec& array : block.arrays) {
      if (array.open_ended) add_once(names, array.name);
    }
  }
  return names;
}

void print_totals(const Assessment& assessment) {
  const sweep::Plan& plan = assessment.plan();
  double memory = 0;
  for (const sweep::Block& block : plan.blocks())
    memory = std::max(memory, cluster::memory_per_rank(plan, block));
  const double hours = assessment.core_seconds() / 3600;
  // Two significant digits, without an exponent.
  const int decimals = std::clamp(1 - static_cast<int>(std::floor(std::log10(std::max(hours, 1e-6)))), 0, 7);
  fmt::print("tasks: {}\n", plan.size());
  fmt::print("core-hours: {:.{}f} (estimated; {} on one core of this machine{})\n", hours, decimals,
             cluster::format_duration(assessment.core_seconds()),
             plan.is_refined() ? "; less by what `refine` leaves out" : "");
  fmt::print("longest task: {}\n", cluster::format_duration(assessment.longest_seconds()));
  fmt::print("memory per rank: {}\n", archive::format_bytes(memory));
  const Words open_ended = open_ended_arrays(plan);
  fmt::print(
      "archive size: {}{}\n", archive::format_bytes(archive::archive_bytes(plan)),
      open_ended.empty() ? "" : fmt::format(", and what the tasks find for {}", fmt::join(open_ended, ", ")));
}

class CheckCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("STUDY", study_, "The study, a YAML file");
    arguments.optional(
        "-o,--output", archive_,
        "Refuse the study if this archive cannot hold it, and say what a new revision recomputes");
    arguments.optional("--time", time_, "Refuse the study if a task does not fit a SLURM job of this length");
  }

  ExitCode run(const Catalogue& catalogue) override {
    const double limit =
        time_.empty() ? 0 : cluster::parse_duration(time_, "--time", cluster::BareNumber::minutes);
    const Assessment assessment(study_, catalogue);
    const sweep::Study& study = assessment.plan().study();
    fmt::print("{}: {}, {}\n", study_, study.subject.name(), counted(study.points.size(), "point"));
    for (std::size_t job = 0; job < study.jobs.size(); ++job) print_job(assessment, job);
    print_totals(assessment);
    std::fflush(stdout);
    if (!archive_.empty()) {
      assessment.require_archive(archive_);
      assessment.print_outdated(archive_, stdout);
    }
    if (limit > 0) assessment.require_time(limit);
    return exit_complete;
  }

 private:
  std::string study_;
  std::string archive_;
  std::string time_;
};

}  // namespace

std::unique_ptr<Command> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace dynasweep::cli
