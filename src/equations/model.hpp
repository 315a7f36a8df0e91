#pragma once

#include "dynasweep/equations/typed_system.hpp"
#include "graph.hpp"

namespace dynasweep::equations {

/// A system's text with its names resolved, operation for operation as it was typed.
struct Model {
  SystemInfo info;
  Graph graph;
  /// One for each variable.
  NodeIds slopes;
};

/// Throws a FormulaError.
Model read_model(SystemText text);

}  // namespace dynasweep::equations
