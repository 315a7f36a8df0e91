#pragma once

#include <span>

#include "graph/graph.hpp"

namespace dynasweep::equations {

/// Whether to expand the graph's functions. It needs a processor with a fused multiply-add.
bool expansion_pays(const Graph& graph);

/// The roots with sin, cos and exp written out as polynomials, and powers through exp and log. That spares a
/// call, which costs every register, and lets a sine share its range reduction with its derivative. The
/// result can no longer be differentiated.
NodeIds expand_functions(Graph& graph, std::span<const NodeId> roots);

}  // namespace dynasweep::equations
