#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "dynasweep/core/value.hpp"

namespace dynasweep::config {

/// The formats, in the notation of `strptime`, that read the whole text as a date or a time of day. Digits
/// alone, as in 20010305, can be a date too.
Words date_formats_of(std::string_view text);

/// Whether the text is a date or a time of day, and no plain number.
bool is_date(std::string_view text);

/// In seconds since 1970, or for a time of day since midnight. Where the format lacks a day or a month, it is
/// the first.
std::optional<double> parse_date(std::string_view text, const std::string& format);

/// Turns moments in seconds, of which some may be NaN, into times since the first. The unit is the longest of
/// the calendar or the clock that a step holds, so that months of unequal length are even steps. Returns its
/// name.
std::string count_from_first(std::span<double> moments);

}  // namespace dynasweep::config
