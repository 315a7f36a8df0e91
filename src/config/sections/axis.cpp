#include "config/sections/axis.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numeric>

#include <fmt/format.h>

#include "config/limits.hpp"
#include "config/text_file.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/equations/expression.hpp"

namespace dynasweep::config {
namespace {

/// The decimal that the user typed, more precisely than its double holds it.
long double as_typed(double value) { return std::strtold(format_number(value).c_str(), nullptr); }

/// The decimal of 15 digits, counted from the first digit of `scale`, that `value` misses only by rounding;
/// or else the nearest double.
double nearest_decimal(long double value, double scale) {
  const int exponent = static_cast<int>(std::floor(std::log10(scale))) - 14;
  const long double units = value / std::pow(10.0L, exponent);
  const long long digits = std::llround(units);
  const auto nearest = static_cast<double>(value);
  if (std::abs(units - static_cast<long double>(digits)) > 4e-3L) return nearest;
  return parse_number(fmt::format("{}e{}", digits, exponent)).value_or(nearest);
}

/// Sets the count from a step. The range then ends at the last value that does not pass `to`.
void apply_step(Range& range, const Node& node, std::string_view owner, Words& notices) {
  const double step = read_number(node, "'step'");
  if (range.logarithmic) node.fail(fmt::format("the log axis of {} takes a count, not a step", owner));
  if (step == 0) node.fail(fmt::format("the step of {} must not be 0", owner));
  const long double steps = (as_typed(range.to) - as_typed(range.from)) / as_typed(step);
  if (steps < 0) {
    node.fail(
        fmt::format("a step of {} never leads from {} to {}; change its sign", step, range.from, range.to));
  }
  if (steps >= limit::axis_values) {
    node.fail(fmt::format("{} has more than the limit of {} values on one axis", owner, limit::axis_values));
  }
  // A step such as 1/3 is itself rounded.
  constexpr long double slack = 1e-12L;
  const long double whole = std::floor(steps * (1 + slack));
  range.count = static_cast<std::size_t>(whole) + 1;
  if (whole >= steps * (1 - slack)) return;
  const double last = nearest_decimal(as_typed(range.from) + whole * as_typed(step),
                                      std::max(std::abs(range.from), std::abs(range.to)));
  node.notice(notices, fmt::format("{} ends at {}, since steps of {} miss {}", owner, last, step, range.to));
  range.to = last;
}

}  // namespace

double read_number(const Node& node, std::string_view owner) {
  const std::string& text = node.scalar(owner);
  // Adding zero turns -0 into 0.
  if (const std::optional<double> number = parse_number(text)) return *number + 0.0;
  std::string cause;
  try {
    const double value = evaluate_constant(text);
    if (std::isfinite(value)) return value + 0.0;
  } catch (const FormulaError& error) {
    const std::string word = lower_case(text);
    if (text.find(',') != std::string::npos && text.find('(') == std::string::npos) {
      cause = "; a list needs [brackets], and a decimal a point";
    } else if (!word.ends_with("nan") && !word.ends_with("inf")) {
      cause = fmt::format(": {}", error.what());
    }
  }
  node.fail(fmt::format("{} must be a finite number, but is {}{}", owner, cited(text), cause));
}

std::uint64_t read_whole_number(const Node& node, std::string_view owner, std::uint64_t lowest,
                                std::uint64_t highest) {
  const double number = read_number(node, owner);
  if (number != std::floor(number) || number < static_cast<double>(lowest)) {
    node.fail(fmt::format("{} must be a whole number of at least {}, but is {}", owner, lowest, number));
  }
  if (number > static_cast<double>(highest)) {
    node.fail(fmt::format("{} is {}, above the limit of {}", owner, number, highest));
  }
  return static_cast<std::uint64_t>(number);
}

std::uint64_t read_seed(const Node& node) {
  // Plain digits may need all 64 bits, which a double lacks.
  const std::string& text = node.scalar("'seed'");
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error == std::errc() && end == text.data() + text.size()) return seed;
  return read_whole_number(node, "'seed'", 0, std::uint64_t{1} << std::numeric_limits<double>::digits);
}

const std::string& read_label(const Node& node, std::string_view owner) {
  const std::string& label = node.scalar(owner);
  if (label.empty() || label.size() > limit::name_length ||
      std::any_of(label.begin(), label.end(), [](unsigned char letter) { return letter < ' '; })) {
    node.fail(fmt::format("{} must be one line, within the limit of 1 to {} characters", owner,
                          limit::name_length));
  }
  return label;
}

