#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "graph/graph.hpp"
#include "program.hpp"

namespace dynasweep::equations {

/// The values that are computed once for an orbit. All programs of a flow share them.
class ConstantTable {
 public:
  /// Adds the node if it is new.
  std::uint32_t index_of(NodeId id);
  /// Programs that are compiled from now on compute for themselves the constants that the table lacks.
  void close() { is_closed_ = true; }
  bool holds(const Graph& graph, NodeId id) const {
    return graph[id].is_constant() && (!is_closed_ || indices_.contains(id));
  }
  const NodeIds& nodes() const { return nodes_; }

 private:
  NodeIds nodes_;
  std::map<NodeId, std::uint32_t> indices_;
  bool is_closed_ = false;
};

struct Results {
  std::span<const NodeId> values;
  /// The derivatives of the first values along one tangent.
  std::span<const NodeId> derivatives;
  /// Whether the tangent's part is a tail that can run many times. Otherwise there is exactly one tangent.
  bool repeated = false;
  /// The derivatives after these are not computed, which changes no bit of the other results.
  std::size_t wanted_derivatives = SIZE_MAX;
};

/// The program reads `dimension` variables, and then the tangents.
Program compile(Graph& graph, const Results& results, std::size_t dimension, ConstantTable& constants);

}  // namespace dynasweep::equations
