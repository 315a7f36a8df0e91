#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "graph.hpp"
#include "program.hpp"

namespace dynasweep::equations {

/// The values that `System::prepare` computes once for an orbit. All programs of a system share them.
class ConstantTable {
 public:
  std::uint32_t index_of(NodeId id);
  const NodeIds& nodes() const { return nodes_; }

 private:
  NodeIds nodes_;
  std::map<NodeId, std::uint32_t> indices_;
};

struct Results {
  std::span<const NodeId> slopes;
  /// Those of one tangent, or none.
  std::span<const NodeId> tangent_slopes;
  /// Whether the tangent's part is a tail that can run many times. Otherwise there is exactly one tangent.
  bool repeated = false;
};

Program compile(Graph& graph, const Results& results, ConstantTable& constants);

}  // namespace dynasweep::equations