const std::string& read_choice(const Node& node, std::string_view owner, const Words& choices) {
  const std::string& word = node.scalar(owner);
  if (!contains(choices, word)) {
    node.fail(fmt::format("unknown value {} for {}{}", cited(word), owner, suggestion(word, choices)));
  }
  return word;
}

double Range::operator[](std::size_t index) const {
  if (index == 0 || from == to) return from;
  if (index + 1 == count) return to;
  // One division, so that a finer axis meets the values of a coarser one exactly.
  const long double share = static_cast<long double>(index) / static_cast<long double>(count - 1);
  if (logarithmic) {
    const long double value = as_typed(from) * std::pow(as_typed(to) / as_typed(from), share);
    return nearest_decimal(value, std::abs(static_cast<double>(value)));
  }
  return nearest_decimal(as_typed(from) + (as_typed(to) - as_typed(from)) * share,
                         std::max(std::abs(from), std::abs(to)));
}

Range read_range(const Node& node, std::string_view owner, Words& notices) {
  if (!node.is_mapping()) {
    const double value = read_number(node, owner);
    return {.from = value, .to = value};
  }
  const std::string name = fmt::format("the range of {}", owner);
  node.expect_keys(Words{"from", "to", "count", "step", "scale"}, "key", name);
  Range range{.from = read_number(node.require("from", name), "'from'"),
              .to = read_number(node.require("to", name), "'to'"),
              .count = 0};
  if (const Node* scale = node.find("scale")) {
    range.logarithmic = read_choice(*scale, "'scale'", {"linear", "log"}) == "log";
  }
  if (range.logarithmic && (range.from == 0 || range.to == 0 || (range.from < 0) != (range.to < 0))) {
    node.fail(fmt::format("the log axis of {} cannot reach or cross 0, but runs from {} to {}", owner,
                          range.from, range.to));
  }
  const Node* count = node.find("count");
  const Node* step = node.find("step");
  if (count != nullptr && step != nullptr) node.fail(name + " takes a count or a step, not both");
  if (step != nullptr) apply_step(range, *step, owner, notices);
  if (count != nullptr) {
    range.count = read_whole_number(*count, fmt::format("the count of {}", owner), 1, limit::axis_values);
    if (range.count == 1 && range.from != range.to) {
      count->notice(notices, fmt::format("with a count of 1, {} is {} alone", owner, range.from));
    }
  }
  return range;
}

std::size_t NumberAxis::size() const {
  std::size_t total = 0;
  for (const Range& range : ranges) total += range.count;
  return total;
}

Numbers NumberAxis::values() const {
  Numbers all;
  all.reserve(size());
  for (const Range& range : ranges) {
    for (std::size_t index = 0; index < range.count; ++index) all.push_back(range[index]);
  }
  return all;
}

NumberAxis read_number_axis(const Node& node, std::string_view owner, Words& notices) {
  NumberAxis axis;
  for (const Node& item : node.one_or_more(owner)) {
    axis.ranges.push_back(read_range(item, owner, notices));
    if (axis.ranges.back().count == 0) {
      item.fail(
          fmt::format("the range of {} needs a count or a step; 'sample' draws only a parameter or an "
                      "initial value that is "
                      "one range",
                      owner));
    }
  }
  if (axis.size() > limit::axis_values) {
    node.fail(fmt::format("{} has more than the limit of {} values on one axis", owner, limit::axis_values));
  }
  return axis;
}

std::size_t drop_repeated_rows(Numbers& rows, std::size_t width) {
  const std::size_t count = rows.size() / width;
  const auto row = [&](std::size_t index) { return rows.data() + index * width; };
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::lexicographical_compare(row(a), row(a + 1), row(b), row(b + 1));
  });
  std::vector<bool> is_repeat(count);
  for (std::size_t i = 1; i < count; ++i) {
    is_repeat[order[i]] = std::equal(row(order[i]), row(order[i] + 1), row(order[i - 1]));
  }
  std::size_t kept = 0;
  for (std::size_t index = 0; index < count; ++index) {
    if (is_repeat[index]) continue;
    if (kept != index) std::copy_n(row(index), width, row(kept));
    ++kept;
  }
  rows.resize(kept * width);
  return count - kept;
}

void notice_repeats(const Node& node, std::size_t dropped, std::string_view owner, Words& notices) {
  if (dropped == 0) return;
  node.notice(notices, fmt::format("dropped {} duplicate{} from {}; each runs once", dropped,
                                   dropped == 1 ? "" : "s", owner));
}

}  // namespace dynasweep::config
