#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "config/table_files/scanner.hpp"
#include "dynasweep/core/value.hpp"

namespace dynasweep::config {

struct TableLayout {
  /// A table that starts with numbers gets the names c1, c2 and so on.
  Words header;
  std::size_t header_line = 0;
  /// At the first row.
  TableScanner body;
  bool has_own_names = true;
};

/// Finds the header below any titles and comments, and the separator. The names that the caller hopes for
/// tell a header from a title. Gives nothing if no line has numbers below it or holds such a name.
std::optional<TableLayout> find_layout(std::string_view text, const Words& hoped_for);

}  // namespace dynasweep::config
