#include "architectures_figure.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "../predictors/ranking.hpp"
#include "dynasweep/report/presentation.hpp"
#include "dynasweep/report/words.hpp"

namespace dynasweep::jobs {

using namespace report;

namespace {

constexpr std::size_t most_facets = 8;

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

/// Each line of the panel has its own, since the linear map shares a model's inputs.
void add_baselines(const Scene& scene, const std::vector<Rows>& groups, const Words& baselines, Panel& panel,
                   Figure& figure) {
  for (std::size_t index = 0; index < baselines.size(); ++index) {
    Array line{.columns = {baselines[index], "line"}};
    for (std::size_t group = 0; group < groups.size(); ++group) {
      const double level = median(values_of(scene.selection.job_column(baselines[index]), groups[group]));
      const auto place = static_cast<double>(groups.size() - group);
      if (level > 0) line.values.insert(line.values.end(), {level, place + 0.5, level, place - 0.5});
    }
    if (line.rows() == 0) continue;
    const std::string style = lines(series_colour(index + 1), 1.4, index == 0 ? Dash::dashed : Dash::dotted);
    panel.layers.push_back(layer(figure.add_data(line), 0, 1, style));
    figure.add_legend(index == 0 ? "next = current" : "linear map", style);
  }
}

/// The groups of each panel. Models share one only if they learned the same data.
std::vector<std::vector<Rows>> panel_groups(const Scene& scene, const Words& keys) {
  std::vector<std::vector<Rows>> panels;
  for (const Rows& facet : scene.facets(scene.request.by, most_facets)) {
    const std::vector<Rows> groups = group_rows(scene.selection, facet, keys);
    if (scene.selection.group().presentation().family != predictor_family) {
      panels.push_back(groups);
      continue;
    }
    for (const Contest& contest : form_contests(scene.selection, groups)) {
      panels.emplace_back();
      for (const Entrant& entrant : contest) panels.back().push_back(groups[entrant.group]);
    }
  }
  return panels;
}

[[noreturn]] void refuse_other_jobs(const JobGroup& group) {
  Words kinds;
  for (const Presentation* presentation : group.all_presentations()) {
    if (!presentation->variant_name.empty()) kinds.push_back(presentation->kind);
  }
  throw UnknownColumn(
      fmt::format("architectures compares {} jobs, not {}", alternatives(kinds), group.name()));
}

}  // namespace

Figure draw_architectures(const Scene& scene) {
  constexpr std::size_t most_lines = 40;
  const Selection& selection = scene.selection;
  const JobGroup& group = selection.group();
  if (scene.request.metrics.size() > 1) throw InputError("architectures takes one --metric");
  const std::string& variant_name = group.presentation().variant_name;
  if (scene.request.metrics.empty() && variant_name.empty()) refuse_other_jobs(group);
  const Column& metric =
      scene.numeric_column(scene.request.metrics.empty() ? group.score() : scene.request.metrics.front());
  const std::string name_column = variant_name.empty() ? "job" : group.job_column(variant_name);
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
    for (const std::string& baseline : baselines) {
      for (const Rows& rows : groups)
        reach.push_back(median(values_of(selection.job_column(baseline), rows)));
    }
    most_groups = std::max(most_groups, groups.size());
    blocks.push_back(std::move(block));
  }

  Figure figure({.width = 4.4,
                 .height = 0.25 + 0.36 * static_cast<double>(most_groups),
                 .left = 0.25 + 0.068 * static_cast<double>(longest_label)},
                1);
  figure.add_caption(fmt::format("{} of each run, with the median and quartiles{}.", metric.spec.name,
                                 baselines.empty() ? "" : "; the baselines are medians"));
  scene.note_pooled_points(figure, scene.request.by);
  const Axis axis = scene.metric_axis(metric.spec.name, reach);
  for (const Block& block : blocks) {
    Panel panel = boxes_panel(block.groups, block.labels, metric, axis, figure);
    add_baselines(scene, block.groups, baselines, panel, figure);
    figure.add_facet(block.title, {std::move(panel)});
  }
  return figure;
}

}  // namespace dynasweep::jobs
