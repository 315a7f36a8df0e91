#include "dynasweep/report/plot.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "figures.hpp"
#include "words.hpp"

namespace dynasweep {
namespace {

struct FigureKind {
  std::string name;
  Figure (*draw)(const Scene&);
  /// The options that it takes, besides those that choose tasks.
  Words options;
  /// The jobs must keep one of these, if there are any.
  Words arrays;
  /// The jobs must have this column, if there is one.
  std::string column;
  /// The kinds of job that it shows first when the request names none.
  Words favoured;
};

const std::vector<FigureKind>& figure_kinds() {
  static const Words models{"ffnn", "legendre", "lenn"};
  static const std::vector<FigureKind> kinds{
      {"map", draw_map, {"--x", "--y", "--metric", "--log"}, {}, "", {"regime"}},
      {"bifurcation", draw_bifurcation, {"--x", "--y", "--log"}, {"maxima", "section"}},
      {"series", draw_series, {"--y"}, {"series"}, "", {"orbit"}},
      {"portrait", draw_portrait, {"--x", "--y", "--z"}, {"series"}, "", {"orbit"}},
      {"section", draw_section, {"--x", "--y"}, {"section"}},
      {"architectures", draw_architectures, {"--metric", "--log"}, {}, "", models},
      {"learning", draw_learning, {"--log"}, {"history"}, "val_mse"},
      {"prediction", draw_prediction, {"--y"}, {"prediction"}},
      {"solution", draw_solution, {"--y"}, {"solution"}},
      {"convergence", draw_convergence, {"--log"}, {"history"}, "fitness"},
      {"weights", draw_weights, {"--y"}, {"weights"}, "fitness"},
      {"histogram", draw_histogram, {"--metric", "--y", "--log"}, {}, "", {"lenn", "ffnn", "legendre"}},
      {"runs", draw_runs, {"--metric", "--y", "--log"}, {}, "", {"lenn", "ffnn", "legendre"}}};
  return kinds;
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

const FigureKind& kind_of(const PlotRequest& request) {
  if (!contains(figure_names(), request.figure)) {
    throw InputError(
        fmt::format("unknown figure '{}'{}", request.figure, suggestion(request.figure, figure_names())));
  }
  const FigureKind& kind = figure_kinds()[index_of(figure_names(), request.figure)];
  check_options(kind, request);
  return kind;
}

bool stores(const StoredJob& job, const std::string& array) {
  // An orbit job declares its events whether or not it looks for any.
  const std::string setting = array == "section" ? "section.variable" : array == "maxima" ? array : "";
  return contains(job.arrays, array) &&
         (job.kind != "orbit" || setting.empty() ||
          std::ranges::any_of(job.variants, [&](const Settings& variant) { return variant.has(setting); }));
}

/// The jobs that have what the figure needs.
std::vector<const StoredJob*> suitable_jobs(const FigureKind& kind, const JobGroup& group) {
  if (!kind.column.empty() && group.find(kind.column) == nullptr) return {};
  std::vector<const StoredJob*> jobs = group.jobs();
  std::erase_if(jobs, [&](const StoredJob* job) {
    return !kind.arrays.empty() &&
           std::ranges::none_of(kind.arrays, [&](const std::string& array) { return stores(*job, array); });
  });
  return jobs;
}

}  // namespace

const Words& figure_names() {
  static const Words names = [] {
    Words list;
    for (const FigureKind& kind : figure_kinds()) list.push_back(kind.name);
    return list;
  }();
  return names;
}

Drawing draw(const JobGroup& candidates, const PlotRequest& request) {
  const FigureKind& kind = kind_of(request);
  const std::vector<const StoredJob*> jobs = suitable_jobs(kind, candidates);
  if (jobs.empty()) {
    throw UnknownColumn(fmt::format("{} needs a job that stores the array {}{}, which {} does not", kind.name,
                                    joined(kind.arrays, " or "),
                                    kind.column.empty() ? "" : " and the column " + kind.column,
                                    candidates.name()));
  }
  const JobGroup group(candidates.store(), jobs);
  const Selection selection(
      group, request.where,
      group.inputs() + request.metrics + request.y + request.by + Words{request.x, main_result(group)});
  const Scene scene{selection, request,
                    request.task.empty() ? selection.all_rows() : Rows{find_task(selection, request.task)}};
  if (scene.rows.empty())
    throw InputError(fmt::format("no task of {} meets --where '{}'", group.name(), request.where));
  Figure figure = kind.draw(scene);
  figure.add_caption(shortfall(selection, scene.rows));
  return figure.finish();
}

Drawing draw(const ResultStore& store, const PlotRequest& request) {
  const FigureKind& kind = kind_of(request);
  const bool follows_task = request.job.empty() && !request.task.empty();
  std::vector<JobGroup> groups =
      comparable_jobs(store, follows_task ? store.task(request.task).kind : request.job);
  std::ranges::stable_sort(groups, {}, [&](const JobGroup& group) {
    const bool borrows = !request.metrics.empty() && group.find(request.metrics.front()) == nullptr;
    return std::tuple(suitable_jobs(kind, group).empty(), borrows, index_of(kind.favoured, group.kind()));
  });
  Words causes;
  for (const JobGroup& group : groups) {
    try {
      Drawing drawing = draw(group, request);
      drawing.caption.insert(drawing.caption.begin(),
                             JobGroup(store, suitable_jobs(kind, group)).name() + ":");
      return drawing;
    } catch (const UnknownColumn& error) {
      causes.emplace_back(error.what());
    }
  }
  throw InputError(causes.front());
}

}  // namespace dynasweep
