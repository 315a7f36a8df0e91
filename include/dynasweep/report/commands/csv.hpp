#pragma once

#include <cstddef>
#include <cstdio>
#include <span>
#include <string>
#include <string_view>

#include "dynasweep/core/frame.hpp"

namespace dynasweep::report {

/// Text as a CSV field: quoted where needed, and behind an apostrophe if a spreadsheet would run it.
std::string csv_field(std::string_view text);

/// A header and the rows, with round-trip digits and missing cells empty.
void write_csv(std::FILE* out, const Array& array);

/// The same for these rows of some columns, each behind its task's id.
void write_csv(std::FILE* out, std::span<const TaskId> tasks, std::span<const Column* const> columns,
               std::span<const std::size_t> rows);

/// The rows of an array without a header, each behind `prefix`.
void append_csv(std::FILE* out, const Array& array, std::string_view prefix);

}  // namespace dynasweep::report
