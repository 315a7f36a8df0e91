#pragma once

#include <cstdint>

#include "dynasweep/sweep/plan.hpp"

namespace dynasweep::cluster {

/// For writing, syncing and checking.
inline constexpr double seconds_per_stored_byte = 1.5e-9;

/// Measured time over the job's guess.
struct Correction {
  double mean = 1;
  double longest = 1;
};

/// The job's guess for this many tasks. A batch that leaves lanes empty takes as long as one that fills them.
double guess_for(const sweep::Block& block, std::uint64_t tasks);

/// Times some of the block's tasks, for a few seconds at most.
Correction try_block(const sweep::Plan& plan, const sweep::Block& block);

}  // namespace dynasweep::cluster
