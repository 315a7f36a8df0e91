#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dynasweep/report/plot.hpp"
#include "dynasweep/report/statistics.hpp"

namespace dynasweep {

struct Axis {
  std::string label;
  bool is_log = false;
  /// A missing end fits the data.
  Range range;
};

struct Panel {
  Axis x;
  Axis y;
  /// With a label, it makes the panel three-dimensional.
  Axis z;
  /// The clauses of the plot command.
  Words layers;
  /// Further gnuplot commands, a line each.
  Words commands;
};

/// The size of a panel's frame and the room around it, in inches.
struct PanelSize {
  double width = 2.6;
  double height = 2.0;
  double left = 0.7;
  /// The panels of a facet share the axis at its bottom.
  bool shares_x = false;
};

/// Lays out panels under a shared legend. Users' text is quoted here; layers and commands are gnuplot code.
class Figure {
 public:
  /// Facets of one panel stand side by side. A facet of several has lines of its own, under its title.
  Figure(PanelSize size, std::size_t columns) : size_(size), columns_(columns) {}

  /// Stores the rows, and gives the file's name as gnuplot reads it. A row of NaN breaks a line.
  std::string add_data(const Array& data);
  /// The same for raw bytes.
  std::string add_binary(std::string bytes);
  void add_facet(std::string title, std::vector<Panel> panels);
  /// `style` is what follows `with`. A title that is there already is ignored.
  void add_legend(const std::string& title, const std::string& style);
  /// Once, beside the first line of panels.
  void add_colour_bar(const std::string& label) { colour_label_ = label; }
  void add_caption(const std::string& sentence);

  /// Gives all panels so far the widest of their vertical ranges.
  void share_y_range();

  Drawing finish();

 private:
  struct Facet {
    std::string title;
    std::vector<Panel> panels;
  };

  PanelSize size_;
  std::size_t columns_;
  std::vector<Facet> facets_;
  Words legend_titles_;
  Words legend_styles_;
  std::string colour_label_;
  Drawing drawing_;
};

// Colours are of Okabe and Ito's palette, which colour-blind readers can tell apart.
inline constexpr std::string_view black = "#000000";
inline constexpr std::string_view grey = "#999999";
inline constexpr std::string_view pale_grey = "#dddddd";
inline constexpr std::size_t series_colours = 8;
std::string_view series_colour(std::size_t index);
/// Each regime has its own colour in every figure. Other labels take theirs by place.
std::string_view label_colour(const Words& labels, std::size_t index);
/// Viridis, from low to high.
std::span<const std::string_view> value_colours();

enum class Dash { solid, dashed, dotted };
std::string lines(std::string_view colour, double width = 1, Dash dash = Dash::solid);
std::string dots(std::string_view colour, double size);
std::string circles(std::string_view colour);
std::string swatch(std::string_view colour);
/// The larger the cloud, the smaller its dots.
double dot_size(std::size_t count);
/// "DATA using 1:3 with STYLE", with the columns counted from 0.
std::string layer(const std::string& data, std::size_t x, std::size_t y, const std::string& style);
/// Text with its quotes and markup, set as in a paper: x_0 with a subscript, and sigma in Greek.
/// Text with any unusual character stays as it is.
std::string typeset(std::string_view text);
/// A label among explicit tics, which gnuplot reads as a format.
std::string tic(std::string_view label, double place);

/// The extremes of the finite values.
Range extent_of(std::span<const double> values);
/// Whether an axis's distinct, rising values are spread more evenly on a log scale.
bool is_log_spaced(const Numbers& levels);
/// Whether results are not negative and span decades.
bool spans_decades(std::span<const double> values);
/// The user's choice for "x", "y" or "metric", or else `suits`.
bool wants_log(const PlotRequest& request, std::string_view axis, bool suits);
/// The command that marks a log scale. With `as_logarithms` the axis itself is linear, and holds log10.
std::string log_tics(std::string_view axis, Range range, bool as_logarithms);

}  // namespace dynasweep
