#pragma once

#include <cstddef>
#include <vector>

#include "config/sections/sections.hpp"

namespace dynasweep::config {

/// Points or states listed one by one, each giving some of a point's coordinates.
struct PointList {
  /// In increasing order.
  std::vector<std::size_t> coordinates;
  /// Row after row. NaN where a mapping leaves out a coordinate that another one gives.
  Numbers rows;
};

/// The value of `points`: a table's file, or a list of mappings. `names` has a column name for each
/// coordinate.
PointList read_point_list(const Node& node, const Words& names, Reading& reading);

}  // namespace dynasweep::config
