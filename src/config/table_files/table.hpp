#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/table_files/layout.hpp"
#include "dynasweep/core/error.hpp"

namespace dynasweep::config {

struct TableRows {
  /// Row after row.
  Numbers values;
  /// Where each row stands in the file.
  std::vector<std::size_t> lines;
  /// The rows, but for the first, that have an empty row before them.
  std::vector<std::size_t> after_empty_rows;
};

/// What becomes of a cell that is empty, or marked as missing.
enum class Blanks { refused, read_as_nan };

/// A table that a user brings, for `points` or `data`. It looks into `text`, which must outlive it.
class Table {
 public:
  /// `hoped_for` holds names that the header may have.
  Table(std::string_view text, std::string file, const Words& hoped_for);

  const Words& header() const { return layout_.header; }
  /// False if the table starts with numbers, so that its names are made up.
  bool has_own_names() const { return layout_.has_own_names; }
  Location where(std::size_t line) const { return {file_, line}; }
  Location header_location() const { return where(layout_.header_line); }

  /// The column of each name that has one. Letter case is ignored where that leaves no doubt.
  std::vector<std::optional<std::size_t>> find_columns(const Words& names) const;
  /// For each column, its first number near the top, or else its first cell that holds anything.
  std::vector<std::string_view> first_values() const;
  /// Every row of these columns, whose cells must be numbers. The other columns may hold anything.
  TableRows read(std::span<const std::size_t> columns, Blanks blanks = Blanks::refused) const;
  /// Throws unless there are rows, and all fit the header.
  void check_rows() const { read({}); }
  /// Gives each row's cells in these columns, joined by spaces; or an empty text if one of them is blank.
  void read_texts(std::span<const std::size_t> columns,
                  const std::function<void(const std::string& text, std::size_t line)>& take) const;

 private:
  template <class Visit>
  void for_each_row(Visit visit) const;
  void check_width(const Cells& cells, std::size_t line) const;
  [[noreturn]] void refuse_cell(std::string_view cell, std::size_t column, std::size_t line) const;

  std::string file_;
  TableLayout layout_;
};

}  // namespace dynasweep::config
