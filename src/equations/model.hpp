#pragma once

#include <string>
#include <vector>

#include "dynasweep/equations/symbol.hpp"
#include "dynasweep/equations/system.hpp"
#include "graph/graph.hpp"

namespace dynasweep::equations {

/// A system's equations, operation for operation as they were written.
struct Model {
  struct Term {
    std::string name;
    NodeId node;
  };

  SystemInfo info;
  Graph graph;
  /// One for each variable.
  NodeIds slopes;
  std::vector<Term> terms;
  /// If there is one, the graph's parameters are its results.
  Hoist hoist;

  Numbers graph_parameters(std::span<const double> parameters) const {
    return hoist ? hoist(parameters) : Numbers(parameters.begin(), parameters.end());
  }
  std::size_t graph_parameter_count() const {
    return graph_parameters(Numbers(info.parameters.size())).size();
  }
};

/// A node as a formula. Named terms stand for themselves, and "..." for what lies deeper than `depth`.
std::string spell(const Model& model, NodeId id, std::size_t depth);

/// As `System::singular_term`.
std::string singular_term(const Model& model, std::size_t variable, std::span<const double> parameters,
                          std::span<const double> from, std::span<const double> move);

}  // namespace dynasweep::equations
