#pragma once

#include <span>

namespace dynasweep {

/// One set of parameters with one initial state, both in the system's order.
struct Point {
  std::span<const double> parameters;
  std::span<const double> initial;
};

}  // namespace dynasweep
