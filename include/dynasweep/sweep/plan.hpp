#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "dynasweep/sweep/study.hpp"

namespace dynasweep::sweep {

/// Consecutive tasks, by their index in the plan.
struct TaskRange {
  std::uint64_t first = 0;
  std::uint64_t count = 0;

  std::uint64_t end() const { return first + count; }
  bool operator==(const TaskRange&) const = default;
};

inline std::uint64_t count_tasks(std::span<const TaskRange> ranges) {
  std::uint64_t count = 0;
  for (const TaskRange& range : ranges) count += range.count;
  return count;
}

/// A job of the study, with what all its variants give.
struct PlannedJob {
  TaskRange tasks;
  /// The result columns of all its variants. A variant's rows are `missing` in those that it lacks.
  std::vector<ColumnSpec> columns;
  /// The values at which its settings stay out of the ids.
  Settings implied;
  Refine refine;
};

/// The tasks of one job and one combination of settings: every repeat at every point, repeats fastest.
struct Block {
  TaskRange tasks;
  std::size_t job = 0;
  std::size_t variant = 0;
  Settings descriptions;
  /// The arrays that are kept: the same for each block of a job, but for `open_ended` and `max_rows`, which
  /// may be 0.
  std::vector<ArraySpec> arrays;
  Demand demand;
  /// The part of the id that its tasks share.
  Digest digest;
};

/// The inputs of a range of tasks. It can be moved but not copied, as `points` look into `coordinates`.
struct Tasks {
  Tasks() = default;
  Tasks(Tasks&&) = default;
  Tasks& operator=(Tasks&&) = default;

  std::vector<TaskId> ids;
  std::vector<Point> points;
  std::vector<std::uint64_t> repeats;
  std::vector<double> coordinates;
};

/// Numbers a study's tasks in study order: by job, combination of settings, point and repeat.
class Plan {
 public:
  /// Throws an InputError if two columns of a job would have one name.
  explicit Plan(Study study);

  const Study& study() const { return study_; }
  std::uint64_t size() const { return jobs_.empty() ? 0 : jobs_.back().tasks.end(); }
  /// Whether a job has `refine`, so that fewer tasks may run.
  bool is_refined() const;
  /// In the order of the study's jobs.
  const std::vector<PlannedJob>& jobs() const { return jobs_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  const Block& block_of(std::uint64_t task) const;
  const Settings& settings_of(const Block& block) const {
    return study_.jobs[block.job].variants[block.variant];
  }

  /// A column for each coordinate of a point: the parameters, then `x_0` and so on.
  const std::vector<ColumnSpec>& point_columns() const { return point_columns_; }
  /// Of the equations or the data.
  const Digest& subject_digest() const { return subject_digest_; }
  /// Equal for plans with the same tasks in the same order, under the same names, with the same arrays and
  /// refined alike.
  Digest fingerprint() const;

  /// The range must lie within one block.
  Tasks tasks(TaskRange range) const;
  /// Gathers ranges of one block, so that the scattered tasks of an extended study still fill SIMD lanes.
  Tasks gather(std::span<const TaskRange> ranges) const;
  /// Adds a task behind the ranges, and keeps each of them within one block.
  void append(std::uint64_t task, std::vector<TaskRange>& ranges) const;

 private:
  void add_job(std::size_t index);

  Study study_;
  Digest subject_digest_;
  std::vector<ColumnSpec> point_columns_;
  std::vector<PlannedJob> jobs_;
  std::vector<Block> blocks_;
};

/// The column of a variable's initial value.
inline std::string initial_column_name(const std::string& variable) { return variable + "_0"; }

}  // namespace dynasweep::sweep
