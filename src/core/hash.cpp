#include "dynasweep/core/hash.hpp"

#include <bit>

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace dynasweep {

static_assert(std::endian::native == std::endian::little, "task ids hash little-endian bytes");

std::string Digest::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

Digest Digest::from_hex(const std::string& digits) {
  constexpr std::size_t half = 16;
  constexpr int base = 16;
  return {std::stoull(digits.substr(0, half), nullptr, base),
          std::stoull(digits.substr(half), nullptr, base)};
}

Digest digest_of(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

std::uint64_t checksum_of(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

Hasher& Hasher::text(std::string_view value) {
  integer(value.size());
  bytes_ += value;
  return *this;
}

Hasher& Hasher::integer(std::uint64_t value) {
  bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  return *this;
}

// Adding zero makes -0 and 0 one value.
Hasher& Hasher::real(double value) { return integer(std::bit_cast<std::uint64_t>(value + 0.0)); }

Hasher& Hasher::reals(std::span<const double> values) {
  integer(values.size());
  for (const double value : values) real(value);
  return *this;
}

Hasher& Hasher::digest(const Digest& value) { return integer(value.high).integer(value.low); }

Digest Hasher::finish() const { return digest_of(std::as_bytes(std::span(bytes_))); }

}  // namespace dynasweep
