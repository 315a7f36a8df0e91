#pragma once

#include <cstddef>

namespace dynasweep::nets {

inline constexpr std::size_t max_neurons = 32;

enum class LennRecipe {
  /// A scaled state, a start near the orthogonal basis, Gauss points, and the initial state met exactly.
  tuned,
  /// Weights uniform in [-10, 10], evenly spaced points, and the initial state as a penalty.
  paper
};

}  // namespace dynasweep::nets
