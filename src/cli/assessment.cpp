#include "assessment.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "dynasweep/archive/disk.hpp"
#include "dynasweep/archive/outdated.hpp"
#include "dynasweep/archive/prepare.hpp"
#include "dynasweep/cluster/duration.hpp"
#include "dynasweep/config/study_file.hpp"
#include "dynasweep/core/error.hpp"
#include "escaped_starts.hpp"

namespace dynasweep::cli {
namespace {

sweep::Plan load_plan(const std::string& study, const Catalogue& catalogue) {
  config::LoadedStudy loaded = config::load_study(study, catalogue);
  for (const std::string& notice : loaded.notices) fmt::print(stderr, "{}\n", notice);
  sweep::Plan plan(std::move(loaded.study));
  for (const std::string& notice : escaped_start_notices(plan)) fmt::print(stderr, "{}\n", notice);
  cluster::require_memory(plan, study);
  return plan;
}

}  // namespace

Assessment::Assessment(const std::string& study, const Catalogue& catalogue)
    : study_(study), plan_(load_plan(study, catalogue)), costs_(cluster::estimate_costs(plan_)) {}

double Assessment::core_seconds() const {
  double seconds = 0;
  for (const cluster::BlockCost& cost : costs_) seconds += cost.seconds;
  return seconds;
}

double Assessment::longest_seconds() const {
  double seconds = 0;
  for (const cluster::BlockCost& cost : costs_) seconds = std::max(seconds, cost.longest_seconds);
  return seconds;
}

void Assessment::require_time(double limit_seconds) const {
  // The rest is for starting, for stopping, and for the error of the estimate.
  constexpr double usable_part = 0.75;
  for (std::size_t index = 0; index < costs_.size(); ++index) {
    const double seconds = costs_[index].longest_seconds;
    if (seconds <= usable_part * limit_seconds || seconds < longest_seconds()) continue;
    throw InputError(
        {study_}, fmt::format("a task of job '{}' takes about {}, which does not fit the time limit of {}; "
                              "a task that is stopped starts afresh, so ask for at least {}",
                              plan_.study().jobs[plan_.blocks()[index].job].name,
                              cluster::format_duration(seconds), cluster::format_duration(limit_seconds),
                              cluster::format_duration(seconds / usable_part)));
  }
}

void Assessment::require_archive(const std::string& archive) const {
  archive::require_folder(archive);
  archive::require_writable(archive);
  const double bytes = archive::free_bytes_needed(archive, plan_);
  try {
    archive::require_space(archive, bytes);
  } catch (const std::runtime_error& error) {
    throw InputError(error.what());
  }
}

void Assessment::print_outdated(const std::string& archive, std::FILE* stream) const {
  if (!std::filesystem::exists(archive)) return;
  for (const archive::OutdatedTasks& tasks : archive::find_outdated(archive, plan_))
    fmt::print(stream, "{}\n", archive::describe(tasks));
}

}  // namespace dynasweep::cli
