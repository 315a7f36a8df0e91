#include "dynasweep/core/value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "dynasweep/core/text.hpp"

namespace dynasweep {

std::string format_value(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return format_number(*number);
  if (const auto* word = std::get_if<std::string>(&value)) return *word;
  if (const auto* words = std::get_if<Words>(&value)) return fmt::format("[{}]", fmt::join(*words, " "));
  return fmt::format("[{}]", fmt::join(std::get<Numbers>(value), " "));
}

}  // namespace dynasweep
