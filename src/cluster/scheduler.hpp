#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "dynasweep/sweep/plan.hpp"

namespace dynasweep::cluster {

/// The pending tasks of one block.
struct Workload {
  std::size_t job = 0;
  std::span<const sweep::TaskRange> ranges;
  Demand demand;
  /// The most tasks whose records a rank should hold for one chunk.
  std::uint64_t most_tasks = 1;
};

/// The ranges must be in order and each within one block, and outlive the result.
std::vector<Workload> workloads_of(const sweep::Plan& plan, std::span<const sweep::TaskRange> pending);
std::uint64_t most_tasks_per_chunk(const sweep::Plan& plan, const sweep::Block& block);
/// About how many a chunk gets when they end far sooner than their job guessed.
std::uint64_t most_tasks_if_quick(const sweep::Plan& plan, const sweep::Block& block);
/// What one task's inputs and results take in memory.
double record_bytes(const sweep::Plan& plan, const sweep::Block& block);

/// Tasks of one job that a rank runs and reports together.
using Chunk = std::vector<sweep::TaskRange>;

/// Decides who runs what. It has no clock and sends no message, so it can be tested and simulated at any
/// size.
///
/// The longest tasks go first. Chunks are sized by time, which the jobs guess and the reports correct, and
/// they shrink towards the end so that all ranks finish together.
class Scheduler {
 public:
  Scheduler(std::vector<Workload> workloads, std::size_t ranks);

  /// Takes a further round of tasks, once all the others have finished. What it has measured still holds.
  void add(std::vector<Workload> workloads);

  /// The rank's next chunk, if it should have one now. A rank that runs a short chunk gets a second, so that
  /// it need not wait for the master in between.
  std::optional<Chunk> assign(std::size_t rank);
  /// The rank has finished the oldest chunk that it holds, in this time.
  void finish(std::size_t rank, double seconds);

  /// Whether no rank holds a chunk.
  bool is_idle() const { return chunks_out_ == 0; }
  /// An estimate of the time until all ranks are done.
  double seconds_left() const;

 private:
  /// A job's blocks, longest first. A weight is a time as the job guesses it.
  struct Queue {
    std::vector<Workload> blocks;
    std::size_t block = 0;
    /// The tasks taken from the block's first range.
    std::uint64_t taken = 0;
    double weight_left = 0;
    double weight_out = 0;
    /// Sums over recent reports.
    double measured_weight = 0;
    double measured_seconds = 0;
    double heaviest_measured = 0;

    bool is_empty() const { return block == blocks.size(); }
    double seconds_per_weight() const { return measured_weight > 0 ? measured_seconds / measured_weight : 1; }
    /// The time of the smallest chunk that is worth running: one task in each lane.
    double unit_seconds() const;
    /// Takes tasks of about this weight, and at least one unit. Returns their weight.
    double take(double weight, Chunk& chunk);
    std::uint64_t take_from_block(std::uint64_t tasks, Chunk& chunk);
  };
  struct Held {
    std::size_t queue = 0;
    double weight = 0;
  };

  double chunk_weight(const Queue& queue, double share) const;

  std::vector<Queue> queues_;
  /// By rank, oldest first.
  std::vector<std::vector<Held>> held_;
  std::size_t chunks_out_ = 0;
};

}  // namespace dynasweep::cluster
