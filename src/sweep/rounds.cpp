#include "dynasweep/sweep/rounds.hpp"

#include <bit>

namespace dynasweep::sweep {

// A finding is a task, its status, and the bits of each refined column.
void add_findings(const Plan& plan, std::span<const TaskRange> ranges, const Records& records,
                  Findings& findings) {
  const Refine& refine = plan.jobs()[plan.block_of(ranges.front().first).job].refine;
  if (!refine.is_on()) return;
  std::vector<std::size_t> columns;
  for (const std::string& name : refine.columns) columns.push_back(records.column(name));
  std::size_t row = 0;
  for (const TaskRange& range : ranges) {
    for (std::uint64_t task = range.first; task < range.end(); ++task, ++row) {
      if (records.status(row) == Status::pending) continue;
      findings.insert(findings.end(), {task, static_cast<std::uint64_t>(records.status(row))});
      for (const std::size_t column : columns)
        findings.push_back(std::bit_cast<std::uint64_t>(records.cells(row)[column]));
    }
  }
}

Rounds::Rounds(const Plan& plan) : plan_(&plan) {
  for (std::size_t job = 0; job < plan.jobs().size(); ++job) {
    if (const Refine& refine = plan.jobs()[job].refine; refine.is_on()) by_job_.try_emplace(job, refine.axes);
  }
}

Refinement* Rounds::of_job(std::size_t job) {
  const auto found = by_job_.find(job);
  return found == by_job_.end() ? nullptr : &found->second;
}

void Rounds::record(std::span<const std::uint64_t> findings) {
  for (auto word = findings.begin(); word != findings.end();) {
    const std::uint64_t task = *word++;
    const std::size_t index = plan_->block_of(task).job;
    const PlannedJob& job = plan_->jobs()[index];
    Outcome outcome{static_cast<Status>(*word++), Numbers(job.refine.columns.size())};
    for (double& value : outcome.values) value = std::bit_cast<double>(*word++);
    by_job_.at(index).record(task - job.tasks.first, outcome);
  }
}

std::vector<TaskRange> Rounds::next() {
  std::vector<TaskRange> ranges;
  for (auto& [job, refinement] : by_job_) {
    for (const std::uint64_t cell : refinement.advance())
      plan_->append(plan_->jobs()[job].tasks.first + cell, ranges);
  }
  return ranges;
}

}  // namespace dynasweep::sweep
