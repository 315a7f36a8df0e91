#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dynasweep/report/job_group.hpp"
#include "dynasweep/report/requests.hpp"
#include "dynasweep/report/statistics.hpp"

namespace dynasweep::report {

using Symbols = std::map<std::string, std::string>;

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

/// A figure as gnuplot's input.
struct Drawing {
  /// All but the choice of terminal and output.
  std::string script;
  /// The data that the script reads, by file name.
  std::map<std::string, std::string> files;
  /// In inches.
  double width = 0;
  double height = 0;
  /// What is shown, and what was pooled or left out.
  Words caption;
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

  /// `plot` calls it, with what to print for the names in labels and titles.
  Drawing finish(const Symbols& symbols);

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
/// The colour that a job declares for the label, or else the series colour of its place.
std::string_view label_colour(const JobGroup& group, const Words& labels, std::size_t index);

enum class Dash { solid, dashed, dotted };
std::string lines(std::string_view colour, double width = 1, Dash dash = Dash::solid);
std::string dots(std::string_view colour, double size);
std::string circles(std::string_view colour);
std::string swatch(std::string_view colour);
/// The larger the cloud, the smaller its dots.
double dot_size(std::size_t count);
/// "DATA using 1:3 with STYLE", with the columns counted from 0.
std::string layer(const std::string& data, std::size_t x, std::size_t y, const std::string& style);
/// A label among explicit tics, which gnuplot reads as a format.
std::string tic(std::string_view label, double place);

/// The extremes of the finite values.
Range extent_of(std::span<const double> values);
/// Whether results are not negative and span decades.
bool spans_decades(std::span<const double> values);
/// The user's choice for "x", "y" or "metric", or else `suits`.
bool wants_log(const PlotRequest& request, std::string_view axis, bool suits);

}  // namespace dynasweep::report
