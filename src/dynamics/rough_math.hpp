#pragma once

// For step sizes and averages, which need few digits. Arguments and results must be well within the range of
// doubles.

#include <cstdint>
#include <numbers>

#include "dynasweep/core/pack.hpp"

namespace dynasweep::dynamics {

using Bits = std::uint64_t __attribute__((vector_size(sizeof(Pack))));

/// To 0.043. A double's bits, read as a whole number, rise almost as its logarithm does.
inline Pack rough_log2(Pack x) {
  constexpr std::uint64_t two_to_the_12 = std::uint64_t{1023 + 12} << 52;
  return Pack((Bits(x) >> 12) | two_to_the_12) - (0x1p12 + 1023 - 0.043);
}

/// To 2e-11, and better near 1. Unlike a call of the library's, it leaves the caller its registers.
inline Pack quick_log(Pack x) {
  constexpr std::uint64_t root_of_half = 0x3fe6a09e667f3bcd, one = std::uint64_t{1023} << 52;
  constexpr std::uint64_t two_to_the_52 = std::uint64_t{1023 + 52} << 52;
  // x = m 2^exponent, with m between the roots of 1/2 and 2.
  const Bits biased = (Bits(x) + (one - root_of_half)) >> 52;
  const Pack exponent = Pack(biased | two_to_the_52) - (0x1p52 + 1023);
  const Pack m = Pack(Bits(x) - (biased << 52) + one);
  const Pack z = (m - 1) / (m + 1), w = z * z;
  const Pack series = 2 + w * (2.0 / 3 + w * (2.0 / 5 + w * (2.0 / 7 + w * (2.0 / 9 + w * (2.0 / 11)))));
  return std::numbers::ln2 * exponent + z * series;
}

/// Of a positive number, to 6%.
inline Pack rough_reciprocal(Pack x) { return Pack(0x7fde623822fc16e6 - Bits(x)); }

/// To 0.4%.
inline Pack rough_exp2(Pack x) {
  // Adding this rounds to a whole number, which then stands in the lowest bits.
  constexpr double rounder = 0x1.8p52;
  const Pack rounded = x + rounder;
  const Pack rest = x - (rounded - rounder);
  return Pack(Bits(1 + rest * (0.7036 + 0.2426 * rest)) + (Bits(rounded) << 52));
}

}  // namespace dynasweep::dynamics
