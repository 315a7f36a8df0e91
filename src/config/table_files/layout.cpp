#include "config/table_files/layout.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "config/limits.hpp"
#include "config/table_files/dates.hpp"
#include "config/text_file.hpp"

namespace dynasweep::config {
namespace {

/// Where several fit equally well the first wins, so that a comma is a decimal mark beside tabs or
/// semicolons.
constexpr std::array separators{'\t', ';', ',', '|', blank_run};

/// A number, a date, or what programs write for a missing value: that row is data, and no header.
bool stands_for_number(std::string_view cell) {
  const std::string word = lower_case(cell);
  return parse_cell(cell) || word == "inf" || word == "-inf" ||
         (cell.size() > 1 && marks_missing_value(cell)) || is_date(cell);
}

std::size_t filled_width(const Cells& cells) {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

/// One line, split at one separator, as a possible header.
struct Candidate {
  TableLayout layout;
  std::size_t known_names = 0;
  /// Whether the line is itself the first row.
  bool is_numbers = false;
  bool heads_numbers = false;
  bool matches_width = false;

  auto merit() const {
    return std::tuple(heads_numbers || is_numbers, known_names, matches_width, layout.header.size() > 1);
  }
};

Candidate weigh(TableScanner scanner, const std::set<std::string>& hoped_for) {
  Candidate candidate{.layout = {.header_line = scanner.line(), .body = scanner}};
  const bool is_comment = scanner.at_comment();
  if (is_comment) scanner.enter_comment();
  Cells names;
  if (!scanner.read_row(names)) return candidate;
  candidate.is_numbers =
      !is_comment && filled_width(names) > 0 &&
      std::all_of(names.begin(), names.begin() + static_cast<std::ptrdiff_t>(filled_width(names)),
                  stands_for_number);
  if (!candidate.is_numbers) candidate.layout.body = scanner;

  // NumPy and gnuplot put the header in the last comment above the rows.
  Cells below;
  if (!(is_comment && scanner.at_comment()) && !scanner.next_row(below)) below.clear();
  candidate.matches_width = names.size() == below.size() || filled_width(names) == filled_width(below) ||
                            (below.empty() && !is_comment);
  names.resize(filled_width(names));
  if (is_comment && !candidate.matches_width) return candidate;

  bool has_number = false;
  bool names_numbers = false;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string name = column_name(names[i]);
    candidate.layout.header.push_back(candidate.is_numbers ? "c" + std::to_string(i + 1) : name);
    has_number = has_number || parse_cell(name);
    if (!hoped_for.contains(lower_case(name))) continue;
    ++candidate.known_names;
    names_numbers = names_numbers || (i < below.size() && (below[i].empty() || stands_for_number(below[i])));
  }
  candidate.is_numbers = candidate.is_numbers && candidate.known_names == 0;
  candidate.layout.has_own_names = !candidate.is_numbers;
  const bool has_numbers_below = std::any_of(below.begin(), below.end(), stands_for_number);
  candidate.heads_numbers =
      has_numbers_below &&
      (candidate.known_names > 0 ? names_numbers && (candidate.matches_width || !has_number)
                                 : candidate.matches_width && !has_number);
  return candidate;
}

Candidate best_reading(const TableScanner& line, const std::set<std::string>& hoped_for) {
  std::optional<Candidate> best;
  for (const char separator : separators) {
    Candidate candidate = weigh(line.with_separator(separator), hoped_for);
    if (!best || candidate.merit() > best->merit()) best = std::move(candidate);
  }
  return std::move(*best);
}

}  // namespace

std::optional<TableLayout> find_layout(std::string_view text, const Words& hoped_for) {
  std::set<std::string> names;
  for (const std::string& name : hoped_for) names.insert(lower_case(name));

  // Of each kind the first line is taken: a wrong guess then fails on a later line, and never skips rows.
  std::optional<TableLayout> named;
  std::optional<TableLayout> unnamed;
  TableScanner line(text, blank_run);
  for (std::size_t tried = 0; !line.at_end() && tried < limit::table_preamble; line.skip_line(), ++tried) {
    Candidate candidate = best_reading(line, names);
    if (candidate.known_names > 0 && candidate.heads_numbers) return std::move(candidate.layout);
    if (candidate.known_names > 0 && !named &&
        (candidate.matches_width || candidate.known_names == candidate.layout.header.size())) {
      named = std::move(candidate.layout);
    } else if ((candidate.heads_numbers || candidate.is_numbers) && !unnamed) {
      unnamed = std::move(candidate.layout);
    }
    // The rows have begun.
    if (candidate.is_numbers && candidate.matches_width) break;
  }
  return named ? named : unnamed;
}

}  // namespace dynasweep::config
