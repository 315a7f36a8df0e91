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

/// Needs two varying inputs, or a request that names both axes.
MapLayout lay_out_map(const Selection& selection, RowSpan rows, const Words& ranked,
                      const PlotRequest& request);

}  // namespace dynasweep::report
