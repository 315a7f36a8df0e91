#include "figures.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "../models/curves.hpp"
#include "dynasweep/report/words.hpp"

namespace dynasweep::jobs {

using namespace report;

namespace {

/// The median of the runs' latest fitness, at each count of evaluations that any of a few of them recorded.
Array median_history(const std::vector<Array>& histories) {
  constexpr std::size_t most_marks = 400;
  Numbers marks;
  std::vector<Numbers> evaluations;
  for (const Array& history : histories) {
    evaluations.push_back(column_of(history, 0));
    marks.insert(marks.end(), evaluations.back().begin(), evaluations.back().end());
  }
  std::ranges::sort(marks);
  marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
  Array curve{.columns = {"evaluations", "fitness"}};
  for (const double mark : thinned({.columns = {"evaluations"}, .values = marks}, most_marks).values) {
    Numbers latest;
    for (std::size_t run = 0; run < histories.size(); ++run) {
      const auto passed = static_cast<std::size_t>(std::ranges::upper_bound(evaluations[run], mark) -
                                                   evaluations[run].begin());
      const double fitness = passed == 0 ? missing : histories[run].row(passed - 1)[1];
      if (!std::isnan(fitness)) latest.push_back(fitness);
    }
    if (!latest.empty()) curve.values.insert(curve.values.end(), {mark, median(latest)});
  }
  return curve;
}

Panel convergence_panel(const Scene& scene, RowSpan rows, const Words& keys, Words& titles, Figure& figure) {
  constexpr std::size_t most_faint = 20;
  Panel panel;
  Words medians;
  Numbers lengths;
  Array drawn{.columns = {"evaluations", "fitness"}};
  for (const Rows& runs : group_rows(scene.selection, rows, keys)) {
    std::vector<Array> histories;
    Array faint{.columns = drawn.columns};
    for (const std::size_t row : runs) {
      Array history = scene.selection.array(row, "history");
      if (history.rows() == 0) continue;
      for (std::size_t line = 0; line < history.rows() && histories.size() < most_faint; ++line) {
        faint.values.insert(faint.values.end(), {history.row(line)[0], history.row(line)[1]});
      }
      if (histories.size() < most_faint) faint.values.insert(faint.values.end(), {missing, missing});
      histories.push_back(std::move(history));
    }
    if (histories.empty()) continue;
    const std::string title = describe(scene.selection, runs.front(), keys);
    const std::string_view colour = series_colour(add_once(titles, title));
    const Array curve = median_history(histories);
    lengths.push_back(extent_of(column_of(curve, 0)).high);
    if (histories.size() > 1) {
      figure.add_caption(
          fmt::format("The median of the runs, over at most {} of them drawn faintly.", most_faint));
      panel.layers.push_back(
          layer(figure.add_data(faint), 0, 1, lines(fmt::format("#d0{}", colour.substr(1)), 0.5)));
    }
    medians.push_back(layer(figure.add_data(curve), 0, 1, lines(colour, 1.6)));
    figure.add_legend(title, lines(colour, 1.6));
    drawn.values.insert(drawn.values.end(), faint.values.begin(), faint.values.end());
    drawn.values.insert(drawn.values.end(), curve.values.begin(), curve.values.end());
  }
  panel.layers = panel.layers + medians;
  const Numbers evaluations = column_of(drawn, 0);
  panel.x = wants_log(scene.request, "x", spans_decades(lengths))
                ? log_axis_around("evaluations", evaluations)
                : axis_around("evaluations", evaluations);
  panel.y = log_axis_around("fitness", column_of(drawn, 1));
  return panel;
}

}  // namespace

Figure draw_solution(const Scene& scene) {
  Figure figure({.width = 2.8, .height = 1.8}, 2);
  const Words variables = scene.variables(figure, 6);
  figure.add_caption("The network's solution on the reference, and its absolute error.");
  scene.draw_best_runs(figure, "solution", "fitness", 6, [&](const Array& solution, std::size_t) {
    Words references;
    Words error_columns;
    for (const std::string& variable : variables) {
      references.push_back(variable + "_reference");
      error_columns.push_back(variable + "_error");
    }
    const Array sizes = absolute_differences(solution, error_columns, "");
    const std::string data = figure.add_data(solution);
    const std::string marks = figure.add_data(thinned(solution, 20));
    const std::string error_data = figure.add_data(sizes);
    Panel values{.x = time_axis(solution),
                 .y = axis_around("state", pooled(solution, variables + references))};
    Panel errors{.x = values.x, .y = log_axis_around("absolute error", pooled(sizes, error_columns))};
    for (std::size_t index = 0; index < variables.size(); ++index) {
      add_curve(values, figure, data, place_in(solution, references[index]), variables[index],
                lines(series_colour(index)));
      add_curve(values, figure, marks, place_in(solution, variables[index]), "",
                circles(series_colour(index)));
      add_curve(errors, figure, error_data, index + 1, "", lines(series_colour(index), 0.8));
    }
    figure.add_legend("reference", lines(black));
    figure.add_legend("network", circles(black));
    return std::vector{values, errors};
  });
  return figure;
}

Figure draw_convergence(const Scene& scene) {
  const Selection& selection = scene.selection;
  const Words variants =
      united({selection.group().job_column("optimisers")}, variant_keys(selection, scene.rows));
  scene.facets(variants, series_colours);
  const Words keys = scene.request.by + distinguishing(selection, scene.rows,
                                                       point_axes(selection, scene.rows), scene.request.by);
  const std::vector<Rows> facets = scene.facets(keys, 9);
  Figure figure(facets.size() == 1 ? PanelSize{4.6, 2.9} : PanelSize{2.5, 1.9}, facets.size() == 4 ? 2 : 3);
  figure.add_caption("The best fitness so far, in the first window.");
  Words titles;
  for (const Rows& rows : facets)
    figure.add_facet(describe(selection, rows.front(), keys),
                     {convergence_panel(scene, rows, variants, titles, figure)});
  if (titles.empty()) scene.refuse_empty("history");
  figure.share_y_range();
  return figure;
}

Figure draw_weights(const Scene& scene) {
  Figure figure({.width = 2.0, .height = 1.6, .left = 0.6}, 3);
  const Words variables = scene.variables(figure, 6);
  figure.add_caption("The network's weights.");
  scene.draw_best_runs(figure, "weights", "fitness", 6, [&](const Array& weights, std::size_t) {
    const Numbers windows = column_of(weights, place_in(weights, "window"));
    const Numbers owners = column_of(weights, place_in(weights, "variable"));
    const Numbers neurons = column_of(weights, place_in(weights, "neuron"));
    if (windows.back() != windows.front()) figure.add_caption("Of the windows, the first.");
    const double bar = 0.8 / static_cast<double>(variables.size());
    std::vector<Panel> panels;
    for (const std::string name : {"phi", "omega", "beta"}) {
      const Numbers values = column_of(weights, place_in(weights, name));
      Numbers shown{0};
      Panel panel{
          .x = {.label = "neuron", .range = {extent_of(neurons).low - 0.6, extent_of(neurons).high + 0.6}},
          .commands = {"set xzeroaxis lt -1 lw 0.5"}};
      for (std::size_t index = 0; index < variables.size(); ++index) {
        const double owner = owners.front() + static_cast<double>(index_of(
                                                  scene.selection.group().variables(), variables[index]));
        Array bars{.columns = {"place", name, "width"}};
        for (std::size_t row = 0; row < values.size() && windows[row] == windows.front(); ++row) {
          if (owners[row] != owner) continue;
          bars.values.insert(
              bars.values.end(),
              {neurons[row] - 0.4 + bar * (static_cast<double>(index) + 0.5), values[row], bar});
          shown.push_back(values[row]);
        }
        panel.layers.push_back(
            fmt::format("{} using 1:2:3 with {}", figure.add_data(bars), swatch(series_colour(index))));
        figure.add_legend(variables[index], swatch(series_colour(index)));
      }
      panel.y = axis_around(name, shown);
      panels.push_back(std::move(panel));
    }
    return panels;
  });
  return figure;
}

}  // namespace dynasweep::jobs
