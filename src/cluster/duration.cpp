#include "dynasweep/cluster/duration.hpp"

#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/text.hpp"

namespace dynasweep::cluster {
namespace {

constexpr double minute = 60;
constexpr double hour = 3600;
constexpr double day = 86400;

/// Numbers, and what follows each.
struct Pieces {
  std::vector<double> numbers;
  std::vector<std::string> marks;
};

std::optional<Pieces> pieces_of(std::string_view text) {
  constexpr std::string_view digits = "0123456789.";
  Pieces pieces;
  while (!text.empty()) {
    const std::size_t mark = std::min(text.find_first_not_of(digits), text.size());
    const std::size_t next = std::min(text.find_first_of(digits, mark), text.size());
    const std::optional<double> number = parse_number(text.substr(0, mark));
    if (!number) return std::nullopt;
    pieces.numbers.push_back(*number);
    std::erase(pieces.marks.emplace_back(text.substr(mark, next - mark)), ' ');
    text.remove_prefix(next);
  }
  return pieces;
}

/// The seconds that each number counts, or fewer of them than there are numbers if the marks make no sense.
std::vector<double> units_of(const std::vector<std::string>& marks, BareNumber bare) {
  using Marks = std::vector<std::string>;
  static const std::map<Marks, std::vector<double>> slurm_forms{
      {Marks{":", ""}, {minute, 1}},
      {Marks{":", ":", ""}, {hour, minute, 1}},
      {Marks{"-", ""}, {day, hour}},
      {Marks{"-", ":", ""}, {day, hour, minute}},
      {Marks{"-", ":", ":", ""}, {day, hour, minute, 1}}};
  static const std::map<std::string, double> named{
      {"s", 1}, {"m", minute}, {"min", minute}, {"h", hour}, {"d", day}};
  if (marks == Marks{""}) return {static_cast<double>(bare)};
  if (slurm_forms.contains(marks)) return slurm_forms.at(marks);
  std::vector<double> units;
  for (const std::string& mark : marks) {
    if (named.contains(mark)) units.push_back(named.at(mark));
  }
  return units;
}

}  // namespace

double parse_duration(std::string_view text, std::string_view option, BareNumber bare) {
  const Pieces pieces = pieces_of(text).value_or(Pieces{});
  const std::vector<double> units = units_of(pieces.marks, bare);
  double seconds = 0;
  for (std::size_t index = 0; index < units.size(); ++index) seconds += units[index] * pieces.numbers[index];
  if (units.size() == pieces.numbers.size() && seconds > 0 && seconds < 1e4 * day) return seconds;
  throw InputError(
      fmt::format("{}: '{}' is no length of time; write it as 90s, 45m, 2h, 1h30m, 02:00:00 or 1-12:00:00",
                  option, text));
}

std::string format_duration(double seconds) {
  if (seconds < 0.9995e-3) return fmt::format("{:.3g} us", seconds * 1e6);
  if (seconds < 0.9995) return fmt::format("{:.3g} ms", seconds * 1e3);
  if (seconds < 59.95) return fmt::format("{:.1f} s", seconds);
  const double whole = std::round(seconds);
  const auto part = [whole](double unit, double within) {
    return std::floor(std::fmod(whole, within) / unit);
  };
  if (whole < hour) return fmt::format("{} min {:02} s", part(minute, hour), part(1, minute));
  if (whole < day) return fmt::format("{} h {:02} min", part(hour, day), part(minute, hour));
  return fmt::format("{} d {} h", std::floor(whole / day), part(hour, day));
}

}  // namespace dynasweep::cluster
