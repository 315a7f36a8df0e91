#include "dynasweep/report/table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "dynasweep/core/text.hpp"
#include "dynasweep/report/commands/csv.hpp"
#include "dynasweep/report/commands/tabulate.hpp"
#include "dynasweep/report/words.hpp"
#include "output/escape.hpp"

namespace dynasweep::report {
namespace {

/// In characters: of the notes, of a table in a terminal, and of one in the smallest type on a page of
/// LaTeX's article.
constexpr std::size_t line_width = 110, terminal_width = 125, page_width = 100;

const Cell& cell_at(const TableRow& row, std::size_t index) {
  static const Cell blank;
  return index < row.cells.size() ? row.cells[index] : blank;
}

/// With a short exponent: 1.2e-8.
std::string scientific(double value, int digits) {
  const std::string text = fmt::format("{:.{}e}", value, digits - 1);
  const std::size_t e = text.find('e');
  return fmt::format("{}e{}", text.substr(0, e), std::stoi(text.substr(e + 1)));
}

std::string rounded(double value, const Heading& heading) {
  if (std::isnan(value)) return "-";
  if (heading.style == CellStyle::key || std::isinf(value)) return format_number(value);
  if (heading.style == CellStyle::count) return fmt::format("{:.0f}", value);
  if (heading.style == CellStyle::percent) {
    // A rare regime must not read as absent.
    return value > 0 && value < 5e-4 ? fmt::format("{:.1g}%", 100 * value)
                                     : fmt::format("{:.1f}%", 100 * value);
  }
  if (value == 0) return "0";
  if (std::abs(value) < 1e-2 || std::abs(value) >= 1e6) return scientific(value, heading.digits);
  const int whole_digits = static_cast<int>(std::floor(std::log10(std::abs(value)))) + 1;
  return fmt::format("{:.{}f}", value, std::max(0, heading.digits - whole_digits));
}

/// How a format spells the parts of a cell.
struct Spelling {
  std::string (*text)(std::string_view);
  std::string (*number)(std::string_view);
  std::string_view range_sign;
};

std::string verbatim(std::string_view text) { return std::string(text); }

/// An exponent keeps its hyphen, as a full minus sign there would widen the table and read as a range.
std::string latex_number(std::string_view number) {
  return number.starts_with('-') ? "$-$" + escape_latex(number.substr(1)) : escape_latex(number);
}

std::string spell(const Cell& cell, const Heading& heading, const Spelling& spelling) {
  if (const auto* text = std::get_if<std::string>(&cell)) return spelling.text(*text);
  if (const auto* number = std::get_if<double>(&cell)) return spelling.number(rounded(*number, heading));
  if (const auto* bound = std::get_if<AtLeast>(&cell))
    return "at least " + spelling.number(rounded(bound->value, heading));
  const auto& range = std::get<Range>(cell);
  const std::string low = spelling.number(rounded(range.low, heading));
  if (std::isnan(range.low)) return low;
  return fmt::format("{}{}{}", low, spelling.range_sign, spelling.number(rounded(range.high, heading)));
}

/// The cells that people see, spelt out. The first line is the header.
struct Grid {
  std::vector<Words> lines;
  std::vector<bool> is_text;
  /// How many of the first columns say what a row is about.
  std::size_t keys = 0;
  std::vector<bool> starts_part;

  Grid(const Table& table, const Spelling& spelling) : lines(table.rows().size() + 1) {
    for (std::size_t index = 0; index < table.headings().size(); ++index) {
      const Heading& heading = table.headings()[index];
      if (heading.csv_only) continue;
      lines.front().push_back(spelling.text(heading.title.empty() ? heading.name : heading.title));
      bool only_text = true;
      for (std::size_t row = 0; row < table.rows().size(); ++row) {
        const Cell& cell = cell_at(table.rows()[row], index);
        only_text = only_text && std::holds_alternative<std::string>(cell);
        lines[row + 1].push_back(spell(cell, heading, spelling));
      }
      if (heading.style == CellStyle::key && keys == is_text.size()) ++keys;
      is_text.push_back(only_text);
      starts_part.push_back(heading.starts_part);
    }
  }

  void emphasise(const Table& table, std::string_view before, std::string_view after) {
    for (std::size_t row = 0; row < table.rows().size(); ++row) {
      if (!table.rows()[row].emphasised) continue;
      for (std::string& cell : lines[row + 1]) {
        if (!cell.empty()) cell = fmt::format("{}{}{}", before, cell, after);
      }
    }
  }

