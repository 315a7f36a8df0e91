#include "cluster/scheduler.hpp"

#include <algorithm>
#include <cmath>

namespace dynasweep::cluster {
namespace {

/// A kill loses the chunks in hand, which bounds them from above.
constexpr double usual_chunk_seconds = 0.5;
constexpr double longest_chunk_seconds = 4;
/// Lanes idle at the end of a batch, so a batch should fill them many times over. An orbit whose
/// length is its own choice may take twenty times as long as the others.
constexpr double fills_per_chunk = 64;
/// From below they are bounded by the cost of a message, to the rank and to the master that serves all ranks.
constexpr double shortest_chunk_seconds = 2e-3;
constexpr double shortest_chunk_seconds_per_rank = 100e-6;
/// A chunk is at most this part of the work that is left for each rank.
constexpr double part_of_share = 1.0 / 3;
/// A guess can be far off, so a chunk exceeds the largest measured one only by this factor.
constexpr double fastest_growth = 4;
/// Tasks that ended early, as escaped orbits do, say little about the next. However fast they were, a chunk
/// takes no more than this many times its bound if its tasks last as long as guessed.
constexpr double most_optimism = 8;
/// How much of the past a report leaves in the estimate.
constexpr double memory = 0.8;

double unit_weight(const Workload& block) {
  return block.demand.seconds * static_cast<double>(block.demand.lanes);
}

/// A batch that leaves lanes empty takes as long as one that fills them.
double weight_of(const Workload& block, std::uint64_t tasks) {
  const std::uint64_t units = (tasks + block.demand.lanes - 1) / block.demand.lanes;
  return unit_weight(block) * static_cast<double>(units);
}

}  // namespace

double record_bytes(const sweep::Plan& plan, const sweep::Block& block) {
  constexpr std::size_t bookkeeping = 16;
  std::size_t values = bookkeeping + plan.point_columns().size() + plan.jobs()[block.job].columns.size();
  for (const ArraySpec& array : block.arrays) values += array.max_rows * array.columns.size();
  return static_cast<double>(values * sizeof(double));
}

std::uint64_t most_tasks_per_chunk(const sweep::Plan& plan, const sweep::Block& block) {
  constexpr double most_bytes = 64e6;
  constexpr double most_tasks = 4096;
  const double tasks = std::min(most_bytes / record_bytes(plan, block), most_tasks);
  return std::max<std::uint64_t>(static_cast<std::uint64_t>(tasks),
                                 std::max<std::size_t>(block.demand.lanes, 1));
}

std::uint64_t most_tasks_if_quick(const sweep::Plan& plan, const sweep::Block& block) {
  const auto lanes = static_cast<double>(std::max<std::size_t>(block.demand.lanes, 1));
  const double tasks =
      std::max(lanes, most_optimism * usual_chunk_seconds / std::max(block.demand.seconds, 1e-9));
  return std::min({static_cast<std::uint64_t>(tasks), most_tasks_per_chunk(plan, block), block.tasks.count});
}

std::vector<Workload> workloads_of(const sweep::Plan& plan, std::span<const sweep::TaskRange> pending) {
  std::vector<Workload> workloads;
  while (!pending.empty()) {
    const sweep::Block& block = plan.block_of(pending.front().first);
    const auto end = std::partition_point(pending.begin(), pending.end(), [&](const sweep::TaskRange& range) {
      return range.first < block.tasks.end();
    });
    workloads.push_back({block.job, {pending.begin(), end}, block.demand, most_tasks_per_chunk(plan, block)});
    pending = {end, pending.end()};
  }
  return workloads;
}

double Scheduler::Queue::unit_seconds() const { return unit_weight(blocks[block]) * seconds_per_weight(); }

double Scheduler::Queue::take(double weight, Chunk& chunk) {
  double total = 0;
  // The part of a rank's room for records that is still free.
  double room = 1;
  while (!is_empty()) {
    const Workload& head = blocks[block];
    const auto most_tasks = static_cast<double>(head.most_tasks);
    const double units = std::min((weight - total) / unit_weight(head),
                                  room * most_tasks / static_cast<double>(head.demand.lanes));
    if (units < 1 && !chunk.empty()) break;
    const std::uint64_t tasks =
        take_from_block(static_cast<std::uint64_t>(std::max(units, 1.0)) * head.demand.lanes, chunk);
    total += weight_of(head, tasks);
    room -= static_cast<double>(tasks) / most_tasks;
    if (!head.ranges.empty()) break;
    ++block;
  }
  weight_left = is_empty() ? 0 : std::max(0.0, weight_left - total);
  weight_out += total;
  return total;
}

std::uint64_t Scheduler::Queue::take_from_block(std::uint64_t tasks, Chunk& chunk) {
  std::span<const sweep::TaskRange>& ranges = blocks[block].ranges;
  std::uint64_t total = 0;
  while (total < tasks && !ranges.empty()) {
    const std::uint64_t count = std::min(tasks - total, ranges.front().count - taken);
    chunk.push_back({ranges.front().first + taken, count});
    total += count;
    taken += count;
    if (taken < ranges.front().count) break;
    ranges = ranges.subspan(1);
    taken = 0;
  }
  return total;
}

Scheduler::Scheduler(std::vector<Workload> workloads, std::size_t ranks) : held_(ranks) {
  add(std::move(workloads));
}

void Scheduler::add(std::vector<Workload> workloads) {
  for (Queue& queue : queues_) {
    queue.blocks.clear();
    queue.block = 0;
  }
  for (Workload& block : workloads) {
    block.demand.seconds = std::clamp(block.demand.seconds, 1e-9, 1e15);
    block.demand.lanes = std::max<std::size_t>(block.demand.lanes, 1);
  }
  std::stable_sort(workloads.begin(), workloads.end(),
                   [](const Workload& a, const Workload& b) { return unit_weight(a) > unit_weight(b); });
  for (const Workload& block : workloads) {
    queues_.resize(std::max(queues_.size(), block.job + 1));
    queues_[block.job].blocks.push_back(block);
    queues_[block.job].weight_left += weight_of(block, sweep::count_tasks(block.ranges));
  }
}

std::optional<Chunk> Scheduler::assign(std::size_t rank) {
  Queue* longest = nullptr;
  double share = 0;
  for (Queue& queue : queues_) {
    if (queue.is_empty()) continue;
    share += queue.weight_left * queue.seconds_per_weight() / static_cast<double>(held_.size());
    if (longest == nullptr || queue.unit_seconds() > longest->unit_seconds()) longest = &queue;
  }
  std::vector<Held>& held = held_[rank];
  if (longest == nullptr || held.size() == 2) return std::nullopt;
  if (!held.empty()) {
    // A long chunk that waits behind another could have been running on a rank that has fallen idle.
    const double running = held.front().weight * queues_[held.front().queue].seconds_per_weight();
    const double most = std::clamp(share / 2, 4 * shortest_chunk_seconds, 2 * usual_chunk_seconds);
    if (running + longest->unit_seconds() > most) return std::nullopt;
  }
  Chunk chunk;
  const double weight = longest->take(chunk_weight(*longest, share), chunk);
  held.push_back({static_cast<std::size_t>(longest - queues_.data()), weight});
  ++chunks_out_;
  return chunk;
}

double Scheduler::chunk_weight(const Queue& queue, double share) const {
  const bool has_lanes = queue.blocks[queue.block].demand.lanes > 1;
  const double to_fill_lanes = has_lanes ? fills_per_chunk * queue.unit_seconds() : 0;
  const double longest = std::clamp(to_fill_lanes, usual_chunk_seconds, longest_chunk_seconds);
  const double shortest = std::clamp(shortest_chunk_seconds_per_rank * static_cast<double>(held_.size()),
                                     shortest_chunk_seconds, longest_chunk_seconds);
  // A single rank has nobody to finish together with.
  const double seconds =
      held_.size() == 1 ? longest : std::max(shortest, std::min(part_of_share * share, longest));
  return std::min({seconds / queue.seconds_per_weight(), most_optimism * longest,
                   fastest_growth * queue.heaviest_measured});
}

void Scheduler::finish(std::size_t rank, double seconds) {
  const Held held = held_[rank].at(0);
  held_[rank].erase(held_[rank].begin());
  --chunks_out_;
  Queue& queue = queues_[held.queue];
  queue.weight_out -= held.weight;
  queue.heaviest_measured = std::max(queue.heaviest_measured, held.weight);
  // The estimate remembers the last few reports of every rank.
  const double kept = std::pow(memory, 1 / static_cast<double>(held_.size()));
  queue.measured_weight = kept * queue.measured_weight + held.weight;
  queue.measured_seconds = kept * queue.measured_seconds + std::max(seconds, 1e-9);
}

double Scheduler::seconds_left() const {
  double seconds = 0;
  for (const Queue& queue : queues_)
    seconds += (queue.weight_left + queue.weight_out / 2) * queue.seconds_per_weight();
  return std::max(0.0, seconds / static_cast<double>(held_.size()));
}

}  // namespace dynasweep::cluster
