#include "messages.hpp"

#include <algorithm>

namespace dynasweep::archive {
namespace {

/// Moving this many rows without a message costs about as much as another call.
constexpr std::uint64_t longest_gap = 32;

std::string_view cut_to_fit(std::string_view message) {
  std::size_t length = std::min(message.size(), message_bytes - 1);
  // A cut must not fall within a UTF-8 character.
  while (length > 0 && length < message.size() && (message[length] & 0xC0) == 0x80) --length;
  return message.substr(0, length);
}

}  // namespace

void Messages::add(std::uint64_t row, std::string_view message) {
  if (stretches_.empty() || row > stretches_.back().end() + longest_gap)
    stretches_.push_back({.first = row, .offset = text_.size()});
  Stretch& stretch = stretches_.back();
  stretch.count = row + 1 - stretch.first;
  text_.resize(stretch.offset + stretch.count * message_bytes);
  std::ranges::copy(cut_to_fit(message), text_.end() - message_bytes);
}

std::string_view Messages::of(std::uint64_t row) const {
  const auto stretch = std::partition_point(stretches_.begin(), stretches_.end(),
                                            [&](const Stretch& one) { return one.end() <= row; });
  const std::string_view room(&text_[stretch->offset + (row - stretch->first) * message_bytes],
                              message_bytes);
  return room.substr(0, room.find('\0'));
}

void Messages::read(const hdf5::Dataset& dataset) {
  for (const Stretch& stretch : stretches_)
    dataset.read(stretch.first, stretch.count, &text_[stretch.offset]);
}

void Messages::write(const hdf5::Dataset& dataset) const {
  for (const Stretch& stretch : stretches_)
    dataset.write(stretch.first, stretch.count, &text_[stretch.offset]);
}

}  // namespace dynasweep::archive
