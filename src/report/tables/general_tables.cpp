#include "tables/general_tables.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "dynasweep/report/words.hpp"

namespace dynasweep::report {
namespace {

constexpr std::size_t short_id = 12;

std::string by_phrase(const Words& keys) { return keys.empty() ? "" : " by " + joined(keys); }

std::vector<std::size_t> count_labels(const Column& column, RowSpan rows) {
  std::vector<std::size_t> counts(column.spec.labels.size());
  for (const double label : values_of(column, rows)) ++counts[static_cast<std::size_t>(label)];
  return counts;
}

std::size_t total(const std::vector<std::size_t>& counts) {
  std::size_t sum = 0;
  for (const std::size_t count : counts) sum += count;
  return sum;
}

double share(std::size_t hits, std::size_t trials) {
  return trials == 0 ? missing : static_cast<double>(hits) / static_cast<double>(trials);
}

/// Runs at one point tend to agree, so each point counts as one trial.
std::size_t independent_trials(GroupedTable& table, const Column& column, RowSpan rows, std::size_t trials) {
  const std::size_t points = table.points_with_repeats(column, rows).size();
  return points > 0 ? points : trials;
}

/// A row for each label, when there is nothing to group by.
void put_overall_shares(GroupedTable& table, const Selection& selection, const std::string& metric) {
  const Rows all = selection.all_rows();
  const Column& column = selection.column(metric);
  const std::size_t trials = total(count_labels(column, all));
  const std::size_t independent = independent_trials(table, column, all, trials);
  const std::string number = selection.group().number_behind_score();
  for (const Rows& rows : group_rows(selection, all, {metric})) {
    if (std::isnan(column.values[rows.front()])) {
      for (const Rows& alike : group_rows(selection, rows, {"status"})) {
        table.add_row(alike);
        const Status status = selection.status(alike.front());
        const std::string unfailed = status == Status::ok ? "(none)" : "(pending)";
        table.put(key_heading(metric), is_failure(status) ? failure_text(status) : unfailed);
        table.put(count_heading("count"), static_cast<double>(alike.size()));
      }
      continue;
    }
    table.add_row(rows);
    table.put(key_heading(metric), cell_of(column, rows.front()));
    table.put(count_heading("count"), static_cast<double>(rows.size()));
    table.put({.name = "share", .style = CellStyle::percent}, share(rows.size(), trials));
    table.put({.name = "share_ci", .title = "95% CI", .style = CellStyle::percent},
              share_interval(rows.size(), trials, independent));
    if (!number.empty()) table.put_median({.name = number, .title = "median " + number}, rows);
  }
}

/// What the shares of a column make of inferred tasks; empty if there are none.
std::string inference_note(const Selection& selection, const std::string& metric) {
  Rows inferred = selection.all_rows();
  std::erase_if(inferred, [&](std::size_t row) { return !selection.is_inferred(row); });
  if (inferred.empty()) return "";
  if (values_of(selection.column(metric), inferred).empty())
    return fmt::format("No inferred task has a value of {}, so these are not the shares of the map.", metric);
  return "They count computed and inferred tasks alike, and the intervals do not allow for wrong inferences.";
}

/// The label of these rows, or the commonest one with its share.
std::string prevailing_label(const Column& column, RowSpan rows) {
  const std::vector<std::size_t> counts = count_labels(column, rows);
  const std::size_t trials = total(counts);
  if (trials == 0) return "";
  const auto commonest = std::ranges::max_element(counts);
  const std::string& label = column.spec.labels[static_cast<std::size_t>(commonest - counts.begin())];
  return *commonest == trials ? label : fmt::format("{} {}/{}", label, *commonest, trials);
}

Cell matrix_cell(GroupedTable& table, const Selection& selection, const Column& column, RowSpan rows,
                 const std::string& statistic_name) {
  const Numbers values = values_of(column, rows);
  if (values.empty()) {
    const std::string status = prevailing_label(selection.column("status"), rows);
    return status == "ok" ? Cell(missing) : Cell("(" + status + ")");
  }
  if (column.spec.type == ColumnType::label) return prevailing_label(column, rows);
  return statistic(table.summary(column, rows, {statistic_name}), statistic_name);
}

}  // namespace

Table statistics_table(const Selection& selection, const Words& keys, const Words& metrics,
                       const Words& statistics) {
  GroupedTable table(selection, keys, (metrics.size() == 1 ? metrics.front() : "results") + by_phrase(keys));
  const bool sparse = std::ranges::any_of(metrics, [&](const std::string& metric) {
    return std::ranges::any_of(selection.column(metric).values,
                               [](double value) { return std::isnan(value); });
  });
  for (const Rows& rows : table.groups()) {
    for (const std::string& metric : metrics) {
      table.add_row(rows).starts_block = metrics.size() > 1 && metric == metrics.front();
      if (metrics.size() > 1) table.put(key_heading("metric"), metric);
      table.put_tally(rows);
      const SampleSummary summary = table.summary(selection.column(metric), rows, statistics);
      table.put({.name = "values", .style = CellStyle::count, .csv_only = !sparse},
                static_cast<double>(summary.count));
      table.put_statistics(summary, statistics);
    }
  }
  table.note_failed_values(metrics);
  return table.finish();
}

Table shares_table(const Selection& selection, const Words& keys, const std::string& metric) {
  GroupedTable table(
      selection, keys,
      fmt::format("shares of {} in {}{}", metric, counted(selection.size(), "task"), by_phrase(keys)));
  table.note("Shares are of the tasks that have a value, with Wilson's intervals.");
  table.note(inference_note(selection, metric));
  if (keys.empty()) {
    put_overall_shares(table, selection, metric);
    return table.finish();
  }
  const Column& column = selection.column(metric);
  const std::vector<std::size_t> overall = count_labels(column, selection.all_rows());
  for (const Rows& rows : table.groups()) {
    table.add_row(rows);
    table.put_tally(rows);
    const std::vector<std::size_t> counts = count_labels(column, rows);
    const std::size_t independent = independent_trials(table, column, rows, total(counts));
    for (std::size_t label = 0; label < counts.size(); ++label) {
      if (overall[label] == 0) continue;
      const std::string& name = column.spec.labels[label];
      table.put({.name = name + "_count", .style = CellStyle::count, .csv_only = true},
                static_cast<double>(counts[label]));
      table.put({.name = name, .style = CellStyle::percent}, share(counts[label], total(counts)));
      table.put({.name = name + "_ci", .title = "95% CI", .style = CellStyle::percent},
                share_interval(counts[label], total(counts), independent));
    }
  }
  return table.finish();
}

Table pivot_table(const Selection& selection, const Words& keys, const std::string& across,
                  const std::string& metric, const std::string& statistic_name) {
  constexpr std::size_t most_cells = 4'000'000;
  const Column& column = selection.column(metric);
  const bool is_label = column.spec.type == ColumnType::label;
  GroupedTable table(selection, keys,
                     fmt::format("{}{}{}, with {} across", is_label ? "" : statistic_name + " of ", metric,
                                 by_phrase(keys), across));
  const Column& top = selection.column(across);
  const auto heading_of = [&](std::size_t row) {
    return Heading{.name = std::isnan(top.values[row]) ? "(none)" : cell_text(top.spec, top.values[row])};
  };
  const Rows all = selection.all_rows();
  const std::vector<Rows> columns = group_rows(selection, all, {across});
  if (columns.size() * table.groups().size() > most_cells) {
    throw InputError(
        fmt::format("a matrix of {} by {} is past the limit of {} cells; use bins, as in --pivot {}:10",
                    table.groups().size(), columns.size(), most_cells, across));
  }
  const Tally overall = tally(selection, all);
  for (const Rows& rows : table.groups()) {
    table.add_row(rows);
    if (overall.failed + overall.pending + overall.inferred > 0) table.put_tally(rows);
    if (&rows == table.groups().data()) {
      for (const Rows& alike : columns) table.put(heading_of(alike.front()), "");
    }
    for (const Rows& cell : group_rows(selection, rows, {across})) {
      table.put(heading_of(cell.front()), matrix_cell(table, selection, column, cell, statistic_name));
      if (is_label && levels_of(column, cell).size() > 1)
        table.note("A mixed cell shows its commonest label.");
    }
  }
  table.note_failed_values({metric});
  return table.finish({across});
}

Table tasks_table(const Selection& selection, const Words& metrics) {
  const Rows all = selection.all_rows();
  const Words inputs =
      point_axes(selection, all) + variant_keys(selection, all) + varying(selection, all, {"repeat"});
  selection.load(metrics);
  Words states{"status"};
  if (const ColumnSpec* mark = inferred_mark(selection.group())) states.push_back(mark->name);
  Table table;
  table.title = selection.group().name() + ": each task";
  for (const std::size_t row : all) {
    table.add_row();
    table.put(key_heading("task"), selection.tasks()[row].hex().substr(0, short_id));
    for (const std::string& name : inputs + states)
      table.put(key_heading(name), cell_of(selection.column(name), row));
    for (const std::string& name : metrics) {
      const Column& column = selection.column(name);
      const CellStyle style = column.spec.type == ColumnType::integer ? CellStyle::count : CellStyle::number;
      table.put({.name = name, .style = style, .digits = 4}, cell_of(column, row));
    }
  }
  if (const std::string note = shortfall(selection, all); !note.empty()) table.notes.push_back(note);
  return table;
}

}  // namespace dynasweep::report
