#pragma once

#include <map>
#include <optional>

#include "graph.hpp"

namespace dynasweep::equations {

/// A short expression as a sum of numbers times other nodes. It shows that `0.1*V + 4` and `-(V + 40)` vanish
/// together.
struct LinearForm {
  std::map<NodeId, double> weights;
  double offset = 0;

  static LinearForm of(const Graph& graph, NodeId id);

  /// This plus a multiple of the other, without the terms that cancel to rounding.
  LinearForm plus(double factor, const LinearForm& other) const;
  /// The number by which the other must be multiplied to give this, if there is one.
  std::optional<double> multiple_of(const LinearForm& other) const;
  NodeId build(Graph& graph) const;
};

}  // namespace dynasweep::equations
