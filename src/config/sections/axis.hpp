#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "config/yaml/tree.hpp"

namespace dynasweep::config {

/// A finite number, or a constant expression such as 8/3. `owner` names the value in messages.
double read_number(const Node& node, std::string_view owner);
std::uint64_t read_whole_number(const Node& node, std::string_view owner, std::uint64_t lowest,
                                std::uint64_t highest);
std::uint64_t read_seed(const Node& node);
/// A name of the user's choosing, which tables and figures will show.
const std::string& read_label(const Node& node, std::string_view owner);
/// One of the choices.
const std::string& read_choice(const Node& node, std::string_view owner, const Words& choices);

/// Evenly spaced values, both ends included.
struct Range {
  double from = 0;
  double to = 0;
  /// 0 where the study gives neither a count nor a step, which leaves the range to `sample`.
  std::size_t count = 1;
  bool logarithmic = false;

  /// A value that a short decimal can name is exactly that decimal's double.
  double operator[](std::size_t index) const;
};

/// A mapping with `from` and `to`, or one number as a range of one value.
Range read_range(const Node& node, std::string_view owner, Words& notices);

/// Values as the study lists them. They are generated on demand, so that a vast study is refused at once.
struct NumberAxis {
  std::vector<Range> ranges;

  std::size_t size() const;
  Numbers values() const;
};

/// A number, a range with a count or step, or a list of those.
NumberAxis read_number_axis(const Node& node, std::string_view owner, Words& notices);

/// Keeps the first of equal rows, in order, and returns how many it dropped.
std::size_t drop_repeated_rows(Numbers& rows, std::size_t width);
void notice_repeats(const Node& node, std::size_t dropped, std::string_view owner, Words& notices);

}  // namespace dynasweep::config
