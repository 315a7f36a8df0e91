#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "dynasweep/report/figure.hpp"
#include "dynasweep/report/grouping.hpp"
#include "dynasweep/report/map_axis.hpp"

namespace dynasweep::report {

/// What one figure is drawn from.
struct Scene {
  const Selection& selection;
  const PlotRequest& request;
  /// Never empty.
  Rows rows;

  /// `--by`, and the inputs that tell the tasks apart.
  Words varying_inputs() const { return input_keys(selection, rows, request.by); }
  /// The rows of each combination of the keys. Throws, and suggests a condition, if there are more than
  /// `most`.
  std::vector<Rows> facets(const Words& keys, std::size_t most) const;
  /// The requested variables, or the first `most`.
  Words variables(std::size_t most) const;
  /// The same, with a caption if some are left out.
  Words variables(Figure& figure, std::size_t most) const;
  void note_variables_left_out(Figure& figure, std::size_t most) const;
  /// Draws a facet from one array for each set of repeats: that of the run with the lowest `score`.
  void draw_best_runs(Figure& figure, const std::string& array, const std::string& score, std::size_t most,
                      const std::function<std::vector<Panel>(const Array&, std::size_t row)>& panels) const;
  /// Throws an InputError if it holds labels.
  const Column& numeric_column(const std::string& name) const;
  /// Errors go on a log scale even where these values happen to span little.
  Axis metric_axis(const std::string& metric, const Numbers& values) const;
  /// Names in the caption the coordinates that vary within a group of `keys`.
  void note_pooled_points(Figure& figure, const Words& keys) const;
  /// For a title: " (escaped)", or nothing if the task is ok.
  std::string fate(std::size_t row) const;
  /// For a figure in which no task had anything to show.
  [[noreturn]] void refuse_empty(const std::string& what) const;
};

/// A column's place. Throws an InputError if the array lacks it.
std::size_t place_in(const Array& array, const std::string& column);
Numbers column_of(const Array& array, std::size_t place);
/// The interval between rising edges that holds the value, or the nearest.
std::size_t bin_of(const Numbers& edges, double value);
/// An axis that holds the values with a little room.
Axis axis_around(std::string label, std::span<const double> values);
/// The same on a log scale, for the values above zero.
Axis log_axis_around(std::string label, std::span<const double> values);
/// The values that the axis can show. The caption says if there are others.
Numbers drawable(Numbers values, const Axis& axis, Figure& figure);
/// Drops the points that would hide behind an earlier one, which bounds the time and size of a dense cloud.
Array without_hidden_points(const Array& points, const Axis& x, const Axis& y);

}  // namespace dynasweep::report
