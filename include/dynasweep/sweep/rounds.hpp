#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "dynasweep/sweep/plan.hpp"
#include "dynasweep/sweep/refinement.hpp"

namespace dynasweep::sweep {

/// The outcomes of some tasks of refined jobs, as words that ranks can send.
using Findings = std::vector<std::uint64_t>;

/// Adds those of a batch that was gathered from these ranges. A job without `refine` has none.
void add_findings(const Plan& plan, std::span<const TaskRange> ranges, const Records& records,
                  Findings& findings);

/// Says, round by round, which tasks of a plan's refined jobs must run.
class Rounds {
 public:
  /// For a plan without refined jobs.
  Rounds() = default;
  /// The plan must outlive it.
  explicit Rounds(const Plan& plan);

  /// Null unless the job is refined. Its cells are the job's tasks, counted from the first.
  Refinement* of_job(std::size_t job);
  void record(std::span<const std::uint64_t> findings);
  /// The tasks that the results so far call for, in order and each range within one block. None comes twice.
  std::vector<TaskRange> next();

 private:
  const Plan* plan_ = nullptr;
  std::map<std::size_t, Refinement> by_job_;
};

}  // namespace dynasweep::sweep
