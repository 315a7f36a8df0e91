#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "dynasweep/core/value.hpp"

namespace dynasweep {

/// How a task ended. Archives store these numbers.
enum class Status : std::uint8_t { pending, ok, escaped, non_finite, step_limit, not_converged, error };

/// Whether the task has ended, and other than `ok`. Such a row has a message.
constexpr bool is_failure(Status status) { return status != Status::pending && status != Status::ok; }

/// The names of the statuses, by number.
const Words& status_names();

/// The value of a cell that has none.
inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// Every cell is held as a double: a `label` cell is an index into its column's labels.
enum class ColumnType { real, integer, label };

enum class ColumnRole {
  bookkeeping,  ///< status, seconds, message
  parameter,
  initial,
  setting,
  description,  ///< follows from the settings, as `architecture` does
  repeat,
  result
};

struct ColumnSpec {
  std::string name;
  ColumnType type = ColumnType::real;
  std::string help;
  Words labels;
  ColumnRole role = ColumnRole::result;
};

/// An array that a task can store: a series, a section, a history, weights.
struct ArraySpec {
  std::string name;
  std::string help;
  Words columns;
  /// The archive reserves this many rows for each task. A job gives more only if the array is open-ended.
  std::size_t max_rows = 0;
  bool kept_by_default = true;
  /// For a list whose length only the task can tell. A run in which one exceeds `max_rows` ends by rewriting
  /// the archive.
  bool open_ended = false;
};

/// Rows of numbers under named columns, stored row after row.
struct Array {
  Words columns;
  std::vector<double> values;

  std::size_t rows() const { return columns.empty() ? 0 : values.size() / columns.size(); }
  std::span<const double> row(std::size_t index) const {
    return std::span(values).subspan(index * columns.size(), columns.size());
  }
};

}  // namespace dynasweep
