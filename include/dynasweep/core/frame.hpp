#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "dynasweep/core/hash.hpp"
#include "dynasweep/core/schema.hpp"

namespace dynasweep {

struct Column {
  ColumnSpec spec;
  /// One for each row, or `missing`.
  std::vector<double> values;
};

/// The tasks of one job, column by column, in study order.
struct Frame {
  std::vector<TaskId> tasks;
  std::vector<Column> columns;

  std::size_t rows() const { return tasks.size(); }
  /// Null if there is none.
  const Column* find(std::string_view name) const;
  /// Throws an InputError, naming the nearest column, if there is none.
  const Column& at(std::string_view name) const;
};

}  // namespace dynasweep
