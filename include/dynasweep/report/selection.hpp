#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dynasweep/report/job_group.hpp"

namespace dynasweep::report {

class Filter;
enum class Truth : std::uint8_t;

using Rows = std::vector<std::size_t>;
using RowSpan = std::span<const std::size_t>;

/// The tasks of a group of jobs that meet a condition, pending ones included.
///
/// A column that the jobs lack is joined by point from another job, as `COLUMN` or as `JOB.COLUMN`.
/// `R:5` is the column R in five bins of equal width.
class Selection {
 public:
  /// Each read is a pass over the archive, so name in `wanted` what will be used. The rest is read on demand.
  Selection(JobGroup group, std::string_view where, const Words& wanted, Cells cells = Cells::meaningful);

  Selection(Selection&&) = default;

  const JobGroup& group() const { return group_; }
  std::size_t size() const { return tasks_.size(); }
  Rows all_rows() const;
  Rows finished_rows() const;
  /// The tasks left out because they have no value for the condition to test.
  std::size_t untested() const { return untested_; }

  const std::vector<TaskId>& tasks() const { return tasks_; }
  Status status(std::size_t row) const { return static_cast<Status>(static_cast<int>(status_->values[row])); }
  /// Whether `refine` left the task out, so that any status and results are those of its neighbours.
  bool is_inferred(std::size_t row) const { return inferred_ != nullptr && inferred_->values[row] == 1; }
  /// For each refined job that has lent a column so far, the name under which it lends its `inferred`.
  const Words& lenders_marks() const { return lenders_marks_; }
  const StoredJob& job_of(std::size_t row) const { return *locate(row).first; }
  /// Stays valid as long as the selection.
  const Column& column(const std::string& name) const;
  /// A setting or result by the name that its job declares, even where a parameter has that name.
  const Column& job_column(std::string_view declared) const { return column(group_.job_column(declared)); }
  /// Reads in one pass those of the names that are the jobs' own columns.
  void load(const Words& names) const;
  /// Without rows if the task stored none.
  Array array(std::size_t row, std::string_view name) const;

 private:
  /// A row's job, and its place among that job's tasks.
  std::pair<const StoredJob*, std::size_t> locate(std::size_t row) const;
  void keep(std::vector<Column> columns) const;
  void take(Frame frame);
  /// The rows that meet the condition, among those from row `first` of the group on. It notes them.
  Rows choose(const std::vector<Truth>& answers, std::size_t first);
  void read_chosen(Filter& filter, const Words& wanted);
  void read_all_and_choose(Filter& filter);

  JobGroup group_;
  Cells cells_;
  /// For each job, the row of the group at which the next starts.
  Rows job_ends_;
  std::vector<TaskId> tasks_;
  bool filtered_ = false;
  /// If filtered, each row's place among all the group's rows.
  Rows source_rows_;
  std::size_t untested_ = 0;
  mutable std::map<std::string, Column> columns_;
  const Column* status_ = nullptr;
  const Column* inferred_ = nullptr;
  mutable Words lenders_marks_;
};

/// The column `inferred` of the group's refined jobs; null if it has none.
const ColumnSpec* inferred_mark(const JobGroup& group);

}  // namespace dynasweep::report
