#pragma once

#include <cstddef>
#include <memory_resource>
#include <string_view>
#include <unordered_map>

#include "dynasweep/core/value.hpp"

namespace dynasweep {

/// Numbers the labels of a column as they come, in constant time: messages are about as many as the rows.
class Labels {
 public:
  explicit Labels(Words& labels) : labels_(labels) {
    for (std::size_t code = 0; code < labels.size(); ++code) remember(labels[code], code);
  }

  /// The label's place, as a cell. A new one is appended.
  double code_of(std::string_view label) {
    if (const auto found = codes_.find(label); found != codes_.end())
      return static_cast<double>(found->second);
    remember(label, labels_.size());
    labels_.emplace_back(label);
    return static_cast<double>(labels_.size() - 1);
  }

 private:
  void remember(std::string_view label, std::size_t code) {
    auto* copy = static_cast<char*>(memory_.allocate(label.size(), 1));
    codes_.emplace(std::string_view(copy, label.copy(copy, label.size())), code);
  }

  Words& labels_;
  /// Freeing a million entries one by one would take longer than finding them.
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::string_view, std::size_t> codes_{&memory_};
};

}  // namespace dynasweep
