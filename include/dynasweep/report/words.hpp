#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>

#include "dynasweep/core/schema.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/core/words.hpp"

namespace dynasweep::report {

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The lists one after the other, without the names of the second that the first has.
inline Words united(Words first, const Words& second) {
  for (const std::string& name : second) add_once(first, name);
  return first;
}

inline std::string joined(const Words& words, std::string_view separator = ", ") {
  std::string text;
  for (const std::string& word : words) text.append(&word == words.data() ? "" : separator).append(word);
  return text;
}

/// "a", "a or b", "a, b or c".
inline std::string alternatives(Words words) {
  if (words.size() < 2) return joined(words);
  const std::string last = words.back();
  words.pop_back();
  return joined(words) + " or " + last;
}

inline Words or_else(const Words& given, const Words& fallback) { return given.empty() ? fallback : given; }

/// A cell in full: its label, its round-trip digits, or nothing if it is missing.
inline std::string cell_text(const ColumnSpec& spec, double value) {
  if (std::isnan(value)) return "";
  return spec.type == ColumnType::label ? spec.labels[static_cast<std::size_t>(value)] : format_number(value);
}

}  // namespace dynasweep::report
