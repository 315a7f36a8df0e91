#include "dynasweep/cluster/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <numbers>

#include <fmt/format.h>
#include <unistd.h>

#include "cluster/scheduler.hpp"
#include "dynasweep/archive/disk.hpp"
#include "dynasweep/core/error.hpp"
#include "dynasweep/core/stopwatch.hpp"
#include "dynasweep/sweep/execute.hpp"

namespace dynasweep::cluster {
namespace {

constexpr double enough_trial_seconds = 0.2;
constexpr std::chrono::seconds longest_trial{3};
/// After this, a job's other variants are scaled from those that were tried.
constexpr double trial_seconds_per_job = 2;

/// Measured time over the job's guess.
struct Correction {
  double mean = 1;
  double longest = 1;
};

double lanes_of(const sweep::Block& block) {
  return static_cast<double>(std::max<std::size_t>(block.demand.lanes, 1));
}

/// The job's guess for this many tasks. A batch that leaves lanes empty takes as long as one that fills them.
double guess_for(const sweep::Block& block, std::uint64_t tasks) {
  const double lanes = lanes_of(block);
  return std::max(block.demand.seconds, 1e-9) * std::ceil(static_cast<double>(tasks) / lanes) * lanes;
}

/// The block alone, with its job's cheap settings.
sweep::Plan pilot_plan(const sweep::Plan& plan, const sweep::Block& block) {
  const sweep::Study& study = plan.study();
  const sweep::StudyJob& job = study.jobs[block.job];
  const Settings& settings = plan.settings_of(block);
  const sweep::StudyJob pilot{
      job.name, job.job, {job.job->pilot(study.subject.of(settings), settings)}, job.repeats, job.keep};
  return sweep::Plan({study.subject, study.points, {pilot}, study.seed});
}

/// Steps of the golden ratio spread any number of tasks evenly, and fall in with no axis.
std::vector<sweep::TaskRange> spread_tasks(std::uint64_t first, std::uint64_t count, std::uint64_t size) {
  std::vector<sweep::TaskRange> tasks;
  for (std::uint64_t step = first; step < first + count; ++step) {
    const double place = std::fmod(0.5 + static_cast<double>(step) * std::numbers::phi, 1);
    tasks.push_back({static_cast<std::uint64_t>(place * static_cast<double>(size)), 1});
  }
  return tasks;
}

Correction run_trial(const sweep::Plan& pilot, const StopFlag& stop) {
  const sweep::Block& block = pilot.blocks().front();
  const std::uint64_t size = block.tasks.count;
  const std::uint64_t most = std::min(size, most_tasks_per_chunk(pilot, block));
  double seconds = 0;
  double guess = 0;
  double longest = 0;
  auto count = static_cast<std::uint64_t>(lanes_of(block));
  for (std::uint64_t tried = 0; tried < size && seconds < enough_trial_seconds; tried += count, count *= 2) {
    count = std::min(count, most);
    const sweep::Tasks tasks = pilot.gather(spread_tasks(tried, count, size));
    const Stopwatch watch;
    const Records records = sweep::execute(pilot, block, tasks.points, tasks.ids, stop);
    seconds += watch.seconds();
    guess += guess_for(block, count);
    for (std::size_t row = 0; row < count && lanes_of(block) == 1; ++row)
      longest = std::fmax(longest, records.seconds(row));
  }
  // A trial that was cut short shows only the least that the tasks take.
  const double mean = std::max(seconds / guess, stop.requested() ? 1.0 : 0.0);
  return {mean, std::max(mean, longest / guess_for(block, 1))};
}

Correction try_block(const sweep::Plan& plan, const sweep::Block& block) {
  const sweep::Plan pilot = pilot_plan(plan, block);
  StopFlag stop;
  std::future<Correction> trial = std::async(std::launch::async, [&] { return run_trial(pilot, stop); });
  if (trial.wait_for(longest_trial) == std::future_status::timeout) stop.request();
  return trial.get();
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
    costs[index] = {guess(index) * correction.mean, guess_for(block, 1) * correction.longest};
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
  return program_bytes + block.demand.memory_bytes + static_cast<double>(records) * record_bytes(plan, block);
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
