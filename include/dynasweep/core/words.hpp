#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "dynasweep/core/value.hpp"

namespace dynasweep {

/// The word's place, or the list's size if it is not there.
inline std::size_t index_of(const Words& words, std::string_view word) {
  return static_cast<std::size_t>(std::find(words.begin(), words.end(), word) - words.begin());
}

inline bool contains(const Words& words, std::string_view word) {
  return index_of(words, word) < words.size();
}

/// Appends the word unless it is there, and gives its place.
inline std::size_t add_once(Words& words, const std::string& word) {
  const std::size_t index = index_of(words, word);
  if (index == words.size()) words.push_back(word);
  return index;
}

}  // namespace dynasweep
