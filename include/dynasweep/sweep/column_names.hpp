#pragma once

#include <string>
#include <string_view>

#include "dynasweep/core/frame.hpp"

namespace dynasweep::sweep {

/// The name under which users see a job's setting, description or result. The system's parameters and initial
/// values, which are the `coordinates`, keep their names, so beside a parameter `period` it is `job_period`.
/// Jobs, task ids and the archive's datasets know only the declared name.
std::string shown_name(std::string_view declared, const Words& coordinates);

/// A job's setting, description or result in a stored row, by its declared name. Null if there is none.
const Column* find_job_column(const Frame& frame, std::string_view declared);
/// Its first cell. Throws an InputError if there is no such column.
double job_cell(const Frame& frame, std::string_view declared);

/// Whether it is a parameter or an initial value.
inline bool is_coordinate(const ColumnSpec& column) {
  return column.role == ColumnRole::parameter || column.role == ColumnRole::initial;
}

}  // namespace dynasweep::sweep
