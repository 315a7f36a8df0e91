#include <algorithm>

#include <fmt/format.h>

#include "figures.hpp"
#include "ranking.hpp"
#include "words.hpp"

namespace dynasweep {
namespace {

constexpr std::size_t most_facets = 8;

/// Errors belong on a log scale even where this sample happens to span little.
Axis metric_axis(const Scene& scene, const std::string& metric, const Numbers& values) {
  const bool is_error =
      std::ranges::any_of(Words{"mse", "tic", "max_error", "fitness"},
                          [&](const std::string& ending) { return metric.ends_with(ending); });
  const bool is_log =
      wants_log(scene.request, "metric", (is_error && extent_of(values).high > 0) || spans_decades(values));
  return is_log ? log_axis_around(metric, values) : axis_around(metric, values);
}

const Column& numeric_column(const Scene& scene, const std::string& name) {
  const Column& column = scene.selection.column(name);
  if (column.spec.type == ColumnType::label)
    throw InputError(fmt::format("{} needs numbers, and '{}' holds labels", scene.request.figure, name));
  return column;
}

void note_pooled_points(const Scene& scene, const Words& keys, Figure& figure) {
  Words pooled = point_axes(scene.selection, scene.rows);
  std::erase_if(pooled, [&](const std::string& axis) {
    return distinguishing(scene.selection, scene.rows, {axis}, keys).empty();
  });
  if (!pooled.empty()) figure.add_caption(fmt::format("Pooled over {}.", joined(pooled)));
}

/// The values that the axis can show.
Numbers drawable(Numbers values, const Axis& axis, Figure& figure) {
  const auto hidden =
      std::erase_if(values, [&](double value) { return std::isinf(value) || (axis.is_log && value <= 0); });
  if (hidden > 0)
    figure.add_caption("Infinite values, and on a log scale those not above zero, are left out.");
  return values;
}

/// Quartile boxes over the runs themselves, one line of the panel for each group.
Panel boxes_panel(const std::vector<Rows>& groups, const Words& labels, const Column& metric,
                  const Axis& axis, Figure& figure) {
  constexpr std::size_t most_dots = 400;
  constexpr double half_box = 0.3;
  constexpr double golden_ratio = 0.6180339887498949;
  Array runs{.columns = {metric.spec.name, "line"}};
  Array boxes{.columns = {"lower_quartile", "upper_quartile", "bottom", "top"}};
  Array medians{.columns = {"median", "line"}};
  Words tics;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const auto line = static_cast<double>(groups.size() - index);
    tics.push_back(tic(labels[index], line));
    const Numbers values = drawable(values_of(metric, groups[index]), axis, figure);
    const SampleSummary summary = summarise(values);
    if (values.empty()) continue;
    boxes.values.insert(boxes.values.end(),
                        {summary.quartiles.low, summary.quartiles.high, line - half_box, line + half_box});
    medians.values.insert(medians.values.end(), {summary.median, line - half_box, summary.median,
                                                 line + half_box, missing, missing});
    if (values.size() > most_dots)
      figure.add_caption(
          fmt::format("The dots are at most {} of a line's runs, and its extremes.", most_dots));
    for (std::size_t run = 0; run < values.size(); run += 1 + (values.size() - 1) / most_dots) {
      const double jitter = std::fmod(0.5 + static_cast<double>(run) * golden_ratio, 1.0) - 0.5;
      runs.values.insert(runs.values.end(), {values[run], line + 1.3 * half_box * jitter});
    }
    if (values.size() > most_dots)
      runs.values.insert(runs.values.end(), {summary.extremes.low, line, summary.extremes.high, line});
  }
  return {.x = axis,
          .y = {.range = {0.4, static_cast<double>(groups.size()) + 0.6}},
          .layers = {figure.add_data(boxes) +
                         " using 1:3:1:2:3:4 with boxxyerror fill solid 1 noborder fc rgb '#c4e2f5'",
                     layer(figure.add_data(runs), 0, 1,
                           dots(series_colour(0),
                                std::clamp(0.5 * dot_size(runs.rows() / groups.size()), 0.2, 0.4))),
                     layer(figure.add_data(medians), 0, 1, lines(black, 1.8))},
          .commands = {fmt::format("set ytics ({}) noenhanced scale 0", joined(tics))}};
}

void add_baselines(const Scene& scene, RowSpan rows, const Words& baselines, Panel& panel, Figure& figure) {
  for (std::size_t index = 0; index < baselines.size(); ++index) {
    const double level = median(values_of(scene.selection.column(baselines[index]), rows));
    if (!(level > 0)) continue;
    const std::string style = lines(series_colour(index + 1), 1.4, index == 0 ? Dash::dashed : Dash::dotted);
    const Array line{.columns = {baselines[index], "line"},
                     .values = {level, panel.y.range.low, level, panel.y.range.high}};
    panel.layers.push_back(layer(figure.add_data(line), 0, 1, style));
    figure.add_legend(index == 0 ? "next = current" : "linear map", style);
  }
}

/// The groups of each panel. Models share one only if they learned the same data.
std::vector<std::vector<Rows>> panel_groups(const Scene& scene, const Words& keys) {
  std::vector<std::vector<Rows>> panels;
  for (const Rows& facet : scene.facets(scene.request.by, most_facets)) {
    const std::vector<Rows> groups = group_rows(scene.selection, facet, keys);
    if (!is_predictor(scene.selection.group().kind())) {
      panels.push_back(groups);
      continue;
    }
    for (const Contest& contest : rank_on_validation(scene.selection, groups)) {
      panels.emplace_back();
      for (const Entrant& entrant : contest) panels.back().push_back(groups[entrant.group]);
    }
  }
  return panels;
}

/// One panel's worth.
struct Measure {
  const Column* column;
  std::string_view colour;
  Axis axis;
  /// Whether it is one of those that a score such as `mse` stands for.
  bool is_of_variable = false;
};

/// The requested columns. A score such as `mse` stands for that of each variable.
std::vector<Measure> measures_of(const Scene& scene, const Words& variables) {
  const JobGroup& group = scene.selection.group();
  Words metrics = scene.request.metrics;
  if (metrics.empty())
    metrics = group.kind() == "lenn" ? Words{"mse", "tic"}
                                     : Words{group.kind() == "regime" ? "lyapunov_1" : main_result(group)};
  std::vector<Measure> measures;
  const auto add = [&](const std::string& name, const std::string& label, std::size_t colour) {
    const Column& column = numeric_column(scene, name);
    const Numbers values = values_of(column, scene.rows);
    if (values.empty()) scene.refuse_empty(name);
    measures.push_back({&column, series_colour(colour), metric_axis(scene, name, values)});
    measures.back().axis.label = label;
    measures.back().is_of_variable = label != name;
  };
  for (const std::string& metric : metrics) {
    if (group.find(metric) != nullptr || group.find(variables.front() + "_" + metric) == nullptr) {
      add(metric, metric, 0);
      continue;
    }
    for (std::size_t index = 0; index < variables.size(); ++index)
      add(variables[index] + "_" + metric, metric + " of " + variables[index], index);
  }
  return measures;
}

/// A panel for each measure in each scenario.
Figure draw_measures(const Scene& scene, const std::string& caption,
                     const std::function<Panel(const Measure&, const Numbers&, Figure&)>& panel_of) {
  constexpr std::size_t most_across = 4;
  const Selection& selection = scene.selection;
  const Words keys = scene.request.by.empty() ? scenario_keys(selection, scene.rows)
                                              : united(scene.request.by, variant_keys(selection, scene.rows));
  const std::vector<Rows> facets = scene.facets(keys, most_facets);
  const Words variables = scene.variables(most_across);
  const std::vector<Measure> measures = measures_of(scene, variables);
  Figure figure(measures.size() > 1 ? PanelSize{1.8, 1.3}
                : facets.size() > 1 ? PanelSize{2.7, 1.7}
                                    : PanelSize{4.4, 2.6},
                measures.size() > 1 ? std::max<std::size_t>(2, variables.size()) : 2);
  figure.add_caption(caption);
  if (std::ranges::any_of(measures, &Measure::is_of_variable))
    scene.note_variables_left_out(figure, most_across);
  note_pooled_points(scene, keys, figure);
  for (const Rows& rows : facets) {
    std::vector<Panel> panels;
    for (const Measure& measure : measures)
      panels.push_back(
          panel_of(measure, drawable(values_of(*measure.column, rows), measure.axis, figure), figure));
    figure.add_facet(describe(selection, rows.front(), keys), std::move(panels));
  }
  return figure;
}

Panel histogram_panel(const Measure& measure, const Numbers& values, Figure& figure) {
  const auto bins =
      static_cast<std::size_t>(std::clamp(2 * std::sqrt(static_cast<double>(values.size())), 12.0, 60.0));
  const Range& range = measure.axis.range;
  Numbers edges;
  for (std::size_t edge = 0; edge <= bins; ++edge) {
    const double share = static_cast<double>(edge) / static_cast<double>(bins);
    edges.push_back(measure.axis.is_log ? std::pow(range.low, 1 - share) * std::pow(range.high, share)
                                        : std::lerp(range.low, range.high, share));
  }
  Numbers counts(bins);
  for (const double value : values) ++counts[bin_of(edges, value)];
  Array bars{.columns = {"from", "to", "runs"}};
  for (std::size_t bin = 0; bin < bins; ++bin)
    bars.values.insert(bars.values.end(), {edges[bin], edges[bin + 1], counts[bin]});
  return {.x = measure.axis,
          .y = {.label = "runs", .range = {0, std::max(5.0, 1.08 * extent_of(counts).high)}},
          .layers = {
              fmt::format("{} using 1:3:1:2:(0):3 with boxxyerror fill solid 0.5 border lw 0.6 lc rgb '{}'",
                          figure.add_data(bars), measure.colour)}};
}

Panel runs_panel(const Measure& measure, const Numbers& values, Figure& figure) {
  Array points{.columns = {"run", measure.column->spec.name}};
  for (const double value : values)
    points.values.insert(points.values.end(), {static_cast<double>(points.rows() + 1), value});
  Panel panel{.x = {.label = "run", .range = {0, std::max(6.0, static_cast<double>(values.size() + 1))}},
              .y = measure.axis};
  panel.layers = {layer(figure.add_data(without_hidden_points(points, panel.x, panel.y)), 0, 1,
                        dots(measure.colour, std::min(0.4, dot_size(values.size()))))};
  return panel;
}

}  // namespace

