#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/core/schema.hpp"
#include "dynasweep/nets/lenn/network.hpp"

namespace dynasweep::nets {

/// Windows that follow one another.
struct LennSolution {
  std::vector<Window> windows;

  // These need a window.
  double t_start() const { return windows.front().t_start; }
  double t_reached() const { return windows.back().t_stop; }
  /// State after state, at times from `t_start` to `t_reached` in any order.
  std::vector<double> states_at(std::span<const double> times) const;
};

/// The stored form has a row for each window, variable and neuron, all counted from 1.
Words lenn_weight_columns();
std::vector<double> weight_rows(std::span<const Window> windows);
LennSolution solution_from_weights(const Array& weights);

}  // namespace dynasweep::nets
