#include "dynasweep/report/figure.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/compile.h>
#include <fmt/format.h>

#include "dynasweep/report/words.hpp"
#include "figures/style.hpp"
#include "output/escape.hpp"

namespace dynasweep::report {
namespace {

// In inches.
constexpr double below_panel = 0.55;
constexpr double title_height = 0.24;
constexpr double legend_line = 0.19;
constexpr double top_margin = 0.12;
constexpr double right_margin = 0.22;
constexpr double stacked_gap = 0.1;
constexpr double colour_bar_room = 1.0;
constexpr double letter_width = 0.062;
constexpr double legend_sample = 0.55;

constexpr std::string_view panel_style =
    "unset key\n"
    "set minussign\n"
    "set format '%h'\n"
    "set border linewidth 0.8\n"
    "set tics out nomirror scale 0.5, 0.25\n"
    "set xtics offset 0, 0.3\n"
    "set ytics offset 0.5, 0\n";

std::string bound(double value) { return std::isnan(value) ? "*" : fmt::format("{:.10g}", value); }

/// A step of 1, 2 or 5 times a power of ten that gives at most `most` intervals.
double tic_step(Range range, double most) {
  const double least = (range.high - range.low) / most;
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

double most_y_tics(double height) { return 2.5 + 2 * height; }

/// The room that a vertical axis's numbers and label need, as gnuplot does not widen a margin that is set.
double room_for(const Axis& axis, double height) {
  constexpr double label_room = 0.34;
  constexpr double digit_width = 0.075;
  if (axis.is_log || !(axis.range.low < axis.range.high)) return 0;
  const double step = tic_step(axis.range, most_y_tics(height));
  std::size_t longest = 0;
  for (int tic = 0; tic <= most_y_tics(height); ++tic) {
    longest = std::max(longest, fmt::formatted_size("{:g}", (std::ceil(axis.range.low / step) + tic) * step));
  }
  return label_room + digit_width * static_cast<double>(longest);
}

std::string axis_script(std::string_view name, const Axis& axis, double most_tics, const Symbols& symbols) {
  std::string script = fmt::format("set {}label {}\n", name, typeset(axis.label, symbols));
  Range range = axis.range;
  if (range.low == range.high) {
    const double reach = range.low == 0 ? 1 : std::abs(range.low) / 10;
    range = {range.low - reach, range.high + reach};
  }
  script += fmt::format("set {}range [{}:{}]\n", name, bound(range.low), bound(range.high));
  if (axis.is_log) return script + fmt::format("set logscale {}\n{}\n", name, log_tics(name, range, false));
  if (range.low < range.high) script += fmt::format("set {}tics {:g}\n", name, tic_step(range, most_tics));
  return script;
}

/// A rectangle in inches from the figure's top left corner.
struct Place {
  double left;
  double top;
  double width;
  double height;
};

std::string margins(const Place& place, const Drawing& drawing) {
  return fmt::format(
      "set lmargin at screen {:.4f}\nset rmargin at screen {:.4f}\nset tmargin at screen {:.4f}\nset bmargin "
      "at screen {:.4f}\n",
      place.left / drawing.width, (place.left + place.width) / drawing.width, 1 - place.top / drawing.height,
      1 - (place.top + place.height) / drawing.height);
}

std::string panel_script(const Panel& panel, Place place, const Drawing& drawing, const Symbols& symbols) {
  const bool is_solid = !panel.z.label.empty();
  std::string script(panel_style);
  script += axis_script("x", panel.x, is_solid ? 4 : 2.6 + 1.4 * place.width, symbols);
  script += axis_script("y", panel.y, is_solid ? 4 : most_y_tics(place.height), symbols);
  if (is_solid) {
    // The margins hold the unturned box; turned, it reaches beyond them.
    place = {place.left + 0.11 * place.width, place.top + 0.14 * place.height, 0.74 * place.width,
             0.74 * place.height};
    script += axis_script("z", panel.z, 4, symbols);
    script +=
        "set view 65, 35\nset xyplane 0\nset xtics offset 0, -0.3\nset ytics offset 0.8, -0.2\nset zlabel "
        "offset 2, 0\nset grid lt 1 lw 0.5 lc rgb '#dddddd'\n";
  } else {
    script += "set xlabel offset 0, 0.6\nset ylabel offset 0.6, 0\n";
  }
  script += margins(place, drawing);
  for (const std::string& command : panel.commands) script += command + '\n';
  const std::string layers = panel.layers.empty() ? "NaN" : joined(panel.layers, ", \\\n     ");
  return fmt::format("{}{} {}\n", script, is_solid ? "splot" : "plot", layers);
}

/// Entries flow in centred lines. gnuplot's own key would give each the width of the longest.
std::vector<Place> legend_places(const Words& titles, double width) {
  std::vector<Place> places;
  std::size_t line_start = 0;
  const auto centre_line = [&] {
    const double spare = width - places.back().left - places.back().width;
    for (; line_start < places.size(); ++line_start) places[line_start].left += spare / 2;
  };
  Place next{0, 0.05, 0, legend_line};
  for (const std::string& title : titles) {
    next.width = legend_sample + letter_width * static_cast<double>(title.size());
    if (next.left > 0 && next.left + next.width > width) {
      centre_line();
      next = {0, next.top + legend_line, next.width, legend_line};
    }
    places.push_back(next);
    next.left += next.width;
  }
  if (!places.empty()) centre_line();
  return places;
}

std::string on_screen(double left, double top, const Drawing& drawing) {
  return fmt::format("screen {:.4f}, {:.4f}", left / drawing.width, 1 - top / drawing.height);
}

std::size_t lines_for(std::size_t items, std::size_t columns) { return (items + columns - 1) / columns; }

}  // namespace

std::string Figure::add_data(const Array& data) {
  std::string text = "# " + printable(joined(data.columns, " ")) + '\n';
  for (std::size_t row = 0; row < data.rows(); ++row) {
    const auto values = data.row(row);
    if (!std::ranges::all_of(values, [](double value) { return std::isnan(value); })) {
      for (const double value : values)
        fmt::format_to(std::back_inserter(text), FMT_COMPILE("{} "), std::isfinite(value) ? value : missing);
      text.pop_back();
    }
    text += '\n';
  }
  const std::string name = fmt::format("data{}.txt", drawing_.files.size() + 1);
  drawing_.files[name] = std::move(text);
  return gnuplot_string(name);
}

std::string Figure::add_binary(std::string bytes) {
  const std::string name = fmt::format("data{}.bin", drawing_.files.size() + 1);
  drawing_.files[name] = std::move(bytes);
  return gnuplot_string(name);
}

void Figure::add_facet(std::string title, std::vector<Panel> panels) {
  facets_.push_back({std::move(title), std::move(panels)});
}

void Figure::add_legend(const std::string& title, const std::string& style) {
  if (add_once(legend_titles_, title) == legend_styles_.size()) legend_styles_.push_back(style);
}

void Figure::add_caption(const std::string& sentence) {
  if (!sentence.empty()) add_once(drawing_.caption, sentence);
}

void Figure::share_y_range() {
  Numbers ends;
  for (const Facet& facet : facets_) {
    for (const Panel& panel : facet.panels) ends.insert(ends.end(), {panel.y.range.low, panel.y.range.high});
  }
  for (Facet& facet : facets_) {
    for (Panel& panel : facet.panels) panel.y.range = extent_of(ends);
  }
}

Drawing Figure::finish(const Symbols& symbols) {
  std::size_t most = 0;
  for (const Facet& facet : facets_) {
    most = std::max(most, facet.panels.size());
    for (const Panel& panel : facet.panels)
      size_.left = std::max(size_.left, room_for(panel.y, size_.height));
  }
  const bool side_by_side = most == 1;
  if (side_by_side) most = facets_.size();
  const std::size_t columns = lines_for(most, lines_for(most, columns_));
  const double column_width = size_.left + size_.width + right_margin;
  drawing_.width =
      static_cast<double>(columns) * column_width + (colour_label_.empty() ? 0 : colour_bar_room);
  const std::vector<Place> legend = legend_places(legend_titles_, drawing_.width);

  // Every place first, as the script counts in fractions of the whole height.
  std::vector<Place> places;
  double top = 0;
  drawing_.height = top_margin + (legend.empty() ? 0 : legend.back().top + legend_line);
  for (Facet& facet : facets_) {
    for (std::size_t index = 0; index < facet.panels.size(); ++index) {
      const std::size_t column = (side_by_side ? places.size() : index) % columns;
      const bool is_stacked = size_.shares_x && index + columns < facet.panels.size();
      if (is_stacked) facet.panels[index].commands.emplace_back("unset xlabel; set format x ''");
      if (column == 0) {
        top = drawing_.height + (index == 0 && !facet.title.empty() ? title_height : 0);
        drawing_.height = top + size_.height + (is_stacked ? stacked_gap : below_panel);
      }
      places.push_back(
          {static_cast<double>(column) * column_width + size_.left, top, size_.width, size_.height});
      if (!colour_label_.empty() && places.size() == columns) {
        facet.panels[index].commands.push_back(
            "set colorbox vertical user origin graph 1.04, graph 0 size graph 0.045, graph 1\nset cbtics "
            "offset -0.5, 0\nset cblabel offset 0.5, 0\nset cblabel " +
            typeset(colour_label_, symbols));
      }
    }
  }

  std::string& script = drawing_.script = "set multiplot\n";
  auto place = places.begin();
  for (const Facet& facet : facets_) {
    for (const Panel& panel : facet.panels) {
      script += "\nreset\n";
      if (&panel == facet.panels.data() && !facet.title.empty()) {
        script += fmt::format("set label {} at {} left\n", typeset(facet.title, symbols),
                              on_screen(place->left, place->top - title_height / 2, drawing_));
      }
      script += panel_script(panel, *place++, drawing_, symbols);
    }
  }
  if (!legend.empty())
    script +=
        "\n# Legend\nreset\nunset border\nunset tics\nset key top left Left reverse samplen 2 noenhanced\n";
  for (std::size_t index = 0; index < legend.size(); ++index) {
    script += fmt::format("set key at {}\nplot [0:1] [0:1] NaN notitle, keyentry with {} title {}\n",
                          on_screen(legend[index].left, legend[index].top, drawing_), legend_styles_[index],
                          gnuplot_string(legend_titles_[index]));
  }
  script += "unset multiplot\n";
  return std::move(drawing_);
}

}  // namespace dynasweep::report
