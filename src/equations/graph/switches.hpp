#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/equations/flow.hpp"
#include "graph.hpp"

namespace dynasweep::equations {

/// Slopes that are smooth, because each switch is held on a branch that an input gives.
struct HeldEquations {
  NodeIds slopes;
  std::vector<Switch> switches;
  /// One for each switch.
  NodeIds arguments;
};

/// The branches become the parameters from `first_branch` on. Switches on one surface share a branch.
HeldEquations hold_switches(Graph& graph, std::span<const NodeId> slopes, std::size_t first_branch);

/// Filippov's slopes for simplified held equations. Each surface that is marked as sliding blends its branch
/// with the next, by the share that keeps its argument constant; that share replaces the argument.
HeldEquations slide(Graph& graph, const HeldEquations& held, std::size_t first_branch);

}  // namespace dynasweep::equations
