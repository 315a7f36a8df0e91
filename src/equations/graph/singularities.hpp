#pragma once

#include <span>

#include "graph.hpp"

namespace dynasweep::equations {

/// The roots, as they were written, in forms that stay accurate where the written ones cancel or give 0/0:
/// `x/(1 - exp(-x/k))`, `sin(x)/x`, `log(1 + x)`, `x*log(x)`, `1/tanh(x) - 1/x` and their like.
NodeIds remove_singularities(Graph& graph, std::span<const NodeId> roots);

}  // namespace dynasweep::equations
