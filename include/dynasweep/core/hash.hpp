#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace dynasweep {

/// 128 bits of XXH3.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  std::string hex() const;
  /// Reads the 32 digits that `hex` gives.
  static Digest from_hex(const std::string& digits);
  auto operator<=>(const Digest&) const = default;
};

/// The digest of a task's resolved content.
using TaskId = Digest;

Digest digest_of(std::span<const std::byte> bytes);
std::uint64_t checksum_of(std::span<const std::byte> bytes, std::uint64_t seed = 0);

/// Digests a sequence of values. Lengths are part of it, so ("ab", "c") differs from ("a", "bc").
/// Task ids in users' archives depend on this encoding.
class Hasher {
 public:
  Hasher& text(std::string_view value);
  Hasher& integer(std::uint64_t value);
  Hasher& real(double value);
  Hasher& reals(std::span<const double> values);
  Hasher& digest(const Digest& value);

  Digest finish() const;
  /// Starts again, keeping the buffer.
  void clear() { bytes_.clear(); }

 private:
  std::string bytes_;
};

}  // namespace dynasweep
