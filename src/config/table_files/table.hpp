#pragma once

#include <cstddef>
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
};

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
  /// Whether each column has any number near its top, unlike one of dates or remarks.
  std::vector<bool> numeric_columns() const;
  /// Every row of these columns, whose cells must all be numbers. The other columns may hold anything.
  TableRows read(std::span<const std::size_t> columns) const;

 private:
  void check_width(const Cells& cells, std::size_t line) const;
  [[noreturn]] void refuse_cell(std::string_view cell, std::size_t column, std::size_t line) const;

  std::string file_;
  TableLayout layout_;
};

}  // namespace dynasweep::config
