#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>

#include "dynasweep/report/words.hpp"
#include "figures/general_figures.hpp"
#include "figures/map_layout.hpp"
#include "figures/map_paint.hpp"
#include "figures/style.hpp"

namespace dynasweep::report {
namespace {

constexpr std::size_t most_facets = 16;

/// Line by line from the bottom.
struct PaintedCells {
  Numbers places;
  /// Empty unless the paint explains gaps.
  Numbers gap_colours;
};

PaintedCells paint_cells(const Scene& scene, RowSpan rows, const MapAxis& x, const MapAxis& y,
                         const Paint& paint, Figure& figure) {
  constexpr std::size_t vacant = ~std::size_t{0};
  const Numbers& xs = scene.selection.column(x.name).values;
  const Numbers& ys = scene.selection.column(y.name).values;
  const Numbers x_edges = x.edges();
  const Numbers y_edges = y.edges();
  Rows first(x.levels.size() * y.levels.size(), vacant);
  std::unordered_map<std::size_t, Rows> crowded;
  for (const std::size_t row : rows) {
    if (std::isnan(xs[row]) || std::isnan(ys[row])) continue;
    const std::size_t cell =
        bin_of(y_edges, y.place(ys[row])) * x.levels.size() + bin_of(x_edges, x.place(xs[row]));
    if (first[cell] == vacant) {
      first[cell] = row;
    } else {
      crowded.try_emplace(cell, 1, first[cell]).first->second.push_back(row);
    }
  }
  PaintedCells cells{Numbers(first.size(), missing),
                     Numbers(paint.explains_gaps() ? first.size() : 0, missing)};
  for (std::size_t cell = 0; cell < first.size(); ++cell) {
    if (first[cell] == vacant) continue;
    const auto sharers = crowded.find(cell);
    const RowSpan tasks = sharers == crowded.end() ? RowSpan(&first[cell], 1) : RowSpan(sharers->second);
    cells.places[cell] = paint.of(tasks);
    if (paint.explains_gaps()) cells.gap_colours[cell] = paint.gap_colour(tasks);
  }
  if (!crowded.empty()) {
    figure.add_caption(fmt::format("A cell with several tasks shows their {}.",
                                   paint.is_by_class() ? "commonest class" : "median"));
  }
  return cells;
}

/// The cell under each of the even pixels along an axis. Viewers blur small images, so there are never few.
Rows pixels_along(const Numbers& edges) {
  constexpr std::size_t fewest = 600;
  const std::size_t cells = edges.size() - 1;
  Rows pixels(cells * ((fewest + cells - 1) / cells));
  for (std::size_t pixel = 0, cell = 0; pixel < pixels.size(); ++pixel) {
    const double share = (static_cast<double>(pixel) + 0.5) / static_cast<double>(pixels.size());
    while (cell + 1 < cells && edges[cell + 1] < std::lerp(edges.front(), edges.back(), share)) ++cell;
    pixels[pixel] = cell;
  }
  return pixels;
}

/// What the number of a cell is.
enum class Ink { palette, rgb };

void append_pixel(std::string& bytes, double cell, Ink ink) {
  if (ink == Ink::palette) {
    const auto place = static_cast<float>(cell);
    bytes.append(reinterpret_cast<const char*>(&place), sizeof(place));
    return;
  }
  static const double blank = colour_number(pale_grey);
  const auto colour = static_cast<unsigned>(std::isnan(cell) ? blank : cell);
  for (const unsigned shift : {16U, 8U, 0U}) bytes += static_cast<char>(colour >> shift);
}

std::string image_layer(const Numbers& cells, Ink ink, const Numbers& x_edges, const Numbers& y_edges,
                        Figure& figure) {
  const Rows across = pixels_along(x_edges);
  const Rows up = pixels_along(y_edges);
  std::string pixels;
  for (const std::size_t y : up) {
    for (const std::size_t x : across) append_pixel(pixels, cells[y * (x_edges.size() - 1) + x], ink);
  }
  const double dx = (x_edges.back() - x_edges.front()) / static_cast<double>(across.size());
  const double dy = (y_edges.back() - y_edges.front()) / static_cast<double>(up.size());
  const std::string data = figure.add_binary(std::move(pixels));
  return fmt::format("{} binary array=({},{}) format='{}' dx={} dy={} origin=({},{}) with {}", data,
                     across.size(), up.size(), ink == Ink::palette ? "%float" : "%uchar%uchar%uchar", dx, dy,
                     x_edges.front() + dx / 2, y_edges.front() + dy / 2,
                     ink == Ink::palette ? "image" : "rgbimage");
}

std::string cells_layer(const Numbers& cells, Ink ink, const MapAxis& x, const MapAxis& y, Figure& figure) {
  constexpr std::size_t most_boxes = 2600;
  const Numbers x_edges = x.edges();
  const Numbers y_edges = y.edges();
  if (cells.size() > most_boxes) return image_layer(cells, ink, x_edges, y_edges, figure);
  Array boxes{.columns = {"left", "right", "bottom", "top", "colour"}};
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const std::size_t i = cell % x.levels.size();
    const std::size_t j = cell / x.levels.size();
    if (!std::isnan(cells[cell]))
      boxes.values.insert(boxes.values.end(),
                          {x_edges[i], x_edges[i + 1], y_edges[j], y_edges[j + 1], cells[cell]});
  }
  return figure.add_data(boxes) + " using 1:3:1:2:3:4:5 with boxxyerror fill solid 1 border lw 0.5 lc " +
         (ink == Ink::palette ? "palette" : "rgb variable");
}

/// Even bins over a scattered axis.
MapAxis binned(MapAxis axis, std::size_t count) {
  const double low = axis.place(axis.levels.front());
  const double high = axis.place(axis.levels.back());
  axis.levels.resize(std::min(count, axis.levels.size()));
  for (std::size_t bin = 0; bin < axis.levels.size(); ++bin) {
    const double centre =
        std::lerp(low, high, (static_cast<double>(bin) + 0.5) / static_cast<double>(axis.levels.size()));
    axis.levels[bin] = axis.is_log ? std::pow(10, centre) : centre;
  }
  return axis;
}

/// The page's axis holds places, since gnuplot cannot stretch an image over a log scale.
Axis page_axis(const Scene& scene, std::string_view name, const MapAxis& axis, Range places,
               Words& commands) {
  const ColumnSpec& spec = scene.selection.column(axis.name).spec;
  constexpr std::size_t few_levels = 7;
  if (spec.type == ColumnType::label || axis.levels.size() <= few_levels) {
    Words tics;
    for (const double level : axis.levels) {
      tics.push_back(
          tic(spec.type == ColumnType::label ? cell_text(spec, level) : fmt::format("{:.4g}", level),
              axis.place(level)));
    }
    commands.push_back(fmt::format("set {}tics ({}) noenhanced", name, joined(tics)));
  } else if (axis.is_log) {
    commands.push_back(log_tics(name, {std::pow(10, places.low), std::pow(10, places.high)}, true));
  }
  return {.label = axis.label, .range = places};
}

Panel map_panel(const Scene& scene, RowSpan rows, const MapLayout& layout, const Paint& paint,
                Figure& figure) {
  constexpr std::size_t most_dots = 20'000;
  Panel panel{.commands = paint.commands()};
  if (!layout.is_grid && rows.size() <= most_dots) {
    Array points{.columns = {layout.x.name, layout.y.name, "colour"}};
    const Numbers& xs = scene.selection.column(layout.x.name).values;
    const Numbers& ys = scene.selection.column(layout.y.name).values;
    Array gaps{.columns = points.columns};
    for (const std::size_t& row : rows) {
      const double gap = paint.explains_gaps() ? paint.gap_colour({&row, 1}) : missing;
      Numbers& values = std::isnan(gap) ? points.values : gaps.values;
      values.insert(values.end(), {layout.x.place(xs[row]), layout.y.place(ys[row]),
                                   std::isnan(gap) ? paint.of({&row, 1}) : gap});
    }
    const std::string data = figure.add_data(points);
    const double size = std::min(1.0, 2.5 * dot_size(rows.size()));
    if (!paint.is_by_class()) panel.layers.push_back(layer(data, 0, 1, dots(pale_grey, size)));
    const std::string coloured = fmt::format(" using 1:2:3 with points pt 7 ps {:.2f} lc ", size);
    if (gaps.rows() > 0) panel.layers.push_back(figure.add_data(gaps) + coloured + "rgb variable");
    panel.layers.push_back(data + coloured + "palette");
    const auto room_for = [](const MapAxis& axis) {
      return axis_around("", Numbers{axis.place(axis.levels.front()), axis.place(axis.levels.back())}).range;
    };
    panel.x = page_axis(scene, "x", layout.x, room_for(layout.x), panel.commands);
    panel.y = page_axis(scene, "y", layout.y, room_for(layout.y), panel.commands);
    return panel;
  }
  const auto bins = static_cast<std::size_t>(std::sqrt(static_cast<double>(rows.size()) / 8));
  const MapAxis x = layout.is_grid ? layout.x : binned(layout.x, bins);
  const MapAxis y = layout.is_grid ? layout.y : binned(layout.y, bins);
  const PaintedCells cells = paint_cells(scene, rows, x, y, paint, figure);
  if (std::ranges::any_of(cells.gap_colours, [](double colour) { return !std::isnan(colour); }))
    panel.layers.push_back(cells_layer(cells.gap_colours, Ink::rgb, x, y, figure));
  panel.layers.push_back(cells_layer(cells.places, Ink::palette, x, y, figure));
  panel.x = page_axis(scene, "x", x, {x.edges().front(), x.edges().back()}, panel.commands);
  panel.y = page_axis(scene, "y", y, {y.edges().front(), y.edges().back()}, panel.commands);
  if (!paint.is_by_class()) {
    panel.commands.push_back(fmt::format(
        "set object rectangle from graph 0, 0 to graph 1, 1 behind fc rgb '{}' fill solid noborder",
        pale_grey));
  }
  return panel;
}

/// With one axis there is no plane, so the metric is drawn against it; for labels, the number behind them.
Figure draw_curve(const Scene& scene, const std::string& along, const Column& metric) {
  const Selection& selection = scene.selection;
  const bool is_label = metric.spec.type == ColumnType::label;
  const std::string number = selection.group().number_behind_score();
  const Column& height = is_label && !number.empty() ? selection.column(number) : metric;
  const Column& input = selection.column(along);
  if (height.spec.type == ColumnType::label || input.spec.type == ColumnType::label)
    throw InputError("a map of labels needs two inputs that vary");
  const Numbers heights = values_of(height, scene.rows);
  if (heights.empty()) scene.refuse_empty(height.spec.name);
  const MapAxis axis = map_axis(selection, scene.rows, along);
  Panel panel{.x = axis_around(axis.label, axis.levels), .y = axis_around(height.spec.name, heights)};
  if (wants_log(scene.request, "x", axis.is_log)) panel.x = log_axis_around(axis.label, axis.levels);
  if (wants_log(scene.request, "metric", spans_decades(heights)))
    panel.y = log_axis_around(height.spec.name, heights);

  Figure figure({.width = 5.2, .height = 2.6}, 1);
  std::vector<MapClasses::Class> classes{{.colour = series_colour(0)}};
  std::vector<Rows> members{scene.rows};
  if (is_label) {
    const MapClasses by_label(selection, &metric);
    classes = by_label.all();
    members.assign(classes.size(), {});
    for (const std::size_t row : scene.rows) members[by_label.of(row)].push_back(row);
  }
  for (std::size_t index = 0; index < classes.size(); ++index) {
    if (members[index].empty()) continue;
    Array points{.columns = {along, height.spec.name}};
    for (const std::size_t row : members[index])
      points.values.insert(points.values.end(), {input.values[row], height.values[row]});
    const std::string_view colour = classes[index].colour;
    if (is_label) figure.add_legend(classes[index].name, dots(colour, 0.8));
    panel.layers.push_back(layer(figure.add_data(without_hidden_points(points, panel.x, panel.y)), 0, 1,
                                 dots(colour, std::max(0.25, dot_size(scene.rows.size())))));
  }
  figure.add_facet("", {panel});
  figure.add_caption(fmt::format("{} against {}.", height.spec.name, along));
  return figure;
}

}  // namespace

