#include "dynasweep/report/grouped_table.hpp"

#include <fmt/format.h>

#include "dynasweep/report/words.hpp"
#include "dynasweep/sweep/subject.hpp"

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
  if (inferred_mark(selection_.group()) != nullptr)
    put(count_heading("inferred"), static_cast<double>(counts.inferred));
}

void GroupedTable::put_median(const Heading& heading, RowSpan rows) {
  Heading shown = heading;
  shown.name = selection_.group().job_column(heading.name);
  if (selection_.group().find(shown.name) != nullptr) put(shown, median(values(heading.name, rows)));
}

std::vector<Rows> GroupedTable::points_with_repeats(const Column& column, RowSpan rows) {
  if (!point_keys_) {
    const Rows all = selection_.all_rows();
    const Words files = contested(selection_, all, {column_name_of(data_file_setting)});
    // Most large sweeps have one run at each point, and are spared the grouping.
    const bool has_repeats =
        !distinguishing(selection_, all, variant_keys(selection_, all) + Words{"repeat"}, keys_).empty();
    point_keys_ = has_repeats ? point_axes(selection_, all) + files : Words{};
  }
  if (point_keys_->empty()) return {};
  Rows valued(rows.begin(), rows.end());
  std::erase_if(valued, [&](std::size_t row) { return std::isnan(column.values[row]); });
  std::vector<Rows> points = group_rows(selection_, valued, *point_keys_);
  if (points.size() < 2 || points.size() == valued.size()) return {};
  note("An interval counts each point once, however many runs it has; that of a median takes six points.");
  return points;
}

SampleSummary GroupedTable::summary(const Column& column, RowSpan rows, const Words& statistics) {
  SampleSummary runs = summarise(values_of(column, rows));
  if (!contains(statistics, "median_ci") && !contains(statistics, "mean_ci")) return runs;
  const std::vector<Rows> points = points_with_repeats(column, rows);
  if (points.empty()) return runs;
  Numbers medians;
  Numbers means;
  for (const Rows& repeats : points) {
    const SampleSummary point = summarise(values_of(column, repeats));
    medians.push_back(point.median);
    means.push_back(point.mean);
  }
  runs.median_interval = summarise(medians).median_interval;
  runs.mean_interval = summarise(means).mean_interval;
  return runs;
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
