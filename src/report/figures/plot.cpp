#include "dynasweep/report/commands/plot.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "dynasweep/report/commands/presentations.hpp"
#include "dynasweep/report/words.hpp"
#include "figures/general_figures.hpp"
#include "selection/job_choice.hpp"

namespace dynasweep::report {
namespace {

const std::vector<FigureKind>& general_figures() {
  static const std::vector<FigureKind> kinds{
      {.name = "map", .draw = draw_map, .options = {"--x", "--y", "--metric", "--log"}},
      {.name = "histogram", .draw = draw_histogram, .options = {"--metric", "--y", "--log"}},
      {.name = "runs", .draw = draw_runs, .options = {"--metric", "--y", "--log"}}};
  return kinds;
}

bool adds(const Presentation& presentation, const std::string& figure) {
  return std::ranges::count(presentation.figures, figure, &FigureKind::name) > 0;
}

void check_options(const FigureKind& kind, const PlotRequest& request) {
  const std::vector<std::pair<std::string, bool>> given{{"--x", !request.x.empty()},
                                                        {"--y", !request.y.empty()},
                                                        {"--z", !request.z.empty()},
                                                        {"--metric", !request.metrics.empty()},
                                                        {"--log", !request.log.empty()}};
  for (const auto& [option, is_given] : given) {
    if (is_given && !contains(kind.options, option))
      throw InputError(fmt::format("{} takes no {}", kind.name, option));
  }
  const Words scales{"x", "y", "metric", "none"};
  for (const std::string& axis : request.log) {
    if (!contains(scales, axis))
      throw InputError(fmt::format("--log takes {}, not '{}'", joined(scales), axis));
  }
}

bool stores(const Presentation& presentation, const StoredJob& job, const std::string& array) {
  if (!contains(job.arrays, array)) return false;
  const auto needed = presentation.array_needs_setting.find(array);
  return needed == presentation.array_needs_setting.end() ||
         std::ranges::any_of(job.variants,
                             [&](const Settings& variant) { return variant.has(needed->second); });
}

/// The jobs that have what the figure needs.
std::vector<const StoredJob*> suitable_jobs(const FigureKind& kind, const JobGroup& group) {
  if (!kind.column.empty() && group.find(group.job_column(kind.column)) == nullptr) return {};
  std::vector<const StoredJob*> jobs = group.jobs();
  std::erase_if(jobs, [&](const StoredJob* job) {
    return !kind.arrays.empty() && std::ranges::none_of(kind.arrays, [&](const std::string& array) {
      return stores(group.presentation_of(*job), *job, array);
    });
  });
  return jobs;
}

enum class Choice { first, second, last };

Choice choice_for(const std::string& figure, const JobGroup& group) {
  const Presentation& presentation = group.presentation();
  if (adds(presentation, figure) || contains(presentation.first_choice_for, figure)) return Choice::first;
  return contains(presentation.second_choice_for, figure) ? Choice::second : Choice::last;
}

Symbols symbols_for(const JobGroup& group) {
  Symbols symbols;
  for (const Presentation* presentation : group.all_presentations())
    symbols.insert(presentation->symbols.begin(), presentation->symbols.end());
  return symbols;
}

}  // namespace

const FigureKind& find_figure(const JobGroup& group, const std::string& name) {
  std::vector<const std::vector<FigureKind>*> lists;
  for (const StoredJob* job : group.jobs()) lists.push_back(&group.presentation_of(*job).figures);
  lists.push_back(&general_figures());
  for (const Presentation* presentation : group.all_presentations()) lists.push_back(&presentation->figures);
  Words known;
  for (const std::vector<FigureKind>* list : lists) {
    for (const FigureKind& kind : *list) {
      if (kind.name == name) return kind;
      add_once(known, kind.name);
    }
  }
  throw InputError(fmt::format("unknown figure '{}'{}", name, suggestion(name, known)));
}

Words figure_names(const Presentations& presentations) {
  Words names;
  for (const FigureKind& kind : general_figures()) names.push_back(kind.name);
  for (const Presentation& presentation : presentations.all()) {
    for (const FigureKind& kind : presentation.figures) add_once(names, kind.name);
  }
  return names;
}

Drawing draw(const JobGroup& candidates, const PlotRequest& request) {
  const FigureKind& kind = find_figure(candidates, request.figure);
  check_options(kind, request);
  const std::vector<const StoredJob*> jobs = suitable_jobs(kind, candidates);
  if (jobs.empty()) {
    throw UnknownColumn(fmt::format("{} needs a job that stores the array {}{}, which {} does not", kind.name,
                                    joined(kind.arrays, " or "),
                                    kind.column.empty() ? "" : " and the column " + kind.column,
                                    candidates.name()));
  }
  const JobGroup group = candidates.with_jobs(jobs);
  const Selection selection(group, request.where,
                            group.inputs() + request.metrics + request.y + request.by +
                                Words{request.x, group.score(), group.job_column(kind.column)});
  const Rows rows = request.task.empty() ? selection.all_rows() : Rows{find_task(selection, request.task)};
  Scene scene{selection, request, rows};
  // An inferred task has no arrays.
  if (!kind.arrays.empty())
    std::erase_if(scene.rows, [&](std::size_t row) { return selection.is_inferred(row); });
  if (scene.rows.empty())
    throw InputError(fmt::format("no task of {} meets --where '{}'", group.name(), request.where));
  Figure figure = kind.draw(scene);
  figure.add_caption(shortfall(selection, rows));
  return figure.finish(symbols_for(group));
}

Drawing draw(const ResultStore& store, const Presentations& presentations, const PlotRequest& request) {
  const auto suitable = [&](const JobGroup& group) {
    return suitable_jobs(find_figure(group, request.figure), group);
  };
  const bool follows_task = request.job.empty() && !request.task.empty();
  std::vector<JobGroup> groups =
      comparable_jobs(store, presentations, follows_task ? store.task(request.task).kind : request.job);
  std::ranges::stable_sort(groups, {}, [&](const JobGroup& group) {
    const bool borrows = !request.metrics.empty() && group.find(request.metrics.front()) == nullptr;
    return std::tuple(suitable(group).empty(), borrows, choice_for(request.figure, group));
  });
  Words causes;
  for (const JobGroup& group : groups) {
    try {
      Drawing drawing = draw(group, request);
      drawing.caption.insert(drawing.caption.begin(), group.with_jobs(suitable(group)).name() + ":");
      return drawing;
    } catch (const UnknownColumn& error) {
      causes.emplace_back(error.what());
    }
  }
  throw InputError(causes.front());
}

}  // namespace dynasweep::report
