#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "figure.hpp"
#include "grouping.hpp"

namespace dynasweep {

/// What one figure is drawn from.
struct Scene {
  const Selection& selection;
  const PlotRequest& request;
  /// Never empty.
  Rows rows;

  Words varying_inputs() const { return input_keys(selection, rows, request.by); }
  /// Throws, and suggests a condition, if there are more than `most`.
  std::vector<Rows> facets(const Words& keys, std::size_t most) const;
  /// The requested variables, or the first `most`.
  Words variables(std::size_t most) const;
  /// The same, with a caption if some are left out.
  Words variables(Figure& figure, std::size_t most) const;
  void note_variables_left_out(Figure& figure, std::size_t most) const;
  /// Draws a facet from one array for each set of repeats: that of the run with the lowest `score`.
  void draw_best_runs(Figure& figure, const std::string& array, const std::string& score, std::size_t most,
                      const std::function<std::vector<Panel>(const Array&, std::size_t row)>& panels) const;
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
/// Drops the points that would hide behind an earlier one, which bounds the time and size of a dense cloud.
Array without_hidden_points(const Array& points, const Axis& x, const Axis& y);

Figure draw_map(const Scene& scene);

Figure draw_bifurcation(const Scene& scene);
Figure draw_series(const Scene& scene);
Figure draw_portrait(const Scene& scene);
Figure draw_section(const Scene& scene);

Figure draw_architectures(const Scene& scene);
Figure draw_histogram(const Scene& scene);
Figure draw_runs(const Scene& scene);

Figure draw_learning(const Scene& scene);
Figure draw_prediction(const Scene& scene);
Figure draw_solution(const Scene& scene);
Figure draw_convergence(const Scene& scene);
Figure draw_weights(const Scene& scene);

}  // namespace dynasweep
