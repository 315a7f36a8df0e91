#pragma once

#include <string>
#include <vector>

#include "dynasweep/report/tabulate.hpp"
#include "grouping.hpp"

namespace dynasweep {

/// A selection in groups, one for each row or block of a table.
class GroupedTable {
 public:
  GroupedTable(const Selection& selection, Words keys, const std::string& subject);

  const std::vector<Rows>& groups() const { return groups_; }
  const Words& keys() const { return keys_; }
  Numbers values(const std::string& column, RowSpan rows) const {
    return values_of(selection_.column(column), rows);
  }

  /// Starts a row with the keys of these rows.
  TableRow& add_row(RowSpan rows);
  void put(const Heading& heading, Cell cell) { table_.put(heading, std::move(cell)); }
  /// Runs and failures, and pending tasks if the selection has any.
  void put_tally(RowSpan rows);
  /// Nothing if the jobs lack the column.
  void put_median(const Heading& heading, RowSpan rows);
  void put_statistics(const SampleSummary& summary, const Words& statistics);
  void note(const std::string& sentence);

  /// Adds notes on failed and pending tasks, and on settings that a row pools.
  Table finish(const Words& also_apart = {});

 private:
  const Selection& selection_;
  Words keys_;
  std::vector<Rows> groups_;
  bool any_pending_;
  Table table_;
};

inline Heading key_heading(std::string name) { return {.name = std::move(name), .style = CellStyle::key}; }
inline Heading count_heading(std::string name) {
  return {.name = std::move(name), .style = CellStyle::count};
}
Cell cell_of(const Column& column, std::size_t row);
/// A number, or a range for `quartiles`, `median_ci` and `mean_ci`.
Cell statistic(const SampleSummary& summary, const std::string& name);

// For any job.
Table statistics_table(const Selection& selection, const Words& keys, const Words& metrics,
                       const Words& statistics);
Table shares_table(const Selection& selection, const Words& keys, const std::string& metric);
Table pivot_table(const Selection& selection, const Words& keys, const std::string& across,
                  const std::string& metric, const std::string& statistic_name);
Table tasks_table(const Selection& selection, const Words& metrics);
Table variables_table(const Selection& selection, const Words& keys, const Words& statistics);

// For `ffnn` and `legendre`.
Table comparison_table(const Selection& selection, const Words& by);

// For `lenn`.
Table solver_table(const Selection& selection, const Words& by);
Table solution_table(const Selection& selection, const Words& by, const std::string& task);
Table errors_table(const Selection& selection, const Words& by, const Words& statistics);

}  // namespace dynasweep
