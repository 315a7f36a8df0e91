#pragma once

#include <vector>

#include "dynasweep/sweep/plan.hpp"

namespace dynasweep::cluster {

/// On this machine's processor.
struct BlockCost {
  /// Of all its tasks, on one core.
  double seconds = 0;
  /// Of the least that a rank must run without a stop to have a result: one task, or one in each lane.
  double longest_seconds = 0;
};

/// A cost for each block, from short trials at points spread over the study. It takes a few seconds at most
/// for each job.
std::vector<BlockCost> estimate_costs(const sweep::Plan& plan);

/// The most that a rank holds while it runs the block.
double memory_per_rank(const sweep::Plan& plan, const sweep::Block& block);
/// Throws an InputError if a rank would need more memory than this machine has.
void require_memory(const sweep::Plan& plan, const std::string& study_file);

}  // namespace dynasweep::cluster
