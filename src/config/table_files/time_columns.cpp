#include "config/table_files/time_columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "config/table_files/dates.hpp"
#include "config/table_files/even_times.hpp"
#include "config/text_file.hpp"
#include "dynasweep/core/schema.hpp"
#include "dynasweep/core/words.hpp"

namespace dynasweep::config {
namespace {

/// What a column's name says that it holds. The parts of a date come in the order of their size.
enum class Part { none, time, date, year, month, day, hour, minute, second, day_of_year, other };

/// By the first word, as in "t", "Time (s)" and "t_ms", or by the whole name without its spaces.
Part part_named(const std::string& name, std::size_t column) {
  using enum Part;
  static const std::map<std::string, Part> first_words{
      {"time", time}, {"timestamp", date}, {"datetime", date}, {"date", date}};
  static const std::map<std::string, Part> whole_names{
      {"decimaldate", time}, {"decimalyear", time}, {"year", year},
      {"years", year},       {"month", month},      {"yearmonth", date},
      {"yr", year},          {"yyyy", year},        {"months", month},
      {"mon", month},        {"mo", month},         {"day", day},
      {"days", day},         {"dy", day},           {"hour", hour},
      {"hours", hour},       {"hr", hour},          {"minute", minute},
      {"second", second},    {"doy", day_of_year},  {"dayofyear", day_of_year},
      {"week", other},       {"quarter", other},    {"weekday", other},
      {"yyyymmdd", date},    {"yyyymm", date}};
  const std::string word = name.substr(0, name.find_first_of(" ([/_"));
  // After the first column, "T" is more likely a temperature.
  if (word == "t" || (word == "T" && column == 0)) return time;
  std::string whole = lower_case(name.substr(0, name.find_first_of("([")));
  std::erase_if(whole, [](char letter) { return letter == ' ' || letter == '_' || letter == '.'; });
  if (const auto found = whole_names.find(whole); found != whole_names.end()) return found->second;
  const auto found = first_words.find(lower_case(word));
  if (found != first_words.end()) return found->second;
  return whole.ends_with("date") && name.find_first_of("_ ") != std::string::npos ? date : none;
}

/// Evens out the times that the rows have.
TableTimes evened(const Table& table, TableTimes times, const std::vector<std::size_t>& lines) {
  std::vector<std::size_t> rows;
  Numbers known;
  for (std::size_t row = 0; row < lines.size(); ++row) {
    if (std::isnan(times.values[row])) continue;
    rows.push_back(row);
    known.push_back(times.values[row]);
  }
  if (known.size() < 2)
    throw InputError(table.header_location(), "a series needs more than one row with a time");
  try {
    for (const std::size_t gap :
         make_evenly_spaced(known, [&](std::size_t sample) { return table.where(lines[rows[sample]]); }))
      times.gaps.push_back(rows[gap]);
  } catch (const InputError& error) {
    if (times.unit.empty()) throw;
    throw InputError(fmt::format("{} (in {})", error.what(), times.unit));
  }
  for (std::size_t sample = 0; sample < known.size(); ++sample) times.values[rows[sample]] = known[sample];
  return times;
}

/// A time that comes round again, as a month or a time of day does, counts on into the next round.
void count_on(Numbers& values, double round) {
  double rounds = 0;
  double before = missing;
  for (double& value : values) {
    if (std::isnan(value)) continue;
    if (before - value > round / 2) ++rounds;
    before = value;
    value += rounds * round;
  }
}

TableTimes read_numbers(const Table& table, const TimeColumns& columns) {
  TableRows rows = table.read(columns, Blanks::read_as_nan);
  const bool are_months = part_named(table.header()[columns[0]], columns[0]) == Part::month &&
                          std::ranges::none_of(rows.values, [](double value) { return value > 12; });
  if (are_months) count_on(rows.values, 12);
  return evened(table, {.columns = columns, .values = std::move(rows.values)}, rows.lines);
}

/// A month's name alone is read as that month of some year.
std::string with_year(const std::string& text) {
  return text.find_first_of("0123456789") == std::string::npos ? text + " 2000" : text;
}

TableTimes read_dates(const Table& table, const TimeColumns& columns, const std::string& format) {
  TableTimes times{.columns = columns};
  std::vector<std::size_t> lines;
  std::string first;
  table.read_texts(columns, [&](const std::string& text, std::size_t line) {
    const std::optional<double> moment = text.empty() ? missing : parse_date(with_year(text), format);
    if (!moment) {
      throw InputError(table.where(line),
                       fmt::format("{} is no date of the form {}; 'time_format' gives another", cited(text),
                                   cited(format)));
    }
    if (first.empty()) first = text;
    times.values.push_back(*moment);
    lines.push_back(line);
  });
  constexpr double seconds_per_day = 86'400;
  if (format.starts_with("%H") || format.starts_with("%I")) count_on(times.values, seconds_per_day);
  times.unit = fmt::format("{} since {}", count_from_first(times.values), cited(first));
  if (with_year(first) != first) count_on(times.values, 12);
  return evened(table, std::move(times), lines);
}

/// Where day and month could be either way round, only one reading usually gives even steps.
TableTimes read_dates_of_any_form(const Table& table, const TimeColumns& columns, const Words& formats) {
  std::optional<TableTimes> best;
  std::string best_format, rival, cause;
  for (const std::string& format : formats) {
    try {
      TableTimes times = read_dates(table, columns, format);
      const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
      if (!best || times.gaps.size() < best->gaps.size()) {
        best = std::move(times);
        best_format = format;
        rival.clear();
      } else if (times.gaps.size() == best->gaps.size() &&
                 !std::ranges::equal(times.values, best->values, same)) {
        rival = format;
      }
    } catch (const InputError& error) {
      // A format that reads every row is the right one, so its complaint is the one that helps.
      if (cause.empty() || cause.find("is no date") != std::string::npos) cause = error.what();
    }
  }
  if (!best) throw InputError(cause);
  if (!rival.empty()) {
    throw InputError(table.header_location(),
                     fmt::format("the dates could have the form {} or {}; choose with 'time_format'",
                                 cited(best_format), cited(rival)));
  }
  return std::move(*best);
}

std::string first_text(const Table& table, const TimeColumns& columns) {
  const std::vector<std::string_view> values = table.first_values();
  std::string text;
  for (const std::size_t column : columns) text.append(text.empty() ? "" : " ").append(values[column]);
  return text;
}

/// Digits alone are a date under a name that says so. Under any other, only days and months are, which steps
/// such as 20010131 to 20010201 give away.
bool digits_are_date(const Table& table, std::size_t column, const Words& formats) {
  const Part part = part_named(table.header()[column], column);
  if (formats.empty()) return false;
  if (part != Part::date && part != Part::month && part != Part::day && !contains(formats, "%Y%m%d") &&
      !contains(formats, "%Y%m"))
    return false;
  bool all_are = true;
  table.read_texts(std::array{column}, [&](const std::string& text, std::size_t) {
    all_are = all_are && (text.empty() || parse_date(text, formats.front()));
  });
  return all_are;
}

/// The likeliest first.
std::vector<TimeColumns> candidates_in(const Table& table, const std::vector<std::size_t>& taken) {
  const std::vector<std::string_view> values = table.first_values();
  std::map<Part, std::size_t> named;
  std::vector<TimeColumns> numbers, dates;
  for (std::size_t column = 0; column < values.size(); ++column) {
    if (values[column].empty() || std::ranges::count(taken, column) > 0) continue;
    const Part part = part_named(table.header()[column], column);
    const bool is_number = parse_cell(values[column]).has_value();
    named.try_emplace(part, column);
    if (is_number && part == Part::time) numbers.push_back({column});
    if (!is_date(values[column]) && part != Part::date) continue;
    // A day, and in a later column the time of day.
    if (!dates.empty() && values[column].find(':') <= 2)
      dates.insert(dates.begin(), {dates.front().front(), column});
    dates.push_back({column});
  }
  if (named.contains(Part::hour) && !dates.empty())
    dates.push_back({dates.front().front(), named[Part::hour]});
  TimeColumns parts;
  for (const Part part : {Part::year, Part::month, Part::day, Part::hour, Part::minute, Part::second}) {
    if (!named.contains(part)) break;
    parts.push_back(named[part]);
  }
  if (parts.size() > 1) dates.push_back(parts);
  if (parts.size() == 1 && named.contains(Part::day_of_year))
    dates.push_back({parts.front(), named[Part::day_of_year]});
  numbers.insert(numbers.end(), dates.begin(), dates.end());
  for (const Part part : {Part::year, Part::month, Part::day, Part::hour, Part::day_of_year, Part::other}) {
    if (named.contains(part)) numbers.push_back({named[part]});
  }
  return numbers;
}

/// A variable can rise too, but not in even steps with hardly a gap.
std::optional<TableTimes> counter_in(const Table& table) {
  constexpr std::size_t rows_for_a_gap = 20;
  try {
    TableTimes times = read_times(table, {0}, "");
    if (times.gaps.size() * rows_for_a_gap <= times.values.size()) return times;
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

bool names_part_of_date(const std::string& name) {
  const Part part = part_named(name, 1);
  return part != Part::none && (part != Part::time || lower_case(name).starts_with("decimal"));
}

bool first_column_counts(const Table& table) { return counter_in(table).has_value(); }

TableTimes read_times(const Table& table, const TimeColumns& columns, const std::string& format) {
  if (!format.empty()) return read_dates(table, columns, format);
  const std::string first = first_text(table, columns);
  Words formats = date_formats_of(with_year(first));
  if (columns.size() == 1 && parse_cell(first)) {
    std::erase_if(formats, [](const std::string& form) { return !form.starts_with("%Y%"); });
    if (!digits_are_date(table, columns.front(), formats)) return read_numbers(table, columns);
  }
  if (formats.empty()) {
    throw InputError(table.header_location(),
                     fmt::format("the time {} is no number, and no date of a usual form; give its form as "
                                 "'time_format', as in '%d.%m.%Y %H:%M'",
                                 cited(first)));
  }
  return read_dates_of_any_form(table, columns, formats);
}

std::optional<TableTimes> find_times(const Table& table, const std::vector<std::size_t>& taken,
                                     const std::string& format, bool may_be_counter) {
  std::string cause;
  for (const TimeColumns& columns : candidates_in(table, taken)) {
    try {
      return read_times(table, columns, format);
    } catch (const InputError& error) {
      if (cause.empty())
        cause = fmt::format(
            "{}. If column {} is not the time, name another as 'time', or number the rows with 'time: none'",
            error.what(), cited(table.header()[columns.front()]));
    }
  }
  if (!cause.empty()) {
    table.check_rows();
    throw InputError(cause);
  }
  return may_be_counter ? counter_in(table) : std::nullopt;
}

}  // namespace dynasweep::config
