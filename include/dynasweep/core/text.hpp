#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace dynasweep {

/// The finite decimal number that is the whole of `text`, whatever the locale. "0010" is ten.
std::optional<double> parse_number(std::string_view text);

/// The shortest text that reads back as the same number.
std::string format_number(double value);

/// "1 task", "2 tasks"
std::string counted(std::size_t count, std::string_view noun);

/// What to append to "unknown name ...": "; did you mean 'Pm'?", or the choices when none is close.
std::string suggestion(std::string_view unknown, std::span<const std::string> known);

}  // namespace dynasweep
