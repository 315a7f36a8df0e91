#pragma once

#include <span>

#include "graph.hpp"

namespace dynasweep::equations {

enum class Factoring {
  constants,  ///< a*x*z and b*z*x then share x*z
  variables   ///< and a*x*z + b*y*z becomes z*(a*x + b*y)
};

/// The same values with fewer products of varying terms, which in a Taylor series cost far more than sums or
/// constant factors do. Nothing is multiplied out, so nothing cancels that did not before.
NodeIds factored(Graph& graph, std::span<const NodeId> roots, Factoring factoring);

}  // namespace dynasweep::equations
