#include "figures/style.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "dynasweep/report/presentation.hpp"
#include "dynasweep/report/words.hpp"
#include "output/escape.hpp"

namespace dynasweep::report {
namespace {

constexpr std::array<std::string_view, series_colours> okabe_ito{"#0072b2", "#d55e00", "#009e73", "#e69f00",
                                                                 "#cc79a7", "#56b4e9", "#000000", "#f0e442"};

/// One name in gnuplot's markup.
std::string typeset_name(std::string name, const Symbols& symbols) {
  static const Symbols greek{{"alpha", "α"},   {"beta", "β"},  {"gamma", "γ"},  {"delta", "δ"},
                             {"epsilon", "ε"}, {"kappa", "κ"}, {"lambda", "λ"}, {"mu", "μ"},
                             {"nu", "ν"},      {"rho", "ρ"},   {"sigma", "σ"},  {"tau", "τ"},
                             {"phi", "φ"},     {"omega", "ω"}};
  const std::size_t end = name.find_last_not_of("0123456789");
  std::string subscript;
  if (end != std::string::npos && end > 0 && end + 1 < name.size() && name[end] == '_') {
    subscript = "_{" + name.substr(end + 1) + "}";
    name.resize(end);
  }
  if (symbols.contains(name)) return symbols.at(name) + subscript;
  if (greek.contains(name)) return greek.at(name) + subscript;
  std::string markup;
  for (const char letter : name) markup += letter == '_' ? "\\_" : std::string(1, letter);
  return markup + subscript;
}

}  // namespace

std::string_view series_colour(std::size_t index) { return okabe_ito[index % okabe_ito.size()]; }

std::string_view label_colour(const JobGroup& group, const Words& labels, std::size_t index) {
  for (const Presentation* presentation : group.all_presentations()) {
    const auto has_colour = [&](const std::string& label) { return presentation->colours.contains(label); };
    if (std::ranges::all_of(labels, has_colour)) return presentation->colours.at(labels[index]);
  }
  return series_colour(index);
}

std::span<const std::string_view> value_colours() {
  static constexpr std::array<std::string_view, 9> viridis{
      "#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725"};
  return viridis;
}

std::string lines(std::string_view colour, double width, Dash dash) {
  const std::string_view pattern = dash == Dash::solid    ? ""
                                   : dash == Dash::dashed ? " dt (7, 5)"
                                                          : " dt (1, 4)";
  return fmt::format("lines lw {}{} lc rgb '{}'", width, pattern, colour);
}

std::string dots(std::string_view colour, double size) {
  return fmt::format("points pt 7 ps {:.2f} lc rgb '{}'", size, colour);
}

std::string circles(std::string_view colour) { return fmt::format("points pt 6 ps 0.9 lc rgb '{}'", colour); }

std::string swatch(std::string_view colour) {
  return fmt::format("boxes fill solid noborder fc rgb '{}'", colour);
}

double dot_size(std::size_t count) {
  return std::clamp(14 / std::sqrt(static_cast<double>(count + 1)), 0.1, 0.8);
}

std::string layer(const std::string& data, std::size_t x, std::size_t y, const std::string& style) {
  return fmt::format("{} using {}:{} with {}", data, x + 1, y + 1, style);
}

std::string typeset(std::string_view text, const Symbols& symbols) {
  const auto is_in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  std::string markup;
  std::string name;
  for (const char letter : text) {
    if (is_in_name(letter)) {
      name += letter;
      continue;
    }
    if (std::string_view(" =,.:+-()[]").find(letter) == std::string_view::npos)
      return gnuplot_string(text) + " noenhanced";
    markup += typeset_name(std::exchange(name, ""), symbols) + letter;
  }
  return gnuplot_string(markup + typeset_name(name, symbols)) + " enhanced";
}

std::string tic(std::string_view label, double place) {
  std::string format;
  for (const char letter : label) format.append(letter == '%' ? 2 : 1, letter);
  return fmt::format("{} {}", gnuplot_string(format), place);
}

Range extent_of(std::span<const double> values) {
  Range extent;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    if (!(value >= extent.low)) extent.low = value;
    if (!(value <= extent.high)) extent.high = value;
  }
  return extent;
}

bool is_log_spaced(const Numbers& levels) {
  if (levels.size() < 3 || levels.front() <= 0 || levels.back() < 4 * levels.front()) return false;
  const double middle = median(levels);
  const double linear_place = (middle - levels.front()) / (levels.back() - levels.front());
  const double log_place = std::log(middle / levels.front()) / std::log(levels.back() / levels.front());
  return std::abs(log_place - 0.5) < 0.5 * std::abs(linear_place - 0.5);
}

bool spans_decades(std::span<const double> values) {
  const Range extent = extent_of(values);
  return extent.low > 0 && extent.high >= 100 * extent.low;
}

bool wants_log(const PlotRequest& request, std::string_view axis, bool suits) {
  return request.log.empty() ? suits : contains(request.log, axis);
}

std::string log_tics(std::string_view axis, Range range, bool as_logarithms) {
  const int first = static_cast<int>(std::floor(std::log10(range.low)));
  const int last = static_cast<int>(std::ceil(std::log10(range.high)));
  const double decades = std::log10(range.high / range.low);
  const int stride = 1 + static_cast<int>(decades / 6.5);
  const bool is_plain = first >= -3 && last <= 4 && decades <= 4;
  Words tics;
  for (int power = first; power <= last; ++power) {
    for (int digit = 1; digit <= (stride == 1 ? 9 : 1); ++digit) {
      const double value = digit * std::pow(10, power);
      const bool is_named = digit == 1 ? power % stride == 0
                                       : decades < 0.6 || (decades < 1.2 ? digit == 2 || digit == 5
                                                                         : decades < 2 && digit == 3);
      const std::string power_text =
          fmt::format("{}10^{{{}}}", digit == 1 ? "" : fmt::format("{}×", digit), power);
      const std::string label = !is_named ? "" : is_plain ? fmt::format("{:g}", value) : power_text;
      tics.push_back(fmt::format("'{}' {:.6g}{}", label, as_logarithms ? std::log10(value) : value,
                                 is_named ? "" : " 1"));
    }
  }
  return fmt::format("set {}tics ({})", axis, joined(tics));
}

}  // namespace dynasweep::report
