#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "graph.hpp"

namespace dynasweep::equations {

/// (df/dx) v, by carrying v through the expressions. Its cost is a small multiple of f's.
NodeIds directional_derivative(Graph& graph, std::span<const NodeId> slopes);

/// (df/dx) v as a sparse matrix product, whose entries all tangents share. Gives up once it has added more
/// than `most_nodes` to the graph.
std::optional<NodeIds> jacobian_product(Graph& graph, std::span<const NodeId> slopes, std::size_t most_nodes);

/// The trace of df/dx.
NodeId jacobian_trace(Graph& graph, std::span<const NodeId> slopes);

}  // namespace dynasweep::equations
