#include "cluster/trial.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <numbers>
#include <numeric>

#include "cluster/scheduler.hpp"
#include "dynasweep/core/stopwatch.hpp"
#include "dynasweep/sweep/execute.hpp"

namespace dynasweep::cluster {
namespace {

/// In seconds. A trial starts no batch once it has had enough, and is cut short when its patience ends.
struct Budget {
  double enough = 0;
  double patience = 0;
  /// It goes on for this long while few tasks have lasted, as those few can be nearly all of the cost.
  double for_rare_tasks = 0;
};
constexpr Budget for_pilot{0.2, 4, 1.2};
/// The patience far exceeds the rest, so that a task which is cut short was a long one.
constexpr Budget for_full_length{0.1, 0.8};

/// Tasks by their place in their block.
using Places = std::vector<std::uint64_t>;

std::uint64_t lanes_of(const sweep::Block& block) { return std::max<std::size_t>(block.demand.lanes, 1); }

/// In full lanes.
double guess_for_one(const sweep::Block& block) {
  return guess_for(block, 1) / static_cast<double>(lanes_of(block));
}

/// The block alone, with these settings.
sweep::Plan plan_with(const sweep::Plan& plan, const sweep::Block& block, Settings settings) {
  const sweep::Study& study = plan.study();
  const sweep::StudyJob& job = study.jobs[block.job];
  const sweep::StudyJob alone{job.name, job.job, {std::move(settings)}, job.repeats, job.keep};
  return sweep::Plan({study.subject, study.points, {alone}, study.seed});
}

/// Steps of the golden ratio spread any number of tasks evenly, and fall in with no axis.
Places spread_over(std::uint64_t size) {
  constexpr std::uint64_t most = 1 << 16;
  Places places;
  for (std::uint64_t step = 0; step < std::min(size, most); ++step) {
    const double place = std::fmod(0.5 + static_cast<double>(step) * std::numbers::phi, 1);
    places.push_back(static_cast<std::uint64_t>(place * static_cast<double>(size)));
  }
  return places;
}

struct Trial {
  double seconds = 0;
  /// The job's guess for the same batches.
  double guess = 0;
  double longest_task = 0;
  /// Of the finished tasks.
  double array_bytes = 0;
  /// The tasks that escaped or settled, which a later end would not have made longer, and the others.
  Places ended_early;
  Places lasted;
  /// The tasks that were under way when the trial was cut short.
  std::uint64_t unfinished = 0;

