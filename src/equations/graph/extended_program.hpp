#pragma once

#include <span>
#include <vector>

#include "graph.hpp"

namespace dynasweep::equations {

/// Expressions in extended precision, for many states at one set of parameters.
class ExtendedProgram {
 public:
  /// Computes whatever depends on the parameters alone.
  ExtendedProgram(const Graph& graph, std::span<const NodeId> roots, std::span<const double> parameters);

  void operator()(long double time, std::span<const long double> state, std::span<long double> results);

 private:
  /// Loading and storing a long double costs more than the arithmetic, so a step's result stays in a register
  /// for the next, and is stored only if anything else needs it.
  struct Step {
    Op op;
    bool a_is_last, b_is_last, is_stored;
    NodeId a, b, result;
  };

  /// By node.
  std::vector<long double> values_;
  /// The variables and the time.
  std::vector<std::pair<NodeId, GraphNode>> inputs_;
  std::vector<Step> steps_;
  NodeIds roots_;
};

}  // namespace dynasweep::equations
