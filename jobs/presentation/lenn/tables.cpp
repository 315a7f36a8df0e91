#include "tables.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "../models/variables_table.hpp"
#include "dynasweep/report/words.hpp"

namespace dynasweep::jobs {

using namespace report;

namespace {

constexpr std::size_t tenths = 10;

void require_solutions(const Selection& selection) {
  if (!selection.group().keeps("solution"))
    throw UnknownColumn(selection.group().name() + " stores no 'solution'");
}

/// The solution's rows at the tenths of its time span, as far as it got.
std::vector<std::span<const double>> rows_at_tenths(const Array& solution, double t_end) {
  std::vector<std::span<const double>> found;
  for (std::size_t row = 0; row < solution.rows(); ++row) {
    const double t_start = solution.row(0)[0];
    const double wanted = std::lerp(t_start, t_end, static_cast<double>(found.size()) / tenths);
    const double rounding = 1e-15 * (std::abs(t_start) + std::abs(t_end));
    if (std::abs(solution.row(row)[0] - wanted) <= rounding) found.push_back(solution.row(row));
  }
  return found;
}

double cell(const Array& array, std::span<const double> row, const std::string& name) {
  const std::size_t index = index_of(array.columns, name);
  return index < row.size() ? row[index] : missing;
}

/// As a person would type it: 0.3, not 0.30000000000000004.
double tidy_time(double time) { return *parse_number(fmt::format("{:.12g}", time)); }

Words statistics_over_runs(const TableRequest& request) {
  return or_else(request.statistics, {"min", "mean", "max", "sd"});
}

}  // namespace

Table solver_table(const Selection& selection, const TableRequest& request) {
  const Words& by = request.by;
  const Rows all = selection.all_rows();
  const Words keys = united(
      united(by, by.empty() ? scenario_keys(selection, all) : variant_keys(selection, all)), {"optimisers"});
  const std::size_t points = group_rows(selection, all, point_axes(selection, all)).size();
  const Numbers neurons = levels_of(selection.job_column("neurons"), all);
  GroupedTable table(selection, keys,
                     fmt::format("the equations solved without data{}, at {}",
                                 neurons.size() == 1 ? fmt::format(" by {} neurons", neurons.front()) : "",
                                 counted(points, "point")));
  for (const Rows& rows : table.groups()) {
    table.add_row(rows);
    table.put_tally(rows);
    const SampleSummary errors = summarise(table.values("max_error", rows));
    table.put({.name = "max_error", .digits = 2}, errors.median);
    table.put({.name = "max_error_quartiles", .title = "quartiles", .digits = 2},
              errors.count > 1 ? errors.quartiles : Range{});
    table.put({.name = "max_error_ci", .csv_only = true}, errors.median_interval);
    table.put({.name = "max_error_worst", .title = "worst", .digits = 2}, errors.extremes.high);
    table.put_median({.name = "fitness", .digits = 2}, rows);
    table.put_median({.name = "windows_used",
                      .title = contains(keys, "windows") ? "" : "windows",
                      .style = CellStyle::count},
                     rows);
    table.put_median({.name = "evaluations_used", .title = "evals", .style = CellStyle::count}, rows);
    table.put_median({.name = "seconds", .digits = 2}, rows);
  }
  table.note(
      "Medians over the runs that gave a solution; max_error is measured against a reference integration.");
  return table.finish();
}

Table solver_variables_table(const Selection& selection, const TableRequest& request) {
  return variables_table(selection, united(request.by, scenario_keys(selection, selection.all_rows())),
                         statistics_over_runs(request));
}

Table solution_table(const Selection& selection, const TableRequest& request) {
  const std::string& task = request.task;
  require_solutions(selection);
  GroupedTable table(
      selection, input_keys(selection, selection.all_rows(), request.by),
      task.empty() ? "solution of the run with the lowest fitness" : "solution of task " + task);
  const std::vector<Rows> groups =
      task.empty() ? table.groups() : std::vector<Rows>{Rows{find_task(selection, task)}};
  for (const Rows& rows : groups) {
    const std::size_t run = lowest_row(selection.job_column("fitness"), rows);
    const Array solution = selection.array(run, "solution");
    for (const auto row : rows_at_tenths(solution, selection.job_column("t_end").values[run])) {
      table.add_row(rows).starts_block = row.data() == solution.values.data();
      table.put({.name = "task", .csv_only = true}, selection.tasks()[run].hex());
      table.put(key_heading("t"), tidy_time(row[0]));
      for (const std::string& variable : selection.group().variables()) {
        table.put({.name = variable + "_reference", .digits = 10},
                  cell(solution, row, variable + "_reference"));
        table.put({.name = variable, .digits = 10}, cell(solution, row, variable));
        table.put({.name = variable + "_error", .digits = 2},
                  std::abs(cell(solution, row, variable + "_error")));
      }
    }
  }
  return table.finish();
}

Table errors_table(const Selection& selection, const TableRequest& request) {
  require_solutions(selection);
  const Words& variables = selection.group().variables();
  GroupedTable table(selection,
                     united(input_keys(selection, selection.all_rows(), request.by),
                            varying(selection, selection.all_rows(), {"t_end"})),
                     "absolute error over the runs");
  for (const Rows& rows : table.groups()) {
    // By variable, then by time.
    std::vector<std::map<double, Numbers>> errors(variables.size());
    for (const std::size_t run : rows) {
      const Array solution = selection.array(run, "solution");
      for (const auto row : rows_at_tenths(solution, selection.job_column("t_end").values[run])) {
        for (std::size_t index = 0; index < variables.size(); ++index) {
          const double error = std::abs(cell(solution, row, variables[index] + "_error"));
          if (!std::isnan(error)) errors[index][tidy_time(row[0])].push_back(error);
        }
      }
    }
    for (std::size_t index = 0; index < variables.size(); ++index) {
      for (const auto& [time, sample] : errors[index]) {
        table.add_row(rows).starts_block = time == errors[index].begin()->first;
        table.put(key_heading("variable"), variables[index]);
        table.put(key_heading("t"), time);
        table.put(count_heading("runs"), static_cast<double>(sample.size()));
        table.put_statistics(summarise(sample), statistics_over_runs(request));
      }
    }
  }
  return table.finish();
}

}  // namespace dynasweep::jobs
