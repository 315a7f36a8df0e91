#include "dynasweep/cluster/estimate.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "cluster/scheduler.hpp"
#include "cluster/trial.hpp"
#include "dynasweep/archive/disk.hpp"
#include "dynasweep/core/error.hpp"
#include "dynasweep/core/stopwatch.hpp"
#include "dynasweep/sweep/refinement.hpp"

namespace dynasweep::cluster {
namespace {

/// After this, a job's other variants are scaled from those that were tried.
constexpr double trial_seconds_per_job = 3;

/// Making the tasks' ids and storing their rows, which is most of the cost of short ones.
double bookkeeping_seconds(const sweep::Plan& plan, const sweep::Block& block) {
  constexpr std::size_t fixed_bytes = 250;
  const std::size_t cells = plan.point_columns().size() + plan.jobs()[block.job].columns.size();
  return seconds_per_stored_byte *
         static_cast<double>((fixed_bytes + cells * sizeof(double)) * block.tasks.count);
}

/// Tries the dearest variants first, as they weigh most.
void estimate_job(const sweep::Plan& plan, std::vector<std::size_t> blocks, std::vector<BlockCost>& costs) {
  const auto guess = [&](std::size_t index) {
    return guess_for(plan.blocks()[index], plan.blocks()[index].tasks.count);
  };
  std::stable_sort(blocks.begin(), blocks.end(),
                   [&](std::size_t a, std::size_t b) { return guess(a) > guess(b); });
  const Stopwatch watch;
  Correction sum{0, 0};
  double tried = 0;
  for (const std::size_t index : blocks) {
    const sweep::Block& block = plan.blocks()[index];
    const bool has_time = tried == 0 || watch.seconds() < trial_seconds_per_job;
    const Correction correction =
        has_time ? try_block(plan, block) : Correction{sum.mean / tried, sum.longest / tried};
    sum = {sum.mean + correction.mean, sum.longest + correction.longest};
    ++tried;
    costs[index] = {guess(index) * correction.mean + bookkeeping_seconds(plan, block),
                    guess_for(block, 1) * correction.longest};
  }
}

}  // namespace

std::vector<BlockCost> estimate_costs(const sweep::Plan& plan) {
  std::vector<std::vector<std::size_t>> by_job(plan.jobs().size());
  for (std::size_t index = 0; index < plan.blocks().size(); ++index)
    by_job[plan.blocks()[index].job].push_back(index);
  std::vector<BlockCost> costs(plan.blocks().size());
  for (std::vector<std::size_t>& blocks : by_job) estimate_job(plan, std::move(blocks), costs);
  return costs;
}

double memory_per_rank(const sweep::Plan& plan, const sweep::Block& block) {
  constexpr double program_bytes = 30e6;
  // One chunk is being computed while the one before is written.
  const std::uint64_t records = std::min(2 * most_tasks_per_chunk(plan, block), block.tasks.count);
  // Only rank 0 holds these.
  double cells = 0;
  for (const sweep::PlannedJob& job : plan.jobs())
    cells += job.refine.is_on() ? static_cast<double>(job.tasks.count) : 0;
  return program_bytes + cells * sweep::Refinement::bytes_per_cell + block.demand.memory_bytes +
         static_cast<double>(records) * record_bytes(plan, block);
}

void require_memory(const sweep::Plan& plan, const std::string& study_file) {
  const double installed =
      static_cast<double>(::sysconf(_SC_PHYS_PAGES)) * static_cast<double>(::sysconf(_SC_PAGESIZE));
  for (const sweep::Block& block : plan.blocks()) {
    const double needed = memory_per_rank(plan, block);
    if (needed <= installed) continue;
    throw InputError({study_file},
                     fmt::format("job '{}' needs {} of memory on each rank, and this machine has {}",
                                 plan.study().jobs[block.job].name, archive::format_bytes(needed),
                                 archive::format_bytes(installed)));
  }
}

}  // namespace dynasweep::cluster
