#include <algorithm>

#include <fmt/format.h>

#include "dynasweep/report/presentation.hpp"
#include "dynasweep/report/words.hpp"
#include "figures/general_figures.hpp"

namespace dynasweep::report {
namespace {

constexpr std::size_t most_facets = 8;

/// One panel's worth.
struct Measure {
  const Column* column;
  std::string_view colour;
  Axis axis;
  /// Whether it is one of those that a name without its variable stands for.
  bool is_of_variable = false;
};

/// The requested columns. A name such as `error` stands for `x_error` of each variable x.
std::vector<Measure> measures_of(const Scene& scene, const Words& variables) {
  const JobGroup& group = scene.selection.group();
  const Words metrics =
      or_else(scene.request.metrics,
              or_else(group.job_columns(group.presentation().distributed_results), {group.numeric_score()}));
  std::vector<Measure> measures;
  const auto add = [&](const std::string& name, const std::string& label, std::size_t colour) {
    const Column& column = scene.numeric_column(name);
    const Numbers values = values_of(column, scene.rows);
    if (values.empty()) scene.refuse_empty(name);
    measures.push_back({&column, series_colour(colour), scene.metric_axis(name, values)});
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
  scene.note_pooled_points(figure, keys);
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

Figure draw_histogram(const Scene& scene) {
  return draw_measures(scene, "Distribution over the runs.", histogram_panel);
}

Figure draw_runs(const Scene& scene) {
  return draw_measures(scene, "Each run's value, in study order.", runs_panel);
}

}  // namespace dynasweep::report
