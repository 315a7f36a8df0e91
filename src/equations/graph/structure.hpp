#pragma once

// What the shape of the equations, as they were written, says about their orbits.

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/equations/flow.hpp"
#include "graph.hpp"

namespace dynasweep::equations {

struct NarrowFeatures {
  std::vector<Feature> kinds;
  NodeIds nodes;
};

/// `arguments` are those of the switches, which a step must resolve too.
NarrowFeatures find_narrow_features(Graph& graph, std::span<const NodeId> slopes,
                                    std::span<const NodeId> arguments);

bool has_factor(const Graph& graph, NodeId root, NodeId factor);
/// The variables that are a factor of their own slope, in order.
std::vector<std::size_t> find_self_limiting(Graph& graph, std::span<const NodeId> slopes);

/// The variables that the slopes use only in the phases of sines, cosines, tangents and remainders.
class Angles {
 public:
  Angles(const Graph& written, std::span<const NodeId> slopes);

  bool empty() const { return variables_.empty(); }
  /// For each variable and then the time; 0 if it is no angle, or its phases have no common period.
  Numbers periods(std::span<const double> parameters) const;

 private:
  std::size_t dimension_;
  /// Each result is the derivative of one phase by one variable.
  ScalarProgram rates_;
  std::vector<std::size_t> variables_;
};

}  // namespace dynasweep::equations
