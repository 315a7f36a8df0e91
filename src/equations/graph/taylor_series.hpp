#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "graph.hpp"

namespace dynasweep::equations {

/// The Taylor coefficients of an orbit in the time over `Op::scale`, from the first power on. Those of one
/// power lie together.
struct TaylorSeries {
  NodeIds state, tangent;
  /// About how many multiplications the two take, and how many of those each further tangent takes again.
  std::size_t cost = 0, cost_of_tangent = 0;
};

/// Without `tangent_slopes` there is no tangent. Gives up once it has added more than `most_nodes`
/// to the graph.
std::optional<TaylorSeries> taylor_series(Graph& graph, std::span<const NodeId> slopes,
                                          std::span<const NodeId> tangent_slopes, std::size_t order,
                                          std::size_t tangent_order, std::size_t most_nodes);

}  // namespace dynasweep::equations
