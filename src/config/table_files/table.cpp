#include "config/table_files/table.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "config/limits.hpp"
#include "config/text_file.hpp"
#include "dynasweep/core/words.hpp"

namespace dynasweep::config {
namespace {

TableLayout layout_of(std::string_view text, const std::string& file, const Words& hoped_for) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError({file},
                     "this is not UTF-8 text (it may be UTF-16 or a workbook); save it as CSV in UTF-8");
  }
  std::optional<TableLayout> layout = find_layout(without_byte_order_mark(text), hoped_for);
  if (!layout) {
    throw InputError(
        {file}, fmt::format("found no header with rows of numbers below it, within the limit of {} lines",
                            limit::table_preamble));
  }
  return std::move(*layout);
}

/// "x 0" for x_0.
std::string joined(std::string name) {
  std::replace(name.begin(), name.end(), ' ', '_');
  return name;
}

/// Watches a table's decimal marks, since 1,234 and 1.234 each mean two numbers in different countries.
class DecimalMarks {
 public:
  explicit DecimalMarks(const Table& table) : table_(table) {}

  void see(std::string_view cell, std::size_t line) {
    const std::size_t comma = cell.find(',');
    if (comma == std::string_view::npos) {
      if (point_.line == 0 && cell.find('.') != std::string_view::npos) point_ = {cell, line};
      return;
    }
    if (comma_.line == 0) comma_ = {cell, line};
    const std::size_t first = cell.find_first_not_of("+-");
    const bool could_group = cell[first] != '0' && comma > first && comma - first <= 3 &&
                             cell.size() == comma + 4 &&
                             cell.find_first_not_of("0123456789", comma + 1) == std::string_view::npos;
    comma_is_decimal_ = comma_is_decimal_ || !could_group;
  }

  void check(char separator) const {
    if (comma_.line == 0) return;
    if (point_.line != 0) {
      throw InputError(
          table_.where(std::max(comma_.line, point_.line)),
          fmt::format("{} on line {} has a comma but {} on line {} a point; use one decimal mark, and "
                      "no thousands separators",
                      cited(comma_.cell), comma_.line, cited(point_.cell), point_.line));
    }
    // Semicolons are what spreadsheets write where the comma is the decimal mark.
    if (!comma_is_decimal_ && separator != ';') {
      throw InputError(
          table_.where(comma_.line),
          fmt::format("the comma in {} could be a decimal mark or a thousands separator; write the "
                      "numbers with a decimal point and no separator",
                      cited(comma_.cell)));
    }
  }

 private:
  struct Sighting {
    std::string_view cell;
    std::size_t line = 0;
  };

  const Table& table_;
  Sighting point_;
  Sighting comma_;
  bool comma_is_decimal_ = false;
};

}  // namespace

Table::Table(std::string_view text, std::string file, const Words& hoped_for)
    : file_(std::move(file)), layout_(layout_of(text, file_, hoped_for)) {}

std::vector<std::optional<std::size_t>> Table::find_columns(const Words& names) const {
  std::map<std::string, std::vector<std::size_t>> by_spelling;
  for (std::size_t i = 0; i < names.size(); ++i) by_spelling[lower_case(joined(names[i]))].push_back(i);

  std::vector<std::optional<std::size_t>> columns(names.size());
  for (std::size_t column = 0; column < header().size(); ++column) {
    const std::string& cell = header()[column];
    const auto alike = by_spelling.find(lower_case(joined(cell)));
    if (alike == by_spelling.end()) continue;
    const std::vector<std::size_t>& fits = alike->second;
    auto fit = std::find_if(fits.begin(), fits.end(), [&](std::size_t i) { return names[i] == cell; });
    if (fit == fits.end()) {
      fit = std::find_if(fits.begin(), fits.end(),
                         [&](std::size_t i) { return joined(names[i]) == joined(cell); });
      if (fit == fits.end() && fits.size() > 1) {
        throw InputError(header_location(),
                         fmt::format("column {} could be {} or {}; match the letter case", cited(cell),
                                     cited(names[fits[0]]), cited(names[fits[1]])));
      }
      if (fit == fits.end()) fit = fits.begin();
      if (contains(header(), names[*fit])) continue;
    }
    if (columns[*fit]) {
      throw InputError(header_location(), fmt::format("columns {} and {} both stand for {}; rename one",
                                                      *columns[*fit] + 1, column + 1, cited(names[*fit])));
    }
    columns[*fit] = column;
  }
  return columns;
}

std::vector<bool> Table::numeric_columns() const {
  constexpr int rows_inspected = 100;
  std::vector<bool> is_numeric(header().size());
  TableScanner scanner = layout_.body;
  Cells cells;
  for (int row = 0; row < rows_inspected && scanner.next_row(cells); ++row) {
    for (std::size_t column = 0; column < std::min(cells.size(), is_numeric.size()); ++column) {
      if (parse_cell(cells[column])) is_numeric[column] = true;
    }
  }
  return is_numeric;
}

void Table::check_width(const Cells& cells, std::size_t line) const {
  const std::size_t width = header().size();
  // Editors strip the tabs at a line's end. Elsewhere a cell too few may have shifted the others.
  const bool fits = cells.size() < width
                        ? layout_.body.separator() == '\t'
                        : std::all_of(cells.begin() + static_cast<std::ptrdiff_t>(width), cells.end(),
                                      [](std::string_view cell) { return cell.empty(); });
  if (fits) return;
  const bool may_be_decimal = cells.size() > width && layout_.body.separator() == ',';
  throw InputError(where(line),
                   fmt::format("this row has {} cell{}, but the header on line {} has {}{}", cells.size(),
                               cells.size() == 1 ? "" : "s", layout_.header_line, width,
                               may_be_decimal ? "; decimal commas need semicolons between the cells"
                                              : "; a line that is no row needs a leading #"));
}

void Table::refuse_cell(std::string_view cell, std::size_t column, std::size_t line) const {
  const std::string name = cited(header()[column]);
  if (cell.empty()) throw InputError(where(line), fmt::format("the cell of column {} is empty", name));
  throw InputError(
      where(line),
      fmt::format("{} in column {} is not a finite number{}", cited(cell), name,
                  line == layout_.header_line + 1 ? "; if this line gives units, begin it with #" : ""));
}

TableRows Table::read(std::span<const std::size_t> columns) const {
  TableRows rows;
  DecimalMarks marks(*this);
  TableScanner scanner = layout_.body;
  Cells cells;
  while (const std::optional<std::size_t> line = scanner.next_row(cells)) {
    // Files joined end to end repeat their header.
    if (std::equal(cells.begin(), cells.end(), header().begin(), header().end())) continue;
    if (cells.size() != header().size()) check_width(cells, *line);
    for (const std::size_t column : columns) {
      const std::string_view cell = column < cells.size() ? cells[column] : "";
      const std::optional<double> number = parse_cell(cell);
      if (!number) refuse_cell(cell, column, *line);
      marks.see(cell, *line);
      rows.values.push_back(*number + 0.0);
    }
    rows.lines.push_back(*line);
  }
  marks.check(scanner.separator());
  if (rows.lines.empty()) throw InputError(header_location(), "the table has no rows below its header");
  return rows;
}

}  // namespace dynasweep::config
