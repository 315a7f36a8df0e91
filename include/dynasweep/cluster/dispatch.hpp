#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "dynasweep/archive/writer.hpp"
#include "dynasweep/cluster/world.hpp"
#include "dynasweep/core/stop.hpp"
#include "dynasweep/sweep/plan.hpp"
#include "dynasweep/sweep/rounds.hpp"

namespace dynasweep::cluster {

/// The master's longest sleep between polls, in seconds. Each poll takes the core from its computing thread
/// for a moment.
inline constexpr double master_pause = 4e-3;

/// Of this run alone.
struct Progress {
  std::uint64_t finished = 0;
  /// Of the finished tasks, those whose status is `error`.
  std::uint64_t errors = 0;
  /// Until the end of the round.
  double seconds_left = 0;
  /// Only refined jobs bring rounds after the first, and with them more tasks.
  std::size_t round = 1;
  std::uint64_t added = 0;
};

/// What a rank works with. When either function below returns, the rank's rows are on the disk.
struct Rank {
  World& world;
  const sweep::Plan& plan;
  archive::ArchiveWriter& writer;
  /// A stop on any rank stops them all.
  StopFlag& stop;
};

/// Hands out the pending tasks and then each further round, and runs its share of them. It calls `show` about
/// ten times a second.
Progress run_master(const Rank& rank, std::span<const sweep::TaskRange> pending, sweep::Rounds& rounds,
                    const std::function<void(const Progress&)>& show);
/// Runs what the master hands out, until it says that all is over.
void run_worker(const Rank& rank);

}  // namespace dynasweep::cluster
