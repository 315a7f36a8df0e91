#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "hdf5.hpp"

namespace dynasweep::archive {

/// The room for a message, with its closing zero. A longer one is cut.
inline constexpr std::size_t message_bytes = 200;

/// It stands in for a message that fails its checksum.
inline constexpr std::string_view damaged_message = "(damaged; `dynasweep run --verify` recomputes it)";

struct MessageDatasets {
  hdf5::Dataset texts;
  /// Version 0.1 wrote none.
  std::optional<hdf5::Dataset> checksums;
};

/// The messages of some rows of a table. They move to and from the file in stretches, since half of a map's
/// rows can have one and a call for each would take longer than the tasks did.
class Messages {
 public:
  /// Rows must be added in rising order. To read a row's message, add it with none.
  void add(std::uint64_t row, std::string_view message = "");
  bool empty() const { return stretches_.empty(); }
  /// Of a row that was added.
  std::string_view of(std::uint64_t row) const;

  void read(const MessageDatasets& datasets);
  /// It may blank rows between the added ones, so the caller must own those too.
  void write(const MessageDatasets& datasets) const;

 private:
  struct Stretch {
    std::uint64_t first = 0;
    std::uint64_t count = 0;
    /// The rows of the stretches before it.
    std::size_t offset = 0;

    std::uint64_t end() const { return first + count; }
  };

  std::vector<Stretch> stretches_;
  std::vector<char> text_;
  /// Empty if the archive has none.
  std::vector<std::uint64_t> checksums_;
};

}  // namespace dynasweep::archive
