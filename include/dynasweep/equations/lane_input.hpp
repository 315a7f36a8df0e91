#pragma once

#include <cstddef>

#include "dynasweep/core/pack.hpp"

namespace dynasweep {

/// The arguments of the equations for several packs of lanes, laid out pack after pack.
struct LaneInput {
  std::size_t packs = 1;
  /// Each pack holds the state and then this many tangent vectors.
  std::size_t tangents = 0;
  const Pack* values = nullptr;
  /// From `Flow::prepare`. Pack p finds its own at `constants + p * constants_stride`; a stride of 0 shares
  /// one set.
  const Pack* constants = nullptr;
  std::size_t constants_stride = 0;
  /// One for each pack.
  const Pack* time = nullptr;
  /// One for each pack: a factor on all its results, such as the lanes' step sizes. Without them it is 1.
  const Pack* scale = nullptr;
};

}  // namespace dynasweep
