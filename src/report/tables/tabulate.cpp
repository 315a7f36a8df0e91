#include "dynasweep/report/commands/tabulate.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "dynasweep/report/commands/presentations.hpp"
#include "dynasweep/report/words.hpp"
#include "selection/job_choice.hpp"
#include "tables/general_tables.hpp"

namespace dynasweep::report {
namespace {

/// Up to this many tasks read better one by one than summarised.
constexpr std::size_t few_tasks = 24;

Words first_of(Words names, std::size_t count) {
  names.resize(std::min(names.size(), count));
  return names;
}

Words listed_results(const JobGroup& group) {
  Words listed = group.job_columns(group.presentation().listed_results);
  // Rows of a job's earlier revisions may lack some.
  std::erase_if(listed, [&](const std::string& name) { return group.find(name) == nullptr; });
  return or_else(listed, first_of(group.names({ColumnRole::result}), 6));
}

const TableKind& task_list() {
  static const TableKind kind{
      .name = "tasks",
      .make =
          [](const Selection& selection, const TableRequest& request) {
            return tasks_table(selection, or_else(request.metrics, listed_results(selection.group())));
          },
      .options = {"--metric"}};
  return kind;
}

/// The one that these jobs add under that name, or else another kind's.
const TableKind& find_view(const JobGroup& group, const std::string& name) {
  Words known{task_list().name};
  for (const Presentation* presentation : group.all_presentations()) {
    for (const TableKind& view : presentation->tables) {
      if (view.name == name) return view;
      add_once(known, view.name);
    }
  }
  if (name == task_list().name) return task_list();
  throw InputError(fmt::format("unknown view '{}'{}", name, suggestion(name, known)));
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

void check_options(const TableKind& view, const TableRequest& request) {
  const std::vector<std::pair<std::string, bool>> given{{"--by", !request.by.empty()},
                                                        {"--stats", !request.statistics.empty()},
                                                        {"--metric", !request.metrics.empty()},
                                                        {"--pivot", !request.pivot.empty()}};
  Words refused;
  bool is_misused = false;
  for (const auto& [option, is_given] : given) {
    if (contains(view.options, option)) continue;
    refused.push_back(option);
    if (is_given) is_misused = true;
  }
  if (is_misused) throw InputError(fmt::format("--view {} takes no {}", view.name, alternatives(refused)));
}

void check(const Presentations& presentations, const TableRequest& request) {
  for (const std::string& name : request.statistics) {
    if (!contains(statistic_names(), name)) {
      throw InputError(fmt::format("unknown statistic '{}'{}", name, suggestion(name, statistic_names())));
    }
  }
  const bool is_default_table =
      request.view.empty() && request.metrics.empty() && request.pivot.empty() && request.statistics.empty();
  if (!request.rank.empty() && !is_default_table)
    throw InputError("--rank goes with none of --view, --metric, --pivot and --stats");
  if (request.task.empty()) return;
  Words views_of_a_task;
  for (const Presentation& presentation : presentations.all()) {
    for (const TableKind& view : presentation.tables) {
      if (contains(view.options, "--task")) add_once(views_of_a_task, view.name);
    }
  }
  if (views_of_a_task.empty()) throw InputError("no view takes --task");
  if (!contains(views_of_a_task, request.view))
    throw InputError("--task goes with --view " + alternatives(views_of_a_task));
}

/// Reads `columns` together with what the request names, so that one pass over the archive does.
Selection select(const JobGroup& group, const TableRequest& request, const Words& columns) {
  return {group, request.where,
          request.by + request.metrics + Words{request.pivot, "repeat"} + variant_columns(group) + columns};
}

Table make_table(const TableKind& kind, const JobGroup& group, const TableRequest& request) {
  return kind.make(select(group, request, group.inputs() + group.job_columns(kind.columns)), request);
}

Table view_table(const JobGroup& group, const TableRequest& request) {
  const TableKind& view = find_view(group, request.view);
  check_options(view, request);
  for (const std::string& column : group.job_columns(view.columns)) {
    if (group.find(column) == nullptr)
      throw UnknownColumn(fmt::format("{} has no column '{}'", group.name(), column));
  }
  return make_table(view, group, request);
}

/// For jobs without a default table: a summary of the score if they declare one, and else of every result.
std::vector<Table> summary_tables(const JobGroup& group, TableRequest request) {
  const bool has_score = !group.presentation().score.empty();
  Words results = group.names({ColumnRole::result});
  const Selection selection =
      select(group, request, has_score ? Words{group.score(), group.number_behind_score()} : results);
  const bool lists_tasks = request.by.empty() && selection.size() > 0 && selection.size() <= few_tasks;
  request.by = united(request.by, variant_keys(selection, selection.all_rows()));
  if (has_score) {
    std::vector<Table> tables = metric_tables(selection, request, {group.score()});
    if (lists_tasks) tables.emplace_back(tasks_table(selection, listed_results(group))).skipped_in_csv = true;
    return tables;
  }
  if (lists_tasks) return {tasks_table(selection, listed_results(group))};
  std::erase_if(results, [&](const std::string& name) {
    return values_of(selection.column(name), selection.all_rows()).empty();
  });
  return metric_tables(selection, request, or_else(results, {"seconds"}));
}

}  // namespace

Words table_views(const Presentations& presentations) {
  Words names{task_list().name};
  for (const Presentation& presentation : presentations.all()) {
    for (const TableKind& view : presentation.tables) add_once(names, view.name);
  }
  return names;
}

std::vector<Table> tables_of(const JobGroup& group, const TableRequest& request) {
  if (!request.view.empty()) return {view_table(group, request)};
  if (!request.metrics.empty() || !request.pivot.empty() || !request.statistics.empty()) {
    const Words metrics =
        or_else(request.metrics, {request.statistics.empty() ? group.score() : group.numeric_score()});
    return metric_tables(select(group, request, metrics), request, metrics);
  }
  if (const TableKind& own = group.presentation().default_table; own.make)
    return {make_table(own, group, request)};
  return summary_tables(group, request);
}

Tabulation tabulate(const ResultStore& store, const Presentations& presentations,
                    const TableRequest& request) {
  check(presentations, request);
  std::vector<JobGroup> groups = comparable_jobs(store, presentations, request.job);
  // A metric is tabulated for the jobs that made it, not for all those that could borrow it.
  const auto lacks_metric = [&](const JobGroup& group) {
    return std::ranges::any_of(request.metrics,
                               [&](const std::string& name) { return group.find(name) == nullptr; });
  };
  if (!std::ranges::all_of(groups, lacks_metric)) std::erase_if(groups, lacks_metric);
  if (!request.rank.empty()) {
    std::erase_if(groups, [](const JobGroup& group) {
      return !contains(group.presentation().default_table.options, "--rank");
    });
    if (groups.empty())
      throw InputError("--rank needs jobs whose table ranks models, and none of these has one");
  }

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

}  // namespace dynasweep::report
