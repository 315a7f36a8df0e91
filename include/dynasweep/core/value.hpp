#pragma once

#include <string>
#include <variant>
#include <vector>

namespace dynasweep {

using Numbers = std::vector<double>;
using Words = std::vector<std::string>;

/// The value of one setting.
using Value = std::variant<double, std::string, Numbers, Words>;

/// As it stands in a table cell: `1e-11`, `tuned`, `[32 16]`, `[firefly lm]`.
std::string format_value(const Value& value);

}  // namespace dynasweep
