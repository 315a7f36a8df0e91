#include "figures.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "dynasweep/report/words.hpp"

namespace dynasweep::jobs {

using namespace report;

namespace {

constexpr std::size_t most_orbits = 8;

/// A setting's text in one row; empty if the job has none.
std::string setting_of(const Selection& selection, std::size_t row, const std::string& name) {
  if (selection.group().find(selection.group().job_column(name)) == nullptr) return "";
  const Column& column = selection.job_column(name);
  return cell_text(column.spec, column.values[row]);
}

std::string plane_of(const Selection& selection, std::size_t row) {
  const std::string direction = setting_of(selection, row, "section_direction");
  return fmt::format("{} = {}{}", setting_of(selection, row, "section_variable"),
                     setting_of(selection, row, "section_value"),
                     direction == "both" ? "" : ", " + direction);
}

Axis axis_of(const Array& array, const std::string& column) {
  return axis_around(column, column_of(array, place_in(array, column)));
}

/// A short stretch far from t = 0 would have tics that all read alike, so its times are counted from its
/// first.
Array with_readable_times(Array series) {
  constexpr double most_spans_from_zero = 1000;
  const Range times = extent_of(column_of(series, 0));
  const double origin = series.row(0)[0];
  if (series.rows() < 2 || std::abs(origin) <= most_spans_from_zero * (times.high - times.low)) return series;
  for (std::size_t row = 0; row < series.rows(); ++row) series.values[row * series.columns.size()] -= origin;
  series.columns[0] = fmt::format("t {} {}", origin < 0 ? '+' : '-', std::abs(origin));
  return series;
}

/// The views that the request names, or else the usual ones of these variables.
std::vector<Words> projections(const PlotRequest& request, const Words& v, bool with_solid) {
  if (!request.x.empty() || !request.y.empty() || !request.z.empty()) {
    if (request.x.empty() || request.y.empty()) throw InputError("give --x and --y together");
    std::vector<Words> views;
    for (const std::string& y : request.y)
      views.push_back(request.z.empty() ? Words{request.x, y} : Words{request.x, y, request.z});
    return views;
  }
  if (v.empty()) throw InputError("a section of a single variable has nothing to show");
  if (v.size() == 1) return {Words{"t", v[0]}};
  if (v.size() == 2) return {v};
  std::vector<Words> views{Words{v[0], v[1]}, Words{v[0], v[2]}, Words{v[1], v[2]}};
  if (v.size() > 3) views = {Words{v[0], v[1]}, Words{v[2], v[3]}, Words{v[0], v[2]}};
  if (with_solid) views.push_back({v[0], v[1], v[2]});
  return views;
}

void note_if_cut_short(const LimitedArray& list, const Selection& selection, RowSpan rows, Figure& figure) {
  if (const std::string notice = list.notice(selection, rows); !notice.empty()) figure.add_caption(notice);
}

/// One view of the crossings of several orbits, each in the next colour.
Panel section_panel(const std::vector<Array>& orbits, const Words& view, Figure& figure) {
  std::vector<Array> clouds;
  Array all{.columns = view};
  for (const Array& orbit : orbits) {
    Array& cloud = clouds.emplace_back(Array{.columns = view});
    for (std::size_t row = 0; row < orbit.rows(); ++row) {
      for (const std::string& name : view) cloud.values.push_back(orbit.row(row)[place_in(orbit, name)]);
    }
    all.values.insert(all.values.end(), cloud.values.begin(), cloud.values.end());
  }
  Panel panel{.x = axis_of(all, view[0]), .y = axis_of(all, view[1])};
  for (std::size_t index = 0; index < clouds.size(); ++index) {
    const std::string data = figure.add_data(without_hidden_points(clouds[index], panel.x, panel.y));
    panel.layers.push_back(
        layer(data, 0, 1,
              dots(series_colour(index % (series_colours - 1)), std::max(0.1, 0.5 * dot_size(all.rows())))));
  }
  return panel;
}

}  // namespace

LimitedArray stored_crossings() { return {.array = "section", .count = "crossings", .limit = "max_events"}; }

LimitedArray stored_maxima() { return {.array = "maxima", .count = "maxima_count", .limit = "max_events"}; }

Figure draw_series(const Scene& scene) {
  const bool is_single = scene.rows.size() == 1;
  Figure figure({.width = is_single ? 5.6 : 2.8, .height = 1.05, .shares_x = true}, is_single ? 1 : 2);
  const Words variables = scene.variables(figure, 6);
  figure.add_caption("The variables against time.");
  scene.draw_best_runs(figure, "series", "", most_orbits, [&](const Array& stored, std::size_t) {
    const Array series = with_readable_times(stored);
    const std::string data = figure.add_data(series);
    std::vector<Panel> panels;
    for (const std::string& variable : variables) {
      panels.push_back(
          {.x = {.label = series.columns[0], .range = extent_of(column_of(series, 0))},
           .y = axis_of(series, variable),
           .layers = {layer(data, 0, place_in(series, variable), lines(series_colour(0), 0.7))}});
    }
    return panels;
  });
  return figure;
}

Figure draw_portrait(const Scene& scene) {
  const std::vector<Words> views = projections(scene.request, scene.selection.group().variables(), true);
  const bool is_single = scene.rows.size() == 1;
  const double side = !is_single ? 1.9 : views.size() == 1 ? 3.6 : 2.5;
  Figure figure({.width = side, .height = side}, is_single ? 2 : views.size() == 1 ? 3 : 4);
  figure.add_caption("Phase portraits.");
  scene.draw_best_runs(
      figure, "series", "", views.size() == 1 ? 2 * most_orbits : most_orbits,
      [&](const Array& series, std::size_t) {
        const std::string data = figure.add_data(series);
        const std::string style = lines(series_colour(0), 0.4);
        std::vector<Panel> panels;
        for (const Words& view : views) {
          Panel& panel =
              panels.emplace_back(Panel{.x = axis_of(series, view[0]), .y = axis_of(series, view[1])});
          Words places;
          for (const std::string& name : view) places.push_back(std::to_string(place_in(series, name) + 1));
          if (view.size() == 3) panel.z = axis_of(series, view[2]);
          panel.layers = {fmt::format("{} using {} with {}", data, joined(places, ":"), style)};
        }
        return panels;
      });
  return figure;
}

Figure draw_section(const Scene& scene) {
  const Selection& selection = scene.selection;
  Words keys = scene.varying_inputs();
  // Many starts of one system belong in one picture.
  const bool shares_panels = group_rows(selection, scene.rows, keys).size() > most_orbits;
  if (shares_panels) {
    std::erase_if(keys, [&](const std::string& key) {
      return contains(selection.group().names({ColumnRole::initial}), key) &&
             !contains(scene.request.by, key);
    });
    keys = keys + distinguishing(
                      selection, scene.rows,
                      selection.group().names({ColumnRole::parameter}) + variant_keys(selection, scene.rows),
                      keys);
  }
  const std::vector<Rows> facets = scene.facets(keys, most_orbits);
  const bool is_plane = selection.group().variables().size() <= 3 || scene.request.y.size() == 1;
  const double side = is_plane && facets.size() == 1 ? 3.6 : 2.1;
  Figure figure({.width = side, .height = side}, 3);
  figure.add_caption(shares_panels ? "Poincare sections; the starts take the colours in turn."
                                   : "Poincare sections.");
  bool is_empty = true;
  for (const Rows& rows : facets) {
    std::vector<Array> orbits;
    for (const std::size_t row : rows) {
      if (Array crossings = selection.array(row, "section"); crossings.rows() > 0)
        orbits.push_back(std::move(crossings));
    }
    const std::string title = describe(selection, rows.front(), keys);
    if (orbits.empty()) {
      figure.add_caption(fmt::format("No crossing at {}.", title));
      continue;
    }
    Words variables = selection.group().variables();
    std::erase(variables, setting_of(selection, rows.front(), "section_variable"));
    std::vector<Panel> panels;
    for (const Words& view : projections(scene.request, variables, false))
      panels.push_back(section_panel(orbits, view, figure));
    figure.add_facet(
        fmt::format("{}{}section {}{}", title, title.empty() ? "" : ": ", plane_of(selection, rows.front()),
                    rows.size() == 1 ? scene.fate(rows.front()) : ""),
        std::move(panels));
    is_empty = false;
  }
  if (is_empty) scene.refuse_empty("section");
  note_if_cut_short(stored_crossings(), selection, scene.rows, figure);
  return figure;
}

Figure draw_bifurcation(const Scene& scene) {
  const Selection& selection = scene.selection;
  const PlotRequest& request = scene.request;
  const Words ranked = ranked_axes(selection, scene.rows);
  if (ranked.empty()) throw InputError("a bifurcation diagram needs an input that varies");
  if (request.y.size() > 1) throw InputError("a bifurcation diagram takes one --y");
  const MapAxis along = map_axis(selection, scene.rows, request.x.empty() ? ranked.front() : request.x);
  const Words keys =
      request.by + distinguishing(selection, scene.rows, ranked, request.by + Words{along.name});
  const std::vector<Rows> facets = scene.facets(keys, most_orbits);
  const Numbers& inputs = selection.column(along.name).values;

  Figure figure(facets.size() == 1 ? PanelSize{5.4, 3.2} : PanelSize{3.0, 2.0}, 2);
  figure.add_caption(fmt::format("Bifurcation diagram over {}.", along.name));
  bool is_empty = true;
  Rows shown_by_crossings;
  Rows shown_by_maxima;
  for (const Rows& rows : facets) {
    const std::string peaked = setting_of(selection, rows.front(), "maxima");
    const std::string plane = setting_of(selection, rows.front(), "section_variable");
    if (peaked.empty() && plane.empty()) continue;
    Rows& shown = peaked.empty() ? shown_by_crossings : shown_by_maxima;
    shown.insert(shown.end(), rows.begin(), rows.end());
    Words variables = request.y + (peaked.empty() ? selection.group().variables() : Words{peaked});
    if (peaked.empty()) std::erase(variables, plane);
    const std::string variable = variables.empty() ? "t" : variables.front();
    Array points{.columns = {along.name, variable}};
    for (const std::size_t row : rows) {
      const Array events = selection.array(row, peaked.empty() ? "section" : "maxima");
      if (events.rows() == 0) continue;
      for (const double value : column_of(events, place_in(events, variable)))
        points.values.insert(points.values.end(), {inputs[row], value});
    }
    is_empty = is_empty && points.values.empty();
    const std::string label = peaked.empty()
                                  ? fmt::format("{} at {}", variable, plane_of(selection, rows.front()))
                              : peaked == variable ? "maxima of " + peaked
                                                   : fmt::format("{} at the maxima of {}", variable, peaked);
    Panel panel{.x = {.label = along.label,
                      .is_log = wants_log(request, "x", along.is_log) && along.levels.front() > 0,
                      .range = extent_of(along.levels)},
                .y = axis_around(label, column_of(points, 1))};
    const Array visible = without_hidden_points(points, panel.x, panel.y);
    panel.layers = {layer(figure.add_data(visible), 0, 1, dots(black, dot_size(visible.rows())))};
    figure.add_facet(describe(selection, rows.front(), keys), {std::move(panel)});
  }
  if (is_empty) scene.refuse_empty("section or local maximum");
  note_if_cut_short(stored_crossings(), selection, shown_by_crossings, figure);
  note_if_cut_short(stored_maxima(), selection, shown_by_maxima, figure);
  return figure;
}

}  // namespace dynasweep::jobs