Figure draw_architectures(const Scene& scene) {
  constexpr std::size_t most_lines = 40;
  const Selection& selection = scene.selection;
  const JobGroup& group = selection.group();
  if (scene.request.metrics.size() > 1) throw InputError("architectures takes one --metric");
  if (scene.request.metrics.empty() && !is_predictor(group.kind()) && group.kind() != "lenn")
    throw UnknownColumn(
        fmt::format("architectures compares ffnn, legendre or lenn jobs, not {}", group.name()));
  const Column& metric = numeric_column(
      scene, scene.request.metrics.empty() ? main_result(group) : scene.request.metrics.front());
  const std::string name_column = is_predictor(group.kind()) ? "architecture"
                                  : group.kind() == "lenn"   ? "optimisers"
                                                             : "job";
  const Words keys = united({name_column}, variant_keys(selection, scene.rows));
  scene.facets(keys, most_lines);
  const Words baselines = metric.spec.name == "test_mse" ? Words{"persistence_mse", "linear_mse"} : Words{};
  Numbers reach = values_of(metric, scene.rows);
  if (reach.empty()) scene.refuse_empty(metric.spec.name);

  struct Block {
    std::vector<Rows> groups;
    Rows rows;
    Words labels;
    std::string title;
  };
  std::vector<Block> blocks;
  std::size_t longest_label = 0;
  std::size_t most_groups = 0;
  for (const std::vector<Rows>& groups : panel_groups(scene, keys)) {
    Block block{.groups = groups};
    for (const Rows& rows : groups) block.rows.insert(block.rows.end(), rows.begin(), rows.end());
    const Words differing = united({name_column}, contested(selection, block.rows, keys));
    Words shared = united(scene.request.by, keys);
    std::erase_if(shared, [&](const std::string& key) { return contains(differing, key); });
    block.title = describe(selection, block.rows.front(), shared);
    for (const Rows& rows : groups)
      longest_label = std::max(
          longest_label, block.labels.emplace_back(describe(selection, rows.front(), differing)).size());
    for (const std::string& baseline : baselines)
      reach.push_back(median(values_of(selection.column(baseline), block.rows)));
    most_groups = std::max(most_groups, groups.size());
    blocks.push_back(std::move(block));
  }

  Figure figure({.width = 4.4,
                 .height = 0.25 + 0.36 * static_cast<double>(most_groups),
                 .left = 0.25 + 0.068 * static_cast<double>(longest_label)},
                1);
  figure.add_caption(fmt::format("{} of each run, with the median and quartiles{}.", metric.spec.name,
                                 baselines.empty() ? "" : "; the baselines are medians"));
  note_pooled_points(scene, scene.request.by, figure);
  const Axis axis = metric_axis(scene, metric.spec.name, reach);
  for (const Block& block : blocks) {
    Panel panel = boxes_panel(block.groups, block.labels, metric, axis, figure);
    add_baselines(scene, block.rows, baselines, panel, figure);
    figure.add_facet(block.title, {std::move(panel)});
  }
  return figure;
}

Figure draw_histogram(const Scene& scene) {
  return draw_measures(scene, "Distribution over the runs.", histogram_panel);
}

Figure draw_runs(const Scene& scene) {
  return draw_measures(scene, "Each run's value, in study order.", runs_panel);
}

}  // namespace dynasweep
