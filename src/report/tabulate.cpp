#include "dynasweep/report/tabulate.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "table_parts.hpp"
#include "words.hpp"

namespace dynasweep {
namespace {

/// Up to this many tasks read better one by one than summarised.
constexpr std::size_t few_tasks = 24;

Words or_else(const Words& given, const Words& fallback) { return given.empty() ? fallback : given; }

Words first_of(Words names, std::size_t count) {
  names.resize(std::min(names.size(), count));
  return names;
}

Words headline_results(const JobGroup& group) {
  if (group.kind() == "regime") return {"regime", "lyapunov_1", "lyapunov_1_error", "t_reached"};
  if (is_predictor(group.kind())) return {"train_mse", "val_mse", "test_mse", "forecast_time"};
  return first_of(group.names({ColumnRole::result}), 6);
}

/// What the tables will read, so that one pass over the archive does for the large ones.
Words columns_needed(const JobGroup& group, const TableRequest& request) {
  const Words named = request.by + request.metrics + Words{request.pivot} + variant_columns(group);
  if (!request.metrics.empty()) return named;
  if (group.kind() == "regime") return named + Words{"regime", "lyapunov_1"};
  if (is_predictor(group.kind())) {
    return named + group.inputs() + headline_results(group) +
           Words{"orbit_hash", "persistence_mse", "linear_mse", "seconds"};
  }
  const Words results = group.names({ColumnRole::result});
  return named + results +
         (group.kind() == "lenn" ? group.inputs() + Words{"seconds", "optimisers", "neurons", "t_end"}
                                 : Words{});
}

std::vector<Table> metric_tables(const Selection& selection, const TableRequest& request,
                                 const Words& metrics) {
  Words keys = request.by;
  if (keys.empty()) keys = variant_keys(selection, selection.all_rows());
  std::vector<Table> tables;
  if (!request.pivot.empty()) {
    std::erase(keys, request.pivot);
    for (const std::string& metric : metrics) {
      for (const std::string& name : or_else(request.statistics, {"median"})) {
        tables.push_back(pivot_table(selection, keys, request.pivot, metric, name));
      }
    }
    return tables;
  }
  Words numeric;
  for (const std::string& metric : metrics) {
    if (selection.column(metric).spec.type == ColumnType::label) {
      Words others = keys;
      std::erase(others, metric);
      tables.push_back(shares_table(selection, others, metric));
    } else {
      numeric.push_back(metric);
    }
  }
  if (!numeric.empty()) {
    const Words statistics = or_else(request.statistics, {"median", "quartiles", "median_ci", "mean", "sd"});
    tables.push_back(statistics_table(selection, keys, numeric, statistics));
  }
  return tables;
}

Table view_table(const Selection& selection, const TableRequest& request) {
  const Words over_runs = or_else(request.statistics, {"min", "mean", "max", "sd"});
  if (request.view == "solution") return solution_table(selection, request.by, request.task);
  if (request.view == "errors") return errors_table(selection, request.by, over_runs);
  if (request.view == "tasks")
    return tasks_table(selection, or_else(request.metrics, headline_results(selection.group())));
  if (selection.group().kind() == "lenn") {
    return variables_table(selection, united(request.by, scenario_keys(selection, selection.all_rows())),
                           over_runs);
  }
  return variables_table(selection, united(request.by, variant_keys(selection, selection.all_rows())),
                         or_else(request.statistics, {"median"}));
}

void check(const TableRequest& request) {
  for (const std::string& name : request.statistics) {
    if (!contains(statistic_names(), name)) {
      throw InputError(fmt::format("unknown statistic '{}'{}", name, suggestion(name, statistic_names())));
    }
  }
  if (!request.task.empty() && request.view != "solution")
    throw InputError("--task goes with --view solution");
  if (request.view.empty()) return;
  if (!contains(table_views(), request.view)) {
    throw InputError(
        fmt::format("unknown view '{}'{}", request.view, suggestion(request.view, table_views())));
  }
  const bool is_list = request.view == "tasks";
  if (!request.pivot.empty() ||
      (is_list ? !request.by.empty() || !request.statistics.empty() : !request.metrics.empty())) {
    throw InputError(fmt::format("--view {} takes no {}", request.view,
                                 is_list ? "--by, --stats or --pivot" : "--metric or --pivot"));
  }
}

}  // namespace

const Words& table_views() {
  static const Words names{"tasks", "variables", "solution", "errors"};
  return names;
}

std::vector<Table> tables_of(const JobGroup& group, TableRequest request) {
  const Selection selection(group, request.where, columns_needed(group, request));
  if (!request.view.empty()) return {view_table(selection, request)};
  if (!request.metrics.empty() || !request.pivot.empty() || !request.statistics.empty()) {
    const bool needs_number = group.kind() == "regime" && !request.statistics.empty();
    return metric_tables(selection, request,
                         or_else(request.metrics, {needs_number ? "lyapunov_1" : main_result(group)}));
  }
  if (is_predictor(group.kind())) return {comparison_table(selection, request.by)};
  if (group.kind() == "lenn") return {solver_table(selection, request.by)};

  const bool lists_tasks = request.by.empty() && selection.size() > 0 && selection.size() <= few_tasks;
  request.by = united(request.by, variant_keys(selection, selection.all_rows()));
  if (group.kind() == "regime") {
    std::vector<Table> tables = metric_tables(selection, request, {"regime"});
    if (lists_tasks)
      tables.emplace_back(tasks_table(selection, headline_results(group))).skipped_in_csv = true;
    return tables;
  }
  if (lists_tasks) return {tasks_table(selection, headline_results(group))};
  Words results = group.names({ColumnRole::result});
  std::erase_if(results, [&](const std::string& name) {
    return values_of(selection.column(name), selection.all_rows()).empty();
  });
  return metric_tables(selection, request, or_else(results, {"seconds"}));
}

Tabulation tabulate(const ResultStore& store, const TableRequest& request) {
  check(request);
  std::vector<JobGroup> groups = comparable_jobs(store, request.job);
  // A metric is tabulated for the jobs that made it, not for all those that could borrow it.
  const auto lacks_metric = [&](const JobGroup& group) {
    return std::ranges::any_of(request.metrics,
                               [&](const std::string& name) { return group.find(name) == nullptr; });
  };
  if (!std::ranges::all_of(groups, lacks_metric)) std::erase_if(groups, lacks_metric);

  Tabulation result;
  Words causes;
  for (const JobGroup& group : groups) {
    try {
      for (Table& table : tables_of(group, request)) result.tables.push_back(std::move(table));
    } catch (const UnknownColumn& error) {
      add_once(causes, error.what());
      result.notices.push_back(fmt::format("No table for {}: {}", group.name(), error.what()));
    }
  }
  if (result.tables.empty()) throw InputError(joined(causes, "\n"));
  if (!request.where.empty()) {
    for (Table& table : result.tables) table.title += ", where " + request.where;
  }
  return result;
}

}  // namespace dynasweep
