#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "dynasweep/equations/field.hpp"
#include "graph.hpp"

namespace dynasweep::equations {

/// The derivative of each variable and then of the time, where that is not zero.
using Direction = std::vector<std::optional<NodeId>>;

/// Whether the function's slope is infinite at an edge of its domain, where its value is not.
bool has_steep_edge(Op op);

/// The axis `dimension` is the time.
Direction along_axis(Graph& graph, std::size_t axis, std::size_t dimension);
/// The tangent inputs, with the time held.
Direction along_tangent(Graph& graph, std::size_t dimension);

/// Of a node by its first or second operand. Nothing for a function that is flat between its jumps.
std::optional<NodeId> partial_derivative(Graph& graph, NodeId id, std::size_t operand);

/// Guards keep a derivative finite wherever its limit is, as that of a norm at zero.
enum class Guards { all, none };

/// Carries the direction through the expressions, at a small multiple of their cost.
NodeIds differentiate(Graph& graph, std::span<const NodeId> roots, const Direction& direction,
                      Guards guards = Guards::all);

struct SparseMatrix {
  std::vector<MatrixPlace> places;
  NodeIds entries;
};

/// df/dx and df/dt. Gives up once it has added more than `most_nodes` to the graph.
std::optional<SparseMatrix> jacobian_of(Graph& graph, std::span<const NodeId> slopes, std::size_t most_nodes,
                                        Guards guards = Guards::all);

/// (df/dx) v as a sparse product, whose entries all tangents share.
NodeIds times_tangent(Graph& graph, const SparseMatrix& jacobian, std::size_t dimension);

/// The trace of df/dx.
NodeId jacobian_trace(Graph& graph, std::span<const NodeId> slopes);

/// A first-order bound on each root's rounding error, in units of the machine's epsilon. It covers the
/// rounding of the state and the time, and of every operation.
NodeIds rounding_bounds(Graph& graph, std::span<const NodeId> roots);

}  // namespace dynasweep::equations
