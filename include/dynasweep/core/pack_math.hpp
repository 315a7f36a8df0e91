#pragma once

// The elementary functions, for plain numbers and packs alike. No lane's result depends on its neighbours.

#include <cmath>
#include <cstdint>

#include "dynasweep/core/pack.hpp"

namespace dynasweep::math {

using std::acos, std::asin, std::atan, std::cos, std::sin, std::tan;
using std::cosh, std::exp, std::log, std::pow, std::sinh, std::sqrt, std::tanh;

[[gnu::const]] Pack sin(Pack x) noexcept;
[[gnu::const]] Pack cos(Pack x) noexcept;
[[gnu::const]] Pack tan(Pack x) noexcept;
[[gnu::const]] Pack asin(Pack x) noexcept;
[[gnu::const]] Pack acos(Pack x) noexcept;
[[gnu::const]] Pack atan(Pack x) noexcept;
[[gnu::const]] Pack sinh(Pack x) noexcept;
[[gnu::const]] Pack cosh(Pack x) noexcept;
[[gnu::const]] Pack tanh(Pack x) noexcept;
[[gnu::const]] Pack exp(Pack x) noexcept;
[[gnu::const]] Pack log(Pack x) noexcept;
[[gnu::const]] Pack pow(Pack base, Pack exponent) noexcept;

inline Pack sqrt(Pack x) {
  // The compiler turns this loop into one instruction.
  for (std::size_t lane = 0; lane < pack_width; ++lane) x[lane] = std::sqrt(x[lane]);
  return x;
}

using std::abs;
inline Pack abs(Pack x) { return Pack(Mask(x) & INT64_MAX); }

/// a b + c with one rounding where the processor can, whether or not the optimiser would have fused them.
inline Pack multiply_add(Pack a, Pack b, Pack c) {
#if defined(__AVX512F__)
  return _mm512_fmadd_pd(a, b, c);
#elif defined(__FMA__)
  return _mm256_fmadd_pd(a, b, c);
#else
  return a * b + c;
#endif
}

/// Where either is NaN, these give `b`.
inline Pack max(Pack a, Pack b) { return a > b ? a : b; }
inline Pack min(Pack a, Pack b) { return a < b ? a : b; }

}  // namespace dynasweep::math
