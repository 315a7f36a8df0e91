#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "dynasweep/report/grouping.hpp"
#include "dynasweep/report/map_axis.hpp"
#include "dynasweep/report/requests.hpp"

namespace dynasweep::report {

/// How tasks spread over a plane. The figure and the report's live map share it.
struct MapLayout {
  MapAxis x;
  MapAxis y;
  /// If not, the points are a scattered sample.
  bool is_grid = false;
  /// The inputs that put several tasks on one spot, so that each of their values needs its own map.
  Words facet_keys;
  /// The inputs that differ from spot to spot, unseen.
  Words projected;
};

// A map of labels has a class for each, then one for failed tasks and one for pending ones.
Words class_names(const Words& labels);
std::string_view class_colour(const JobGroup& group, const Words& labels, std::size_t index);
inline std::size_t class_of(const Selection& selection, const Column& column, std::size_t row) {
  if (!std::isnan(column.values[row])) return static_cast<std::size_t>(column.values[row]);
  return column.spec.labels.size() + (selection.status(row) == Status::pending ? 1 : 0);
}

/// Needs two varying inputs, or a request that names both axes.
MapLayout lay_out_map(const Selection& selection, RowSpan rows, const Words& ranked,
                      const PlotRequest& request);

}  // namespace dynasweep::report
