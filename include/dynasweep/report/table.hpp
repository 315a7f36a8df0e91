#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "dynasweep/report/statistics.hpp"

namespace dynasweep::report {

/// A number of which only a lower bound is known. CSV has the bare number.
struct AtLeast {
  double value = 0;
};

using Cell = std::variant<std::string, double, Range, AtLeast>;

enum class CellStyle {
  key,     ///< says what the row is about; numbers keep all their digits
  count,   ///< rounded to a whole number
  number,  ///< rounded to significant digits
  percent  ///< a fraction, shown in per cent
};

struct Heading {
  /// In CSV, where a range becomes NAME_low and NAME_high.
  std::string name;
  /// For people, if it differs from the name.
  std::string title;
  CellStyle style = CellStyle::number;
  int digits = 3;
  /// Too much for a page; only CSV has it.
  bool csv_only = false;
  /// A table that is too wide for a terminal or a page continues below from this column on.
  bool starts_part = false;
};

struct TableRow {
  /// By heading. It may end early.
  std::vector<Cell> cells;
  bool starts_block = false;
  bool emphasised = false;
  /// Repeats for people what CSV has in columns.
  bool skipped_in_csv = false;
};

/// A table before it has a format. Columns come into being as cells are put under them.
class Table {
 public:
  std::string title;
  Words notes;
  bool skipped_in_csv = false;

  TableRow& add_row() { return rows_.emplace_back(); }
  /// Into the last row.
  void put(const Heading& heading, Cell cell);
  void set_digits(int digits);

  const std::vector<Heading>& headings() const { return headings_; }
  const std::vector<TableRow>& rows() const { return rows_; }

 private:
  std::vector<Heading> headings_;
  std::vector<TableRow> rows_;
  /// A key is the user's column, so it may share its name with a statistic.
  std::map<std::pair<std::string, CellStyle>, std::size_t> places_;
};

}  // namespace dynasweep::report
