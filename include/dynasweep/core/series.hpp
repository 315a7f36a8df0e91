#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/core/value.hpp"

namespace dynasweep {

/// States at increasing times, computed or measured.
struct Series {
  Words variables;
  std::vector<double> times;
  /// State after state.
  std::vector<double> states;

  std::size_t size() const { return times.size(); }
  std::span<const double> state(std::size_t sample) const {
    return std::span(states).subspan(sample * variables.size(), variables.size());
  }
};

}  // namespace dynasweep