  /// Pads every cell to the width of its column, and gives the widths.
  std::vector<std::size_t> align() {
    const auto width_of = [](const std::string& text) {
      return static_cast<std::size_t>(
          std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; }));
    };
    std::vector<std::size_t> widths(is_text.size(), 1);
    for (std::size_t index = 0; index < widths.size(); ++index) {
      for (const Words& line : lines) widths[index] = std::max(widths[index], width_of(line[index]));
      for (Words& line : lines) {
        line[index].insert(is_text[index] ? line[index].size() : 0, widths[index] - width_of(line[index]),
                           ' ');
      }
    }
    return widths;
  }
};

std::string wrapped(std::string text) {
  for (std::size_t start = 0; text.size() - start > line_width;) {
    const std::size_t space = text.rfind(' ', start + line_width);
    if (space == std::string::npos || space < start) break;
    text[space] = '\n';
    start = space + 1;
  }
  return text + '\n';
}

std::string notes_of(const Table& table) { return joined(table.notes, " "); }

bool starts_block(const Table& table, std::size_t line) {
  return line > 1 && table.rows()[line - 1].starts_block;
}

using Places = std::vector<std::size_t>;

/// The columns in parts, each of which starts with the keys. A table that is wider than `room` characters is
/// split where its headings allow. With `splits_anywhere`, so is any part that is still too wide.
std::vector<Places> parts_within(std::size_t room, bool splits_anywhere, Grid grid) {
  constexpr std::size_t gap = 2;
  const std::vector<std::size_t> widths = grid.align();
  const auto width_of = [&](const Places& part) {
    std::size_t sum = 0;
    for (const std::size_t place : part) sum += widths[place] + gap;
    return sum;
  };
  Places all(widths.size());
  std::iota(all.begin(), all.end(), std::size_t{0});
  const Places keys(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(grid.keys));
  if (keys.empty() || width_of(all) <= room + gap) return {all};
  std::vector<Places> parts{keys};
  for (std::size_t place = keys.size(); place < widths.size(); ++place) {
    const bool overflows =
        splits_anywhere && width_of(keys) < room * 2 / 3 && width_of(parts.back()) + widths[place] > room;
    if (parts.back() != keys && (grid.starts_part[place] || overflows)) parts.push_back(keys);
    parts.back().push_back(place);
  }
  return parts;
}

/// The line's cells in one part. Empty if the table has other parts, and this one has only the line's keys.
Words cells_in(const Grid& grid, std::size_t line, const Places& places) {
  Words cells;
  bool says_anything = places.size() == grid.is_text.size();
  for (const std::size_t place : places) {
    cells.push_back(grid.lines[line][place]);
    says_anything =
        says_anything || (place >= grid.keys && cells.back().find_first_not_of(' ') != std::string::npos);
  }
  return says_anything ? cells : Words{};
}

std::string latex_tabular(const Table& table, const Grid& grid, const Places& places) {
  std::string columns;
  for (const std::size_t place : places) columns += grid.is_text[place] ? 'l' : 'r';
  std::string text = fmt::format("\\begin{{tabular}}{{{}}}\n\\toprule\n", columns.empty() ? "l" : columns);
  for (std::size_t line = 0; line < grid.lines.size(); ++line) {
    if (starts_block(table, line)) text += "\\addlinespace\n";
    const Words cells = cells_in(grid, line, places);
    if (!cells.empty()) text += fmt::format("{} \\\\\n", joined(cells, " & "));
    if (line == 0) text += "\\midrule\n";
  }
  return text + "\\bottomrule\n\\end{tabular}\n";
}

std::string csv_number(double value) { return std::isnan(value) ? "" : format_number(value); }

}  // namespace

void Table::put(const Heading& heading, Cell cell) {
  const auto [place, is_new] = places_.try_emplace({heading.name, heading.style}, headings_.size());
  if (is_new) headings_.push_back(heading);
  std::vector<Cell>& cells = rows_.back().cells;
  cells.resize(std::max(cells.size(), place->second + 1));
  cells[place->second] = std::move(cell);
}

void Table::set_digits(int digits) {
  for (Heading& heading : headings_) heading.digits = digits;
}

std::string to_text(const Table& table) {
  Grid grid(table, {printable, verbatim, ".."});
  const std::vector<std::size_t> widths = grid.align();
  std::string text = wrapped(printable(table.title));
  const auto add_line = [&text](const Words& cells) {
    if (cells.empty()) return;
    text += joined(cells, "  ");
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  };
  for (const Places& part : parts_within(terminal_width, false, grid)) {
    Words rule;
    for (const std::size_t place : part) rule.emplace_back(widths[place], '-');
    text += '\n';
    for (std::size_t line = 0; line < grid.lines.size(); ++line) {
      if (starts_block(table, line)) text += '\n';
      add_line(cells_in(grid, line, part));
      if (line == 0) add_line(rule);
    }
  }
  return table.notes.empty() ? text : text + '\n' + wrapped(printable(notes_of(table)));
}

