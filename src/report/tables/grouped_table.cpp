#include "dynasweep/report/grouped_table.hpp"

#include <fmt/format.h>

#include "dynasweep/report/words.hpp"

namespace dynasweep::report {

GroupedTable::GroupedTable(const Selection& selection, Words keys, const std::string& subject)
    : selection_(selection), keys_(std::move(keys)) {
  const Rows rows = selection.all_rows();
  groups_ = group_rows(selection, rows, keys_);
  any_pending_ = tally(selection, rows).pending > 0;
  table_.title = fmt::format("{}: {}", selection.group().name(), subject);
}

TableRow& GroupedTable::add_row(RowSpan rows) {
  TableRow& row = table_.add_row();
  for (const std::string& key : keys_) put(key_heading(key), cell_of(selection_.column(key), rows.front()));
  return row;
}

void GroupedTable::put_tally(RowSpan rows) {
  const Tally counts = tally(selection_, rows);
  put(count_heading("runs"), static_cast<double>(counts.finished));
  put(count_heading("failed"), static_cast<double>(counts.failed));
  if (any_pending_) put(count_heading("pending"), static_cast<double>(counts.pending));
}

void GroupedTable::put_median(const Heading& heading, RowSpan rows) {
  Heading shown = heading;
  shown.name = selection_.group().job_column(heading.name);
  if (selection_.group().find(shown.name) != nullptr) put(shown, median(values(heading.name, rows)));
}

void GroupedTable::put_statistics(const SampleSummary& summary, const Words& statistics) {
  for (const std::string& name : statistics) {
    const std::string title = name == "median_ci" ? "95% CI of median"
                              : name == "mean_ci" ? "95% CI of mean"
                                                  : "";
    put({.name = name, .title = title}, statistic(summary, name));
  }
}

void GroupedTable::note(const std::string& sentence) {
  if (!sentence.empty()) add_once(table_.notes, sentence);
}

void GroupedTable::note_failed_values(const Words& columns) {
  for (const std::string& name : columns) {
    const Numbers& values = selection_.column(name).values;
    for (std::size_t row = 0; row < selection_.size(); ++row) {
      if (selection_.status(row) <= Status::ok || std::isnan(values[row])) continue;
      note("Failed runs that gave a value are included.");
      return;
    }
  }
}

Table GroupedTable::finish(const Words& also_apart) {
  const Rows rows = selection_.all_rows();
  if (rows.empty()) table_.notes = {"No task meets the condition."};
  const Words pooled = distinguishing(selection_, rows, variant_keys(selection_, rows), keys_ + also_apart);
  if (!pooled.empty()) note(fmt::format("Pooled over {}; --by keeps them apart.", joined(pooled)));
  note(shortfall(selection_, rows));
  return std::move(table_);
}

Cell cell_of(const Column& column, std::size_t row) {
  const double value = column.values[row];
  if (column.spec.type != ColumnType::label) return value;
  return cell_text(column.spec, value);
}

const Words& statistic_names() {
  static const Words names{"median", "quartiles", "median_ci", "mean", "sd", "mean_ci", "min", "max"};
  return names;
}

Cell statistic(const SampleSummary& summary, const std::string& name) {
  const std::vector<Cell> cells{summary.median,       summary.quartiles,    summary.median_interval,
                                summary.mean,         summary.deviation,    summary.mean_interval,
                                summary.extremes.low, summary.extremes.high};
  return cells.at(index_of(statistic_names(), name));
}

}  // namespace dynasweep::report
