// The figures of a model that runs on its own output.

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "../models/curves.hpp"
#include "dynasweep/nets/predictor/forecast.hpp"
#include "dynasweep/report/words.hpp"
#include "figures.hpp"

namespace dynasweep::jobs {

using namespace report;

namespace {

constexpr std::size_t most_skill_lines = 3 * series_colours;

/// `labels` names the lines of all panels so far, so that a model keeps its style.
Panel skill_panel(const Scene& scene, const Words& keys, Words& labels, Figure& figure) {
  // Every error beyond this is as bad as a guess.
  constexpr double highest_shown = 4;
  const std::vector<Rows> models = scene.facets(keys, most_skill_lines);
  Panel panel;
  Numbers leads{0}, errors{nets::forecast_threshold, highest_shown / 2};
  for (const Rows& runs : models) {
    const std::size_t row = lowest_row(scene.selection.job_column("val_mse"), runs);
    Array skill = scene.selection.array(row, "skill");
    if (skill.rows() == 0) continue;
    if (runs.size() > 1) figure.add_caption("Of the repeats, the one with the lowest val_mse.");
    for (std::size_t at = 0; at < skill.values.size(); ++at) {
      if (at % skill.columns.size() > 0) skill.values[at] = std::min(skill.values[at], 10 * highest_shown);
    }
    const std::string label = describe(scene.selection, row, keys);
    const std::size_t place = add_once(labels, label);
    const std::string_view colour = series_colour(place % series_colours);
    const std::string data = figure.add_data(skill);
    if (models.size() == 1) {
      figure.add_caption("The band holds the middle half of the forecasts.");
      panel.layers.push_back(fmt::format("{} using 1:2:4 with filledcurves fc rgb '{}'", data, pale_grey));
    }
    add_curve(panel, figure, data, place_in(skill, "median"), label,
              lines(colour, 1.3, static_cast<Dash>(place / series_colours % 3)));
    leads.push_back(skill.row(skill.rows() - 1)[0]);
    errors.push_back(extent_of(pooled(skill, {"median"})).low);
  }
  panel.x = {.label = "lead time", .range = extent_of(leads)};
  if (wants_log(scene.request, "x", false))
    panel.x = log_axis_around("lead time", Numbers{panel.x.range.high / 1e3, panel.x.range.high});
  panel.y = log_axis_around("error / standard deviation", errors);
  panel.y.range.high = highest_shown;
  return panel;
}

}  // namespace

Figure draw_skill(const Scene& scene) {
  constexpr std::size_t most_panels = 12;
  const Selection& selection = scene.selection;
  const std::string hash = selection.group().job_column("orbit_hash");
  Scene scored{selection, scene.request, scene.rows};
  std::erase_if(scored.rows, [&](std::size_t row) { return selection.status(row) != Status::ok; });
  if (scored.rows.empty()) scene.refuse_empty("skill");
  // Models share a panel if they were scored on the same targets.
  const Words inputs = scored.varying_inputs();
  const Words line_keys =
      united(distinguishing(selection, scored.rows, inputs, scene.request.by + Words{hash}),
             {selection.group().job_column("architecture")});
  Words panel_keys = inputs;
  std::erase_if(panel_keys, [&](const std::string& key) {
    return contains(line_keys, key) && !contains(scene.request.by, key);
  });
  const std::vector<Rows> facets = scored.facets(panel_keys, most_panels);

  Figure figure({.width = facets.size() == 1 ? 4.2 : 2.5, .height = facets.size() == 1 ? 2.8 : 1.9},
                facets.size() > 4 ? 3 : 2);
  figure.add_caption(fmt::format(
      "The median error of {} closed-loop forecasts. The dotted line is where a forecast has failed.",
      nets::forecast_count));
  Words labels;
  for (const Rows& rows : facets) {
    Panel panel = skill_panel({selection, scene.request, rows}, line_keys, labels, figure);
    if (panel.layers.empty()) continue;
    const Array limit{.columns = {"lead", "error"},
                      .values = {panel.x.range.low, nets::forecast_threshold, panel.x.range.high,
                                 nets::forecast_threshold}};
    add_curve(panel, figure, figure.add_data(limit), 1, "", lines(black, 0.8, Dash::dotted));
    figure.add_facet(describe(selection, rows.front(), panel_keys), {std::move(panel)});
  }
  if (labels.empty()) scene.refuse_empty("skill");
  return figure;
}

Figure draw_climate(const Scene& scene) {
  Figure figure({.width = 2.0, .height = 1.1}, 3);
  figure.add_caption(
      "A stretch of the truth, the end of a typical free run, and the distributions of the truth and of all "
      "free runs that did not diverge.");
  scene.draw_best_runs(figure, "free_run", "val_mse", 4, [&](const Array& excerpt, std::size_t row) {
    const std::string data = figure.add_data(excerpt);
    // The array's times are those of the free run. The truth beside it is from another time.
    Array stretch = excerpt;
    for (std::size_t at = 0; at < stretch.values.size(); at += stretch.columns.size())
      stretch.values[at] -= excerpt.values.front();
    const std::string true_data = figure.add_data(stretch);
    const Array climate = scene.selection.array(row, "climate");
    const std::string densities = climate.rows() > 0 ? figure.add_data(climate) : "";
    const std::string true_style = lines(black, 0.7);
    const std::string free_style = lines(series_colour(1), 0.7);
    std::vector<Panel> panels;
    for (const std::string& variable : observed_variables(scene, excerpt, figure)) {
      // A run that diverges must not flatten the truth.
      Panel truth{.x = time_axis(stretch),
                  .y = axis_around(variable, pooled(climate.rows() > 0 ? climate : excerpt, {variable}))};
      Panel free = truth;
      free.x = time_axis(excerpt);
      truth.x.label = "time in the stretch";
      free.x.label = "time in the free run";
      add_curve(truth, figure, true_data, place_in(excerpt, variable), "true", true_style);
      add_curve(free, figure, data, place_in(excerpt, variable + "_free"), "free run", free_style);
      panels.insert(panels.end(), {truth, free});
      if (climate.rows() == 0) continue;
      const Words curves{variable + "_density", variable + "_free_density"};
      Panel spread{.x = truth.y, .y = axis_around("density", pooled(climate, curves))};
      spread.y.range.low = 0;
      spread.layers = {
          layer(densities, place_in(climate, variable), place_in(climate, curves[0]), true_style),
          layer(densities, place_in(climate, variable), place_in(climate, curves[1]), free_style)};
      panels.push_back(std::move(spread));
    }
    return panels;
  });
  return figure;
}

}  // namespace dynasweep::jobs
