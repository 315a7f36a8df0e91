#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dynasweep::config {

/// As a separator: any run of spaces and tabs.
inline constexpr char blank_run = ' ';

/// Without the quotes and spaces around them.
using Cells = std::vector<std::string_view>;

/// Splits a table's text into rows of cells. A quoted cell may hold separators and line ends.
class TableScanner {
 public:
  TableScanner(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  bool at_end() const { return rest_.empty(); }
  bool at_comment() const;
  /// Of the next row, from 1.
  std::size_t line() const { return line_; }
  /// How many empty rows `next_row` has passed.
  std::size_t empty_rows() const { return empty_rows_; }
  char separator() const { return separator_; }
  TableScanner with_separator(char separator) const;

  void skip_line();
  /// Moves past the '#' of a comment, to read the rest as a row.
  void enter_comment();
  /// Reads a row, and returns whether it holds anything.
  bool read_row(Cells& cells);
  /// Reads the next row that is neither empty nor a comment, and returns its line.
  std::optional<std::size_t> next_row(Cells& cells);

 private:
  bool at_cell_end() const;
  void skip_padding();
  std::string_view take_plain_cell();
  std::optional<std::string_view> take_quoted_cell();
  void take_line_end();

  std::string_view rest_;
  char separator_;
  std::size_t line_ = 1;
  std::size_t empty_rows_ = 0;
};

/// A finite number as programs and spreadsheets write it: also 1,5 and 1.0D-3.
std::optional<double> parse_cell(std::string_view cell);

/// Whether the cell is empty, or holds what programs write for a missing value, such as NaN or #N/A.
bool marks_missing_value(std::string_view cell);

/// A header's cell as the name that it stands for.
std::string column_name(std::string_view cell);

}  // namespace dynasweep::config
