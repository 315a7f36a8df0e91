#include "messages.hpp"

#include <algorithm>

#include "dynasweep/core/hash.hpp"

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

std::uint64_t checksum_of_message(std::string_view message) {
  return checksum_of(std::as_bytes(std::span(message)));
}

}  // namespace

void Messages::add(std::uint64_t row, std::string_view message) {
  if (stretches_.empty() || row > stretches_.back().end() + longest_gap)
    stretches_.push_back({.first = row, .offset = checksums_.size()});
  Stretch& stretch = stretches_.back();
  stretch.count = row + 1 - stretch.first;
  checksums_.resize(stretch.offset + stretch.count);
  text_.resize(checksums_.size() * message_bytes);
  const std::string_view stored = cut_to_fit(message.substr(0, message.find('\0')));
  std::ranges::copy(stored, text_.end() - message_bytes);
  checksums_.back() = checksum_of_message(stored);
}

std::string_view Messages::of(std::uint64_t row) const {
  const auto stretch = std::partition_point(stretches_.begin(), stretches_.end(),
                                            [&](const Stretch& one) { return one.end() <= row; });
  const std::size_t index = stretch->offset + (row - stretch->first);
  const std::string_view room(&text_[index * message_bytes], message_bytes);
  const std::string_view message = room.substr(0, room.find('\0'));
  return checksums_.empty() || checksums_[index] == checksum_of_message(message) ? message : damaged_message;
}

void Messages::read(const MessageDatasets& datasets) {
  if (!datasets.checksums) checksums_.clear();
  for (const Stretch& stretch : stretches_) {
    datasets.texts.read(stretch.first, stretch.count, &text_[stretch.offset * message_bytes]);
    if (datasets.checksums)
      datasets.checksums->read(stretch.first, stretch.count, &checksums_[stretch.offset]);
  }
}

void Messages::write(const MessageDatasets& datasets) const {
  for (const Stretch& stretch : stretches_) {
    datasets.texts.write(stretch.first, stretch.count, &text_[stretch.offset * message_bytes]);
    if (datasets.checksums)
      datasets.checksums->write(stretch.first, stretch.count, &checksums_[stretch.offset]);
  }
}

}  // namespace dynasweep::archive
