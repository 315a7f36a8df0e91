#pragma once

#include <cstddef>
#include <stdexcept>
#include <vector>

#include "dynasweep/core/schema.hpp"

namespace dynasweep::nets {

/// In a predictor's `weights` array, the columns before the weights say where they belong.
inline constexpr std::size_t place_columns = 3;

inline void require_weights(const Array& array, std::size_t rows, std::size_t weights) {
  if (array.rows() != rows || array.values.size() != rows * place_columns + weights) {
    throw std::runtime_error("the stored weights do not fit the task's settings");
  }
}

inline void add_place(std::vector<double>& rows, std::initializer_list<std::size_t> indices) {
  for (const std::size_t index : indices) rows.push_back(static_cast<double>(index));
}

}  // namespace dynasweep::nets
