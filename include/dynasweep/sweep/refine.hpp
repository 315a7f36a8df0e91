#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "dynasweep/core/value.hpp"

namespace dynasweep::sweep {

/// The column that is 1 for a task whose results are inferred and not computed. Only a refined job has it.
inline constexpr std::string_view inferred_column = "inferred";

/// One of the axes whose product is a job's tasks.
struct GridAxis {
  std::uint64_t size = 1;
  /// The distance between the values that are computed first. With 1, nothing is inferred along the axis.
  std::uint64_t stride = 1;

  /// Every `stride`th value, and the last.
  std::uint64_t coarse_values() const { return (size - 1 + stride - 1) / stride + 1; }
};

/// An axis with fewer values is computed in full.
inline constexpr std::uint64_t fewest_refined_values = 9;

/// For an axis of this many values, along which neighbours are alike.
inline GridAxis refined_axis(std::uint64_t size) {
  if (size < fewest_refined_values) return {size, 1};
  return {size, size > 200 ? 8U : size > 32 ? 4U : 2U};
}

/// What a job's `refine` asks for. Without columns, the job computes all its tasks.
struct Refine {
  /// The results whose borders are traced.
  Words columns;
  /// Of the job's tasks, the slowest first.
  std::vector<GridAxis> axes;

  bool is_on() const { return !columns.empty(); }
  /// The tasks of the first round.
  std::uint64_t coarse_cells() const {
    std::uint64_t cells = 1;
    for (const GridAxis& axis : axes) cells *= axis.coarse_values();
    return cells;
  }
};

}  // namespace dynasweep::sweep
