#pragma once

#include <string>

#include "dynasweep/report/selection.hpp"

namespace dynasweep::report {

/// An input of the study as an axis of a figure.
struct MapAxis {
  std::string name;
  /// With the columns that are tied to it: "x_0 = p_0".
  std::string label;
  Numbers levels;
  bool is_log = false;

  /// Where a value lies on the page.
  double place(double value) const;
  /// The places of the borders of the levels' cells: one more than there are levels.
  Numbers edges() const;
};

/// The inputs that vary, those with the most values first. Settings come after all coordinates.
Words ranked_axes(const Selection& selection, RowSpan rows);
MapAxis map_axis(const Selection& selection, RowSpan rows, const std::string& name);

}  // namespace dynasweep::report
