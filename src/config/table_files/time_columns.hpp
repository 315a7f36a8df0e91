#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "config/table_files/table.hpp"

namespace dynasweep::config {

/// Columns that give the time together, as a year and a month do, or just one.
using TimeColumns = std::vector<std::size_t>;

struct TableTimes {
  TimeColumns columns;
  /// One for each row, evenly spaced between the gaps. NaN where a row has none.
  Numbers values;
  /// The rows that follow a gap in time.
  std::vector<std::size_t> gaps;
  /// What the times count, as in "days since 2001-03-05". Empty for plain numbers.
  std::string unit;
};

/// Whether a column's name says that it holds a date or a part of one, as "Year" does. Beside the time, a
/// column "t_out" or "month_total" is a variable.
bool names_part_of_date(const std::string& name);

/// Whether the first column rises evenly, as the number of the row does.
bool first_column_counts(const Table& table);

/// Reads numbers or dates. Without a `format`, dates may have any of the usual ones. Throws an InputError
/// unless the times rise in even steps, apart from gaps.
TableTimes read_times(const Table& table, const TimeColumns& columns, const std::string& format);

/// The times of the columns that look most like them, and are not `taken`. Throws the InputError of the
/// likeliest if none will do. With `may_be_counter`, a first column that counts evenly is the time whatever
/// its name.
std::optional<TableTimes> find_times(const Table& table, const std::vector<std::size_t>& taken,
                                     const std::string& format, bool may_be_counter);

}  // namespace dynasweep::config
