#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>

#include "dynasweep/report/words.hpp"
#include "figures/general_figures.hpp"
#include "figures/map_layout.hpp"
#include "figures/style.hpp"

namespace dynasweep::report {
namespace {

constexpr std::size_t most_facets = 16;

/// Turns the metric into colours. With labels, failed and pending tasks are two classes more.
class Paint {
 public:
  Paint(const Scene& scene, const Column& metric, Figure& figure)
      : selection_(scene.selection), metric_(metric) {
    if (is_label()) {
      choose_classes(scene, figure);
    } else {
      choose_scale(scene, figure);
    }
  }

  bool is_label() const { return metric_.spec.type == ColumnType::label; }
  const Words& commands() const { return commands_; }

  double of(std::size_t row) const {
    return is_label() ? static_cast<double>(class_of(selection_, metric_, row)) : metric_.values[row];
  }

  /// The commonest class, or the median.
  double of(RowSpan rows) const {
    if (!is_label()) return median(values_of(metric_, rows));
    std::vector<std::size_t> counts(metric_.spec.labels.size() + 2);
    for (const std::size_t row : rows) ++counts[static_cast<std::size_t>(of(row))];
    return static_cast<double>(std::ranges::max_element(counts) - counts.begin());
  }

 private:
  void set_palette(std::span<const std::string_view> colours) {
    Words stops;
    for (const std::string_view colour : colours)
      stops.push_back(fmt::format("{} '{}'", stops.size(), colour));
    commands_.push_back(fmt::format("set palette defined ({})", joined(stops)));
    commands_.emplace_back("unset colorbox");
  }

  void choose_classes(const Scene& scene, Figure& figure) {
    const Words names = class_names(metric_.spec.labels);
    std::vector<std::string_view> colours;
    for (std::size_t index = 0; index < names.size(); ++index)
      colours.push_back(class_colour(selection_.group(), metric_.spec.labels, index));
    std::vector<bool> present(names.size());
    for (const std::size_t row : scene.rows) present[static_cast<std::size_t>(of(row))] = true;
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (present[index]) figure.add_legend(names[index], swatch(colours[index]));
    }
    set_palette(colours);
    commands_.push_back(fmt::format("set cbrange [0:{}]", names.size() - 1));
  }

  void choose_scale(const Scene& scene, Figure& figure) {
    constexpr std::size_t many = 1000;
    Numbers values = values_of(metric_, scene.rows);
    const bool is_log = wants_log(scene.request, "metric", spans_decades(values));
    std::erase_if(values, [&](double value) { return std::isinf(value) || (is_log && value <= 0); });
    if (values.empty()) scene.refuse_empty(metric_.spec.name);
    if (values.size() < scene.rows.size()) figure.add_legend("no value", swatch(pale_grey));
    Range range = extent_of(values);
    if (!is_log && values.size() > many) {
      const Range bulk{quantile(values, 0.01), quantile(values, 0.99)};
      if (bulk.low < bulk.high && 2 * (bulk.high - bulk.low) < range.high - range.low) {
        range = bulk;
        figure.add_caption("The colours end at the 1st and 99th percentiles.");
      }
    }
    if (range.low == range.high) range = axis_around("", values).range;
    set_palette(value_colours());
    commands_.push_back(fmt::format("set cbrange [{}:{}]", range.low, range.high));
    if (is_log) commands_.insert(commands_.end(), {"set logscale cb", log_tics("cb", range, false)});
    figure.add_colour_bar(metric_.spec.name);
  }

  const Selection& selection_;
  const Column& metric_;
  Words commands_;
};

/// The paint of each cell, line by line from the bottom.
Numbers paint_cells(const Scene& scene, RowSpan rows, const MapAxis& x, const MapAxis& y, const Paint& paint,
                    Figure& figure) {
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
  Numbers cells(first.size());
  std::ranges::transform(first, cells.begin(),
                         [&](std::size_t row) { return row == vacant ? missing : paint.of(row); });
  for (const auto& [cell, sharers] : crowded) cells[cell] = paint.of(sharers);
  if (!crowded.empty()) {
    figure.add_caption(fmt::format("A cell with several tasks shows their {}.",
                                   paint.is_label() ? "commonest label" : "median"));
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

std::string image_layer(const Numbers& cells, const Numbers& x_edges, const Numbers& y_edges,
                        Figure& figure) {
  const Rows across = pixels_along(x_edges);
  const Rows up = pixels_along(y_edges);
  std::vector<float> pixels;
  for (const std::size_t y : up) {
    for (const std::size_t x : across)
      pixels.push_back(static_cast<float>(cells[y * (x_edges.size() - 1) + x]));
  }
  const double dx = (x_edges.back() - x_edges.front()) / static_cast<double>(across.size());
  const double dy = (y_edges.back() - y_edges.front()) / static_cast<double>(up.size());
  const std::string data =
      figure.add_binary({reinterpret_cast<const char*>(pixels.data()), pixels.size() * sizeof(float)});
  return fmt::format("{} binary array=({},{}) format='%float' dx={} dy={} origin=({},{}) with image", data,
                     across.size(), up.size(), dx, dy, x_edges.front() + dx / 2, y_edges.front() + dy / 2);
}

std::string cells_layer(const Numbers& cells, const MapAxis& x, const MapAxis& y, Figure& figure) {
  constexpr std::size_t most_boxes = 2600;
  const Numbers x_edges = x.edges();
  const Numbers y_edges = y.edges();
  if (cells.size() > most_boxes) return image_layer(cells, x_edges, y_edges, figure);
  Array boxes{.columns = {"left", "right", "bottom", "top", "colour"}};
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const std::size_t i = cell % x.levels.size();
    const std::size_t j = cell / x.levels.size();
    if (!std::isnan(cells[cell]))
      boxes.values.insert(boxes.values.end(),
                          {x_edges[i], x_edges[i + 1], y_edges[j], y_edges[j + 1], cells[cell]});
  }
  return figure.add_data(boxes) +
         " using 1:3:1:2:3:4:5 with boxxyerror fill solid 1 border lw 0.5 lc palette";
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
    for (const std::size_t row : rows)
      points.values.insert(points.values.end(),
                           {layout.x.place(xs[row]), layout.y.place(ys[row]), paint.of(row)});
    const std::string data = figure.add_data(points);
    const double size = std::min(1.0, 2.5 * dot_size(rows.size()));
    if (!paint.is_label()) panel.layers.push_back(layer(data, 0, 1, dots(pale_grey, size)));
    panel.layers.push_back(fmt::format("{} using 1:2:3 with points pt 7 ps {:.2f} lc palette", data, size));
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
  panel.layers.push_back(cells_layer(paint_cells(scene, rows, x, y, paint, figure), x, y, figure));
  panel.x = page_axis(scene, "x", x, {x.edges().front(), x.edges().back()}, panel.commands);
  panel.y = page_axis(scene, "y", y, {y.edges().front(), y.edges().back()}, panel.commands);
  if (!paint.is_label()) {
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
  for (const Rows& rows : group_rows(selection, scene.rows, is_label ? Words{metric.spec.name} : Words{})) {
    Array points{.columns = {along, height.spec.name}};
    for (const std::size_t row : rows)
      points.values.insert(points.values.end(), {input.values[row], height.values[row]});
    const double label = metric.values[rows.front()];
    if (is_label && std::isnan(label)) continue;
    const std::string_view colour =
        is_label ? label_colour(selection.group(), metric.spec.labels, static_cast<std::size_t>(label))
                 : series_colour(0);
    if (is_label) figure.add_legend(cell_text(metric.spec, label), dots(colour, 0.8));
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
