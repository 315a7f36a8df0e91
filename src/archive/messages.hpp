#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "hdf5.hpp"

namespace dynasweep::archive {

/// The room for a message, with its closing zero. A longer one is cut.
inline constexpr std::size_t message_bytes = 200;

/// The messages of some rows of a table. They move to and from the file in stretches, since half of a map's
/// rows can have one and a call for each would take longer than the tasks did.
class Messages {
 public:
  /// Rows must be added in rising order. To read a row's message, add it with none.
  void add(std::uint64_t row, std::string_view message = "");
  bool empty() const { return stretches_.empty(); }
  /// Of a row that was added.
  std::string_view of(std::uint64_t row) const;

  void read(const hdf5::Dataset& dataset);
  /// It may blank rows between the added ones, so the caller must own those too.
  void write(const hdf5::Dataset& dataset) const;

 private:
  struct Stretch {
    std::uint64_t first = 0;
    std::uint64_t count = 0;
    /// In `text_`.
    std::size_t offset = 0;

    std::uint64_t end() const { return first + count; }
  };

  std::vector<Stretch> stretches_;
  std::vector<char> text_;
};

}  // namespace dynasweep::archive