Figure draw_map(const Scene& scene) {
  const Selection& selection = scene.selection;
  const PlotRequest& request = scene.request;
  if (request.metrics.size() > 1) throw InputError("a map takes one --metric");
  const Column& metric =
      selection.column(request.metrics.empty() ? selection.group().score() : request.metrics.front());
  const Words ranked = ranked_axes(selection, scene.rows);
  if (ranked.size() == 1 && request.y.empty() && request.by.empty())
    return draw_curve(scene, request.x.empty() ? ranked.front() : request.x, metric);

  const MapLayout layout = lay_out_map(selection, scene.rows, ranked, request);
  const std::vector<Rows> facets = scene.facets(layout.facet_keys, most_facets);
  const double side = facets.size() == 1 ? 3.8 : facets.size() <= 4 ? 2.5 : 1.8;
  Figure figure({.width = 1.12 * side, .height = side}, facets.size() <= 4 && facets.size() != 3 ? 2
                                                        : facets.size() <= 9                     ? 3
                                                                                                 : 4);
  figure.add_caption(fmt::format("{} over {} and {}.", metric.spec.name, layout.x.name, layout.y.name));
  const std::string projection =
      layout.projected.empty() ? "" : fmt::format("projected along {}", joined(layout.projected));
  if (!projection.empty())
    figure.add_caption(fmt::format("The points differ in {} too.", joined(layout.projected)));
  const Paint paint(scene, metric, figure);
  for (const Rows& rows : facets) {
    Panel panel = map_panel(scene, rows, layout, paint, figure);

    const std::string title = describe(selection, rows.front(), layout.facet_keys);
    figure.add_facet(title.empty() ? projection : title, {std::move(panel)});
  }
  return figure;
}

}  // namespace dynasweep::report
