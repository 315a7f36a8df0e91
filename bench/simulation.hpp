#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <queue>
#include <tuple>
#include <vector>

#include "cluster/scheduler.hpp"

namespace dynasweep::bench {

struct Network {
  /// From sending a message until the other side, which sleeps between polls, has it.
  double latency = 0;
  /// What the master spends on one report and its answer. It serves one at a time.
  double service = 0;
};

struct Simulated {
  double seconds = 0;
  /// The part of all ranks' time that went into tasks.
  double busy = 0;
  std::uint64_t chunks = 0;
};

/// Drives the real scheduler with a simulated clock. `time_of` says how long a rank takes for a chunk.
inline Simulated simulate(std::vector<cluster::Workload> workloads, std::size_t ranks, const Network& network,
                          const std::function<double(const cluster::Chunk&)>& time_of) {
  cluster::Scheduler scheduler(std::move(workloads), ranks);
  // When it reaches the master, from which rank, and how long its chunk took.
  using Report = std::tuple<double, std::size_t, double>;
  std::priority_queue<Report, std::vector<Report>, std::greater<>> reports;
  std::vector<double> free_at(ranks);
  Simulated result;
  double work = 0;
  const auto hand_out = [&](std::size_t rank) {
    const std::optional<cluster::Chunk> chunk = scheduler.assign(rank);
    if (!chunk) return false;
    const double seconds = time_of(*chunk);
    result.seconds += network.service;
    free_at[rank] = std::max(free_at[rank], result.seconds + network.latency) + seconds;
    reports.emplace(free_at[rank] + network.latency, rank, seconds);
    work += seconds;
    ++result.chunks;
    return true;
  };
  for (std::size_t turn = 0; turn < 2 * ranks; ++turn) hand_out(turn % ranks);
  while (!reports.empty()) {
    const auto [arrival, rank, seconds] = reports.top();
    reports.pop();
    result.seconds = std::max(result.seconds, arrival);
    scheduler.finish(rank, seconds);
    while (hand_out(rank)) {
    }
  }
  result.busy = work / (result.seconds * static_cast<double>(ranks));
  return result;
}

}  // namespace dynasweep::bench
