#include "config/table_files/dates.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <cmath>
#include <sstream>

// English names of months, and AM and PM, whatever the standard library makes of them.
#define ONLY_C_LOCALE 1
#include <date/date.h>

#include "config/table_files/scanner.hpp"

namespace dynasweep::config {
namespace {

constexpr double seconds_per_day = 86'400;

/// With nanoseconds, the library accepts up to nine decimals of a second.
using Fields = date::fields<std::chrono::nanoseconds>;

const Words& known_formats() {
  static const Words formats = [] {
    const Words days{"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y %m %d",     "%Y%m%d",       "%d.%m.%Y",
                     "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y",     "%d.%m.%y",     "%d/%m/%y",
                     "%m/%d/%y", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y",     "%d%b%Y",       "%b %d, %Y",
                     "%b %d %Y", "%Y %b %d", "%Y-%b-%d", "%a, %d %b %Y", "%a, %b %d, %Y"};
    const Words clocks{"%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"};
    Words all{"%Y-%m",         "%Y/%m",       "%Y %m",          "%Y%m",
              "%YM%m",         "%m/%Y",       "%m.%Y",          "%m-%Y",
              "%b %Y",         "%b-%Y",       "%b-%y",          "%Y %b",
              "%Y-%b",         "%Y %m %d %H", "%Y %m %d %H %M", "%Y %m %d %H %M %S",
              "%Y-%m-%d %H",   "%Y%m%d%H",    "%Y%m%d%H%M",     "%Y%m%d%H%M%S",
              "%Y%m%dT%H%M%S", "%Y %j"};
    all.insert(all.end(), days.begin(), days.end());
    all.insert(all.end(), clocks.begin(), clocks.end());
    for (const std::string& clock : clocks) {
      for (const std::string& day : days) all.push_back(std::string(day).append(" ").append(clock));
    }
    for (const std::string moment : {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M:%S"}) {
      if (moment.find('T') != std::string::npos) all.push_back(moment);
      for (const char* zone : {"Z", " UTC", " %Ez", " %z"}) all.push_back(moment + zone);
    }
    return all;
  }();
  return formats;
}

bool has(const std::string& format, std::initializer_list<const char*> fields) {
  return std::ranges::any_of(fields,
                             [&](const char* field) { return format.find(field) != std::string::npos; });
}

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

/// The library reads "1 2 3" as %Y%m%d just as it does "00010203". In a file, each such field has all its
/// digits.
bool has_all_digits(std::string_view text, const std::string& format) {
  if (!format.starts_with("%Y%")) return true;
  const std::string_view fields = std::string_view(format).substr(0, format.find_first_of(" T"));
  const auto digits = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  return digits == fields.size() + 2;
}

/// "2001Q3" and "2001-Q3" become the quarter's first month, for which the library has a format.
std::string with_month_for_quarter(std::string_view text) {
  const bool is_quarter = (text.size() == 6 || text.size() == 7) && text[text.size() - 2] == 'Q' &&
                          text.back() >= '1' && text.back() <= '4';
  if (!is_quarter) return std::string(text);
  return std::string(text.substr(0, 4)) + "-" + std::to_string(3 * (text.back() - '1') + 1);
}

double months_since_year_zero(double seconds) {
  const date::year_month_day day{
      date::sys_days(date::days(static_cast<int>(std::floor(seconds / seconds_per_day))))};
  return 12.0 * static_cast<int>(day.year()) + static_cast<unsigned>(day.month()) - 1;
}

}  // namespace

std::optional<double> parse_date(std::string_view text, const std::string& format) {
  if (!has_all_digits(text, format)) return std::nullopt;
  // Making a stream takes longer than reading a date from it.
  thread_local std::istringstream stream;
  stream.clear();
  stream.str(with_month_for_quarter(text));
  Fields fields;
  fields.has_tod = true;
  std::chrono::minutes offset{0};
  date::from_stream(stream, format.c_str(), fields, static_cast<std::string*>(nullptr), &offset);
  if (stream.fail() || stream.rdbuf()->in_avail() > 0 || !fields.tod.in_conventional_range())
    return std::nullopt;
  const double clock = std::chrono::duration<double>(fields.tod.to_duration() - offset).count();
  if (!has(format, {"%Y", "%y", "%F", "%D"})) return clock;

  const date::year_month_day read = fields.ymd;
  const bool has_day = has(format, {"%d", "%e", "%F", "%D", "%j"});
  const date::year_month_day day{read.year(),
                                 has_day || has(format, {"%m", "%b", "%B"}) ? read.month() : date::January,
                                 has_day ? read.day() : date::day(1)};
  // A year has four digits, or "01/02/03" could be read in the year 1 or 3.
  constexpr date::year earliest{1000};
  if (!day.ok() || day.year() < earliest) return std::nullopt;
  return date::sys_days(day).time_since_epoch().count() * seconds_per_day + clock;
}

Words date_formats_of(std::string_view text) {
  constexpr std::size_t shortest = 4, longest = 48;
  Words formats;
  if (text.size() < shortest || text.size() > longest || std::ranges::none_of(text, is_digit)) return formats;
  // Names such as x100 are common in headers, and not worth a hundred tries.
  if (!is_digit(text.front()) && text.find_first_of(" -") == std::string_view::npos) return formats;
  // A space in a format matches none in the text, too.
  const bool has_spaces = text.find(' ') != std::string_view::npos;
  for (const std::string& format : known_formats()) {
    const bool needs_spaces = format.find(' ') != std::string::npos && !has(format, {"%Ez", "%z", "%p"});
    if ((has_spaces || !needs_spaces) && parse_date(text, format)) formats.push_back(format);
  }
  return formats;
}

bool is_date(std::string_view text) { return !parse_cell(text) && !date_formats_of(text).empty(); }

std::string count_from_first(std::span<double> moments) {
  Numbers known(moments.begin(), moments.end());
  std::erase_if(known, [](double moment) { return std::isnan(moment); });
  if (known.size() < 2) return "days";
  Numbers steps;
  for (std::size_t i = 1; i < known.size(); ++i) steps.push_back(std::abs(known[i] - known[i - 1]));
  const auto middle = steps.begin() + static_cast<std::ptrdiff_t>((steps.size() - 1) / 2);
  std::nth_element(steps.begin(), middle, steps.end());
  const double step = *middle;

  const bool is_fixed = std::ranges::all_of(steps, [&](double other) { return std::fmod(other, step) == 0; });
  const double days = step / seconds_per_day;
  const double months = days / 30.44;
  const bool is_monthly = !is_fixed && days >= 28 && std::abs(days - 30.44 * std::round(months)) < 3;
  if (is_monthly) {
    const bool is_yearly = std::round(months) >= 12;
    const double first = months_since_year_zero(known.front());
    for (double& moment : moments) {
      if (!std::isnan(moment)) moment = (months_since_year_zero(moment) - first) / (is_yearly ? 12 : 1);
    }
    return is_yearly ? "years" : "months";
  }
  // A clock's jitter must not decide the unit.
  const double held = 1.05 * step;
  const auto [name, unit] = held >= seconds_per_day ? std::pair("days", seconds_per_day)
                            : held >= 3600          ? std::pair("hours", 3600.0)
                            : held >= 60            ? std::pair("minutes", 60.0)
                                                    : std::pair("seconds", 1.0);
  for (double& moment : moments) moment = (moment - known.front()) / unit;
  return name;
}

}  // namespace dynasweep::config