  double finished() const { return static_cast<double>(ended_early.size() + lasted.size()); }
  bool has_used(const Budget& budget) const {
    constexpr std::size_t few = 30;
    const bool are_rare = lasted.size() < std::min(few, ended_early.size());
    return unfinished > 0 || seconds >= std::max(budget.enough, are_rare ? budget.for_rare_tasks : 0);
  }
  /// A trial that was cut short shows only the least that the tasks take.
  double over_guess() const { return std::max(seconds / guess, unfinished > 0 ? 1.0 : 0.0); }
};

/// A job that follows orbits to `t_end` says in `t_reached` where it left each.
bool has_ended_early(const sweep::Plan& plan, const Records& records, std::size_t row) {
  const Settings& settings = plan.settings_of(plan.blocks().front());
  const std::vector<ColumnSpec>& columns = plan.jobs().front().columns;
  const auto column = std::ranges::find(columns, "t_reached", &ColumnSpec::name);
  if (column == columns.end() || !settings.has("t_start") || !settings.has("t_end") ||
      settings.is("t_end", "auto"))
    return records.status(row) == Status::escaped || records.status(row) == Status::non_finite;
  const double reached = records.cells(row)[static_cast<std::size_t>(column - columns.begin())];
  const double start = settings.real("t_start");
  // Short of the end by more than rounding.
  return (reached - start) / (settings.real("t_end") - start) < 0.999;
}

void run_batch(const sweep::Plan& plan, std::span<const std::uint64_t> places, const StopFlag& stop,
               Trial& trial) {
  const sweep::Block& block = plan.blocks().front();
  std::vector<sweep::TaskRange> ranges;
  for (const std::uint64_t place : places) ranges.push_back({place, 1});
  const sweep::Tasks tasks = plan.gather(ranges);
  const Stopwatch watch;
  const Records records = sweep::execute(plan, block, tasks.points, tasks.ids, stop);
  trial.seconds += watch.seconds();
  trial.guess += guess_for(block, places.size());
  for (std::size_t row = 0; row < places.size(); ++row) {
    if (records.status(row) == Status::pending) {
      trial.unfinished = std::min(trial.unfinished + 1, lanes_of(block));
      continue;
    }
    for (std::size_t array = 0; array < block.arrays.size(); ++array)
      trial.array_bytes += static_cast<double>(records.array(row, array).size_bytes());
    (has_ended_early(plan, records, row) ? trial.ended_early : trial.lasted).push_back(places[row]);
    if (lanes_of(block) == 1) trial.longest_task = std::fmax(trial.longest_task, records.seconds(row));
  }
}

enum class Batches { doubling, equal };

/// Runs the first of these tasks of the plan's one block.
Trial run_trial(const sweep::Plan& plan, std::span<const std::uint64_t> places, const Budget& budget,
                std::uint64_t first_batch, Batches batches = Batches::doubling) {
  const std::uint64_t most = most_tasks_per_chunk(plan, plan.blocks().front());
  StopFlag stop;
  std::future<Trial> running = std::async(std::launch::async, [&] {
    Trial trial;
    for (std::uint64_t count = first_batch; !places.empty() && !trial.has_used(budget);
         count *= batches == Batches::doubling ? 2 : 1) {
      count = std::min({count, most, places.size()});
      run_batch(plan, places.first(count), stop, trial);
      places = places.subspan(count);
    }
    return trial;
  });
  if (running.wait_for(std::chrono::duration<double>(budget.patience)) == std::future_status::timeout)
    stop.request();
  return running.get();
}

/// The places, repeated if need be, to a multiple of the lanes.
Places filling_lanes(Places places, const sweep::Block& block) {
  for (std::size_t next = 0; places.size() % lanes_of(block) != 0; ++next) places.push_back(places[next]);
  return places;
}

/// Where few tasks last, they leave lanes of their chunk idle, and cost more than in full lanes by this
/// factor. It is found in the pilot's chunks around some that lasted, whose tasks take `seconds` each in full
/// lanes.
double idle_lanes_factor(const sweep::Plan& pilot, const Places& lasted, std::uint64_t chunk,
                         double seconds) {
  constexpr std::size_t most_chunks = 12;
  constexpr Budget for_a_chunk{0.05, for_pilot.patience};
  const sweep::Block& block = pilot.blocks().front();
  const Places examples = filling_lanes(lasted, block);
  const Stopwatch watch;
  double sum = 0;
  std::size_t chunks = 0;
  for (; chunks < std::min(lasted.size(), most_chunks) && watch.seconds() < for_pilot.for_rare_tasks;
       ++chunks) {
    const std::uint64_t first = lasted[chunks] / chunk * chunk;
    const std::uint64_t count = std::min(chunk, block.tasks.count - first);
    Places places = spread_over(count);
    for (std::uint64_t& place : places) place += first;
    const Trial trial = run_trial(pilot, places, for_a_chunk, lanes_of(block));
    const double share = static_cast<double>(trial.lasted.size()) / std::max(trial.finished(), 1.0);
    const auto lasting =
        std::clamp<std::uint64_t>(std::llround(share * static_cast<double>(count)), 1, lanes_of(block));
    const Trial alone = run_trial(pilot, std::span(examples).first(lasting), for_a_chunk, lasting);
    sum += std::max(1.0, alone.seconds / (static_cast<double>(lasting) * seconds));
  }
  return sum / static_cast<double>(chunks);
}

/// The seconds of one task in full lanes, and of the longest.
struct TaskTimes {
  double mean = 0;
  double longest = 0;
};

/// Runs the tasks at their full length, since they may yet end early. Those that outlast the trial are taken
/// to last to the end, and so to take `to_the_end` seconds each.
TaskTimes try_in_full(const sweep::Plan& full, const Places& places, double to_the_end) {
  // With these waiting, quick tasks make way until long ones hold every lane.
  constexpr std::uint64_t fills = 4;
  const sweep::Block& block = full.blocks().front();
  const auto lanes = static_cast<double>(lanes_of(block));
  const Trial trial = run_trial(full, filling_lanes(places, block), for_full_length, fills * lanes_of(block));
  const auto unfinished = static_cast<double>(trial.unfinished);
  const double mean =
      std::max(trial.seconds + seconds_per_stored_byte * trial.array_bytes, unfinished * to_the_end) /
      (trial.finished() + unfinished);
  const bool any_lasts = trial.unfinished > 0 || !trial.lasted.empty();
  return {mean, std::max(trial.longest_task, lanes * std::max(mean, any_lasts ? to_the_end : 0))};
}

/// The job's guess grows with the length of an orbit, but the time of one that escapes does not. So the tasks
/// that ended early in the pilot and those that lasted are timed apart.
Correction allow_for_early_ends(const sweep::Plan& full, const sweep::Plan& pilot, const Trial& first) {
  const sweep::Block& block = full.blocks().front();
  const double guess = guess_for_one(block);
  TaskTimes times;
  if (!first.ended_early.empty()) {
    times = try_in_full(full, first.ended_early, 0);
    times.mean *= static_cast<double>(first.ended_early.size()) / first.finished();
  }
  if (!first.lasted.empty()) {
    const bool is_mixed = !first.ended_early.empty();
    const Trial lasting =
        is_mixed ? run_trial(pilot, filling_lanes(first.lasted, block), for_pilot, lanes_of(block)) : first;
    const TaskTimes own = try_in_full(full, first.lasted, lasting.over_guess() * guess);
    const double idle = is_mixed
                            ? idle_lanes_factor(pilot, first.lasted, most_tasks_if_quick(full, block),
                                                lasting.over_guess() * guess_for_one(pilot.blocks().front()))
                            : 1;
    times.mean += idle * own.mean * static_cast<double>(first.lasted.size()) / first.finished();
    times.longest = std::max(times.longest, own.longest);
  }
  return {times.mean / guess, times.longest / guess_for(block, 1)};
}

/// For orbits that choose their own lengths, one of which can be a thousand times another. A small batch
/// would mostly wait for its longest orbit, so this counts the tasks that a large one finishes in a given
/// time.
Correction measure_throughput(const sweep::Plan& plan) {
  constexpr std::uint64_t least_fills = 16;
  constexpr double longest_over_mean = 10;
  constexpr std::array budgets{Budget{0.8, 1.2}, Budget{0.8, 4}};
  const sweep::Block& block = plan.blocks().front();
  const auto lanes = static_cast<double>(lanes_of(block));
  const std::uint64_t batch = std::max(least_fills * lanes_of(block), most_tasks_if_quick(plan, block));
  Trial trial;
  for (const Budget& budget : budgets) {
    trial = run_trial(plan, spread_over(block.tasks.count), budget, batch, Batches::equal);
    if (trial.unfinished == 0 || trial.finished() >= 2 * lanes) break;
  }
  // Those under way were half done, on average. If few have finished, that says little.
  const double tasks = trial.finished() + static_cast<double>(trial.unfinished) / 2;
  const bool says_little = trial.unfinished > 0 && trial.finished() < lanes;
  const double mean = std::max(trial.seconds / tasks / guess_for_one(block), says_little ? 1.0 : 0.0);
  // A block that leaves lanes empty is charged for them by its guess.
  const double filled =
      static_cast<double>(block.tasks.count) * guess_for_one(block) / guess_for(block, block.tasks.count);
  return {mean * filled,
          std::max(mean * filled, std::min(trial.seconds / guess_for(block, 1), longest_over_mean * mean))};
}

}  // namespace

double guess_for(const sweep::Block& block, std::uint64_t tasks) {
  const std::uint64_t lanes = lanes_of(block);
  const std::uint64_t fills = (tasks + lanes - 1) / lanes;
  return std::max(block.demand.seconds, 1e-9) * static_cast<double>(fills * lanes);
}

Correction try_block(const sweep::Plan& plan, const sweep::Block& block) {
  const Job& job = *plan.study().jobs[block.job].job;
  const Settings& settings = plan.settings_of(block);
  const sweep::Plan pilot = plan_with(plan, block, job.pilot(plan.study().subject.of(settings), settings));
  const sweep::Block& brief = pilot.blocks().front();
  const bool is_shortened = pilot.settings_of(brief) != settings;
  // A stochastic job is a fit, whose time does not hang on how an orbit ends.
  const bool follows_orbits = !job.info().stochastic;
  if (follows_orbits && !is_shortened && lanes_of(brief) > 1) return measure_throughput(pilot);
  const Trial trial = run_trial(pilot, spread_over(brief.tasks.count), for_pilot, lanes_of(brief));
  if (follows_orbits && is_shortened && trial.unfinished == 0) {
    const sweep::Plan full = plan_with(plan, block, settings);
    if (block.tasks.count >= lanes_of(block)) return allow_for_early_ends(full, pilot, trial);
    // They are one batch, which lasts if any of them does.
    Places all(block.tasks.count);
    std::iota(all.begin(), all.end(), 0);
    const Trial whole = run_trial(full, all, for_full_length, lanes_of(block));
    if (whole.unfinished == 0) return {whole.over_guess(), whole.over_guess()};
  }
  return {trial.over_guess(), std::max(trial.over_guess(), trial.longest_task / guess_for(brief, 1))};
}

}  // namespace dynasweep::cluster
