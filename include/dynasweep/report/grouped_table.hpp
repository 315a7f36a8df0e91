#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dynasweep/report/grouping.hpp"
#include "dynasweep/report/table.hpp"

namespace dynasweep::report {

/// A selection in groups, one for each row or block of a table.
class GroupedTable {
 public:
  /// The title is the jobs' names and `subject`.
  GroupedTable(const Selection& selection, Words keys, const std::string& subject);

  const std::vector<Rows>& groups() const { return groups_; }
  const Words& keys() const { return keys_; }
  /// Of a setting or result, by the name that its job declares.
  Numbers values(const std::string& column, RowSpan rows) const {
    return values_of(selection_.job_column(column), rows);
  }

  /// Starts a row with the keys of these rows.
  TableRow& add_row(RowSpan rows);
  void put(const Heading& heading, Cell cell) { table_.put(heading, std::move(cell)); }
  /// Runs and failures, and pending tasks if the selection has any.
  void put_tally(RowSpan rows);
  /// Of the column that the heading names. Nothing if the jobs lack it.
  void put_median(const Heading& heading, RowSpan rows);
  /// Of a column's values in these rows. Runs at one point are not independent, so where there are several
  /// points, the intervals among `statistics` are over each point's median or mean.
  SampleSummary summary(const Column& column, RowSpan rows, const Words& statistics);
  /// The rows with a value in the column, for each point or data file. Empty unless there are several points
  /// and more runs than points, and then it adds a note.
  std::vector<Rows> points_with_repeats(const Column& column, RowSpan rows);
  void put_statistics(const SampleSummary& summary, const Words& statistics);
  void note(const std::string& sentence);
  /// Says so if failed runs have values in these columns.
  void note_failed_values(const Words& columns);

  /// Adds notes on failed and pending tasks, and on settings that a row pools.
  Table finish(const Words& also_apart = {});

 private:
  const Selection& selection_;
  Words keys_;
  std::vector<Rows> groups_;
  bool any_pending_;
  /// Found when first needed.
  std::optional<Words> point_keys_;
  Table table_;
};

inline Heading key_heading(std::string name) { return {.name = std::move(name), .style = CellStyle::key}; }
inline Heading count_heading(std::string name) {
  return {.name = std::move(name), .style = CellStyle::count};
}
Cell cell_of(const Column& column, std::size_t row);
/// What `--stats` takes.
const Words& statistic_names();
/// A number, or a range for `quartiles`, `median_ci` and `mean_ci`.
Cell statistic(const SampleSummary& summary, const std::string& name);

}  // namespace dynasweep::report