std::string to_csv(const Table& table) {
  std::vector<Words> lines(table.rows().size() + 1);
  for (std::size_t index = 0; index < table.headings().size(); ++index) {
    const bool is_range = std::ranges::any_of(table.rows(), [index](const TableRow& row) {
      return std::holds_alternative<Range>(cell_at(row, index));
    });
    const std::string& name = table.headings()[index].name;
    lines.front().push_back(is_range ? csv_field(name + "_low") + ',' + csv_field(name + "_high")
                                     : csv_field(name));
    for (std::size_t row = 0; row < table.rows().size(); ++row) {
      const Cell& cell = cell_at(table.rows()[row], index);
      if (const auto* range = std::get_if<Range>(&cell)) {
        lines[row + 1].push_back(csv_number(range->low) + ',' + csv_number(range->high));
      } else if (const auto* number = std::get_if<double>(&cell)) {
        lines[row + 1].push_back(csv_number(*number));
      } else if (const auto* bound = std::get_if<AtLeast>(&cell)) {
        lines[row + 1].push_back(csv_number(bound->value));
      } else {
        lines[row + 1].push_back(is_range ? "," : csv_field(std::get<std::string>(cell)));
      }
    }
  }
  std::string text;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    if (line == 0 || !table.rows()[line - 1].skipped_in_csv)
      text += fmt::format("{}\n", joined(lines[line], ","));
  }
  return text;
}

std::string to_markdown(const Table& table) {
  Grid grid(table, {escape_markdown, verbatim, " to "});
  grid.emphasise(table, "**", "**");
  const std::vector<std::size_t> widths = grid.align();
  Words rule;
  for (std::size_t index = 0; index < widths.size(); ++index) {
    const std::string dashes(widths[index] + 1, '-');
    rule.push_back(grid.is_text[index] ? ':' + dashes : dashes + ':');
  }
  std::string text = fmt::format("**{}**\n\n", escape_markdown(table.title));
  for (std::size_t line = 0; line < grid.lines.size() && !rule.empty(); ++line) {
    text += fmt::format("| {} |\n", joined(grid.lines[line], " | "));
    if (line == 0) text += fmt::format("|{}|\n", joined(rule, "|"));
  }
  return table.notes.empty() ? text : text + '\n' + escape_markdown(notes_of(table)) + '\n';
}

std::string to_latex(const Table& table) {
  Grid grid(table, {escape_latex, latex_number, " to "});
  grid.emphasise(table, "\\textbf{", "}");
  grid.align();
  std::string text =
      fmt::format("\\begin{{table}}\n\\centering\n\\caption{{{}}}\n", escape_latex(table.title));
  Words tabulars;
  for (const Places& part : parts_within(page_width, true, Grid(table, {printable, verbatim, " to "})))
    tabulars.push_back(latex_tabular(table, grid, part));
  const bool is_wide = grid.is_text.size() > 8 || tabulars.size() > 1;
  text += is_wide ? "\\scriptsize\\setlength{\\tabcolsep}{3pt}\n" : "\\small\n";
  text += joined(tabulars, "\\par\\medskip\n");
  if (!table.notes.empty()) {
    text += fmt::format("\\par\\smallskip\\parbox{{\\linewidth}}{{\\footnotesize {}}}\n",
                        escape_latex(notes_of(table)));
  }
  return text + "\\end{table}\n";
}

std::string to_html(const Table& table) {
  Grid grid(table, {escape_html, verbatim, " &ndash; "});
  grid.emphasise(table, "<b>", "</b>");
  std::string text =
      fmt::format("<div class=\"table\"><table>\n<caption>{}</caption>\n", escape_html(table.title));
  for (std::size_t line = 0; line < grid.lines.size(); ++line) {
    text += starts_block(table, line) ? "<tr class=\"block\">" : "<tr>";
    for (std::size_t index = 0; index < grid.is_text.size(); ++index) {
      text += fmt::format("<{0}{1}>{2}</{0}>", line == 0 ? "th" : "td",
                          grid.is_text[index] ? " class=\"text\"" : "", grid.lines[line][index]);
    }
    text += "</tr>\n";
  }
  return text + fmt::format("</table></div>\n<p class=\"note\">{}</p>\n", escape_html(notes_of(table)));
}

}  // namespace dynasweep::report
