#include "config/table_files/table.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "config/limits.hpp"
#include "config/text_file.hpp"
#include "dynasweep/core/schema.hpp"
#include "dynasweep/core/words.hpp"

namespace dynasweep::config {
namespace {

/// Without a header, "0,95233" on each line is one column with a decimal comma, or two of whole numbers.
void settle_lone_comma(TableLayout& layout, const std::string& file) {
  if (layout.has_own_names || layout.header.size() > 2 || layout.body.separator() != ',') return;
  bool is_decimal = false;
  bool first_rises = true;
  double before = -HUGE_VAL;
  TableScanner scanner = layout.body;
  for (Cells cells; scanner.next_row(cells);) {
    // A decimal comma stands between digits, with nothing around it.
    const bool is_joined = cells.size() == 2 && cells[0].data() + cells[0].size() + 1 == cells[1].data();
    const bool could_be_one =
        cells.size() == 1 || (is_joined && cells[0].find_first_of(".eE") == std::string_view::npos &&
                              parse_cell(fmt::format("{},{}", cells[0], cells[1])));
    if (!could_be_one) return;
    const bool has_zeros = is_joined && (cells[0] == "-0" || (cells[1].size() > 1 && cells[1][0] == '0'));
    is_decimal = is_decimal || has_zeros;
    const double first = parse_cell(cells[0]).value_or(before);
    first_rises = first_rises && first > before;
    before = first;
  }
  // A column that only rises counts the rows or the time.
  if (first_rises) return;
  if (!is_decimal) {
    throw InputError({file, layout.header_line},
                     "the comma could be a decimal mark, or stand between two columns; add a header line "
                     "with one name or two");
  }
  layout.header.resize(1);
  layout.body = layout.body.with_separator(';');
}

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
  settle_lone_comma(*layout, file);
  for (const std::string& name : layout->header)
    require_utf8(name, {file, layout->header_line}, "the header");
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

std::vector<std::string_view> Table::first_values() const {
  constexpr int rows_inspected = 1000;
  std::vector<std::string_view> found(header().size());
  std::vector<bool> is_number(header().size());
  TableScanner scanner = layout_.body;
  Cells cells;
  for (int row = 0; row < rows_inspected && scanner.next_row(cells); ++row) {
    for (std::size_t column = 0; column < std::min(cells.size(), found.size()); ++column) {
      if (is_number[column] || marks_missing_value(cells[column])) continue;
      is_number[column] = parse_cell(cells[column]).has_value();
      if (is_number[column] || found[column].empty()) found[column] = cells[column];
    }
  }
  return found;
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

template <class Visit>
void Table::for_each_row(Visit visit) const {
  TableScanner scanner = layout_.body;
  Cells cells;
  for (std::size_t empty_rows = 0; const std::optional<std::size_t> line = scanner.next_row(cells);
       empty_rows = scanner.empty_rows()) {
    // Files joined end to end repeat their header.
    if (std::equal(cells.begin(), cells.end(), header().begin(), header().end())) continue;
    if (cells.size() != header().size()) check_width(cells, *line);
    cells.resize(header().size());
    visit(cells, *line, scanner.empty_rows() > empty_rows);
  }
}

TableRows Table::read(std::span<const std::size_t> columns, Blanks blanks) const {
  TableRows rows;
  DecimalMarks marks(*this);
  for_each_row([&](const Cells& cells, std::size_t line, bool follows_empty_row) {
    for (const std::size_t column : columns) {
      const std::string_view cell = cells[column];
      const std::optional<double> number = parse_cell(cell);
      if (!number && (blanks == Blanks::refused || !marks_missing_value(cell)))
        refuse_cell(cell, column, line);
      if (number) marks.see(cell, line);
      rows.values.push_back(number.value_or(missing) + 0.0);
    }
    if (follows_empty_row && !rows.lines.empty()) rows.after_empty_rows.push_back(rows.lines.size());
    rows.lines.push_back(line);
  });
  marks.check(layout_.body.separator());
  if (rows.lines.empty()) throw InputError(header_location(), "the table has no rows below its header");
  return rows;
}

void Table::read_texts(std::span<const std::size_t> columns,
                       const std::function<void(const std::string& text, std::size_t line)>& take) const {
  std::string text;
  for_each_row([&](const Cells& cells, std::size_t line, bool /*follows_empty_row*/) {
    text.clear();
    if (std::ranges::none_of(columns,
                             [&](std::size_t column) { return marks_missing_value(cells[column]); })) {
      for (const std::size_t column : columns) text.append(text.empty() ? "" : " ").append(cells[column]);
    }
    take(text, line);
  });
}

}  // namespace dynasweep::config
