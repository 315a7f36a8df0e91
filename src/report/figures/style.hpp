#pragma once

#include <span>
#include <string>
#include <string_view>

#include "dynasweep/report/figure.hpp"

namespace dynasweep::report {

/// Viridis, from low to high.
std::span<const std::string_view> value_colours();

/// Text with its quotes and markup, set as in a paper: x_0 with a subscript, and sigma in Greek.
/// Text with any unusual character stays as it is.
std::string typeset(std::string_view text, const Symbols& symbols);
/// Whether an axis's distinct, rising values are spread more evenly on a log scale.
bool is_log_spaced(const Numbers& levels);
/// The command that marks a log scale. With `as_logarithms` the axis itself is linear, and holds log10.
std::string log_tics(std::string_view axis, Range range, bool as_logarithms);

}  // namespace dynasweep::report
