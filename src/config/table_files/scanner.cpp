#include "config/table_files/scanner.hpp"

#include <algorithm>
#include <array>

#include <boost/algorithm/string/replace.hpp>

#include "config/text_file.hpp"
#include "dynasweep/core/text.hpp"

namespace dynasweep::config {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

std::string_view trimmed(std::string_view text) {
  while (!text.empty()) {
    if (is_blank(text.front())) {
      text.remove_prefix(1);
    } else if (is_blank(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(no_break_space)) {
      text.remove_prefix(no_break_space.size());
    } else if (text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else {
      break;
    }
  }
  return text;
}

}  // namespace

bool TableScanner::at_comment() const {
  const std::string_view start = rest_.substr(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
  if (!start.starts_with('#')) return false;
  // A spreadsheet's error values begin a row that lacks a number, which must not vanish as a comment.
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"};
  return std::none_of(errors.begin(), errors.end(),
                      [&](const char* error) { return start.starts_with(error); });
}

TableScanner TableScanner::with_separator(char separator) const {
  TableScanner other = *this;
  other.separator_ = separator;
  return other;
}

void TableScanner::take_line_end() {
  // Python on Windows doubles the carriage return unless told not to.
  const std::size_t length = rest_.starts_with("\r\r\n") ? 3 : rest_.starts_with("\r\n") ? 2 : 1;
  rest_.remove_prefix(std::min(length, rest_.size()));
  ++line_;
}

void TableScanner::skip_line() {
  rest_ = {std::find_if(rest_.begin(), rest_.end(), is_line_end), rest_.end()};
  take_line_end();
}

void TableScanner::enter_comment() { rest_.remove_prefix(rest_.find('#') + 1); }

bool TableScanner::at_cell_end() const {
  if (rest_.empty()) return true;
  return rest_[0] == separator_ || is_line_end(rest_[0]) || (separator_ == blank_run && rest_[0] == '\t');
}

void TableScanner::skip_padding() {
  while (!rest_.empty() && is_blank(rest_[0]) && (separator_ != '\t' || rest_[0] != '\t'))
    rest_.remove_prefix(1);
}

std::string_view TableScanner::take_plain_cell() {
  const char first = separator_;
  const char second = separator_ == blank_run ? '\t' : separator_;
  const auto end = std::find_if(rest_.begin(), rest_.end(), [=](char letter) {
    return letter == first || letter == second || is_line_end(letter);
  });
  const std::string_view cell(rest_.begin(), end);
  rest_.remove_prefix(cell.size());
  return cell;
}

/// Takes nothing unless the quotes enclose the whole cell, so a stray quote is an ordinary character.
std::optional<std::string_view> TableScanner::take_quoted_cell() {
  if (!rest_.starts_with('"')) return std::nullopt;
  constexpr std::size_t longest_cell = 1 << 16;
  const std::string_view window = rest_.substr(0, longest_cell);
  std::size_t close = window.find('"', 1);
  while (close != std::string_view::npos && window.substr(close).starts_with("\"\"")) {
    close = window.find('"', close + 2);
  }
  if (close == std::string_view::npos) return std::nullopt;

  TableScanner after = *this;
  after.rest_.remove_prefix(close + 1);
  if (separator_ != blank_run) after.skip_padding();
  if (!after.at_cell_end()) return std::nullopt;
  const std::string_view cell = window.substr(1, close - 1);
  after.line_ += static_cast<std::size_t>(std::count(cell.begin(), cell.end(), '\n'));
  *this = after;
  return cell;
}

bool TableScanner::read_row(Cells& cells) {
  cells.clear();
  const bool is_quoted = rest_.starts_with('"');
  skip_padding();
  while (true) {
    const std::optional<std::string_view> quoted = take_quoted_cell();
    cells.push_back(trimmed(quoted ? *quoted : take_plain_cell()));
    if (separator_ == blank_run) skip_padding();
    if (rest_.empty() || is_line_end(rest_[0])) break;
    if (separator_ != blank_run) rest_.remove_prefix(1);
    skip_padding();
  }
  take_line_end();
  // A lone "" is how programs write the missing value of a table with one column.
  return (is_quoted && cells.size() == 1) ||
         std::any_of(cells.begin(), cells.end(), [](std::string_view cell) { return !cell.empty(); });
}

std::optional<std::size_t> TableScanner::next_row(Cells& cells) {
  while (!at_end()) {
    const std::size_t start = line_;
    if (at_comment()) {
      skip_line();
    } else if (read_row(cells)) {
      return start;
    } else {
      ++empty_rows_;
    }
  }
  return std::nullopt;
}

std::optional<double> parse_cell(std::string_view cell) {
  if (const std::optional<double> number = parse_number(cell)) return number;
  std::string plain(cell);
  for (char& letter : plain) {
    if (letter == ',') letter = '.';
    if (letter == 'D' || letter == 'd') letter = 'e';
  }
  if (const std::optional<double> number = parse_number(plain)) return number;
  boost::replace_all(plain, "\u2212", "-");
  return parse_number(plain);
}

bool marks_missing_value(std::string_view cell) {
  constexpr std::array marks{"",     "nan", "-nan",    "na", "n/a", "#n/a", "<na>", "null",
                             "none", "nat", "missing", "-",  "--",  "?",    "."};
  return std::ranges::find(marks, lower_case(cell)) != marks.end();
}

std::string column_name(std::string_view cell) {
  // Exports keep a spreadsheet from taking a name for a formula.
  if (cell.starts_with('\'') && cell.find_first_of("=+-@") == 1) cell.remove_prefix(1);
  return boost::replace_all_copy(std::string(cell), "\"\"", "\"");
}

}  // namespace dynasweep::config
