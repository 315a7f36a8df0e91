#pragma once

// The elementary functions, for plain numbers and packs alike. No lane's result depends on its neighbours,
// which is why packs go to glibc's vector library: those that pick one algorithm for a whole register would
// make a task's bits depend on its batch.

#include <cmath>
#include <concepts>
#include <cstdint>

#include "dynasweep/core/pack.hpp"

#if defined(__GLIBC__) && defined(__x86_64__)
#define DYNASWEEP_GLIBC_MINOR __GLIBC_MINOR__
#else
#define DYNASWEEP_GLIBC_MINOR 0
#endif

// The names follow the x86-64 vector function ABI.
#if defined(__AVX512F__)
#define DYNASWEEP_VECTOR_ABI "_ZGVeN8"
#elif defined(__AVX2__)
#define DYNASWEEP_VECTOR_ABI "_ZGVdN4"
#elif defined(__AVX__)
#define DYNASWEEP_VECTOR_ABI "_ZGVcN4"
#else
#define DYNASWEEP_VECTOR_ABI "_ZGVbN2"
#endif

#define DYNASWEEP_FROM_LIBMVEC(name) \
  using std::name;                   \
  [[gnu::const]] Pack name(Pack x) noexcept __asm__(DYNASWEEP_VECTOR_ABI "v_" #name);
#define DYNASWEEP_LANE_BY_LANE(name)                                                    \
  using std::name;                                                                      \
  inline Pack name(Pack x) {                                                            \
    for (std::size_t lane = 0; lane < pack_width; ++lane) x[lane] = std::name(x[lane]); \
    return x;                                                                           \
  }

#if DYNASWEEP_GLIBC_MINOR >= 22
#define DYNASWEEP_SINCE_GLIBC_2_22 DYNASWEEP_FROM_LIBMVEC
#else
#define DYNASWEEP_SINCE_GLIBC_2_22 DYNASWEEP_LANE_BY_LANE
#endif
#if DYNASWEEP_GLIBC_MINOR >= 35
#define DYNASWEEP_SINCE_GLIBC_2_35 DYNASWEEP_FROM_LIBMVEC
#else
#define DYNASWEEP_SINCE_GLIBC_2_35 DYNASWEEP_LANE_BY_LANE
#endif

namespace dynasweep::math {

DYNASWEEP_SINCE_GLIBC_2_22(sin)
DYNASWEEP_SINCE_GLIBC_2_22(cos)
DYNASWEEP_SINCE_GLIBC_2_22(exp)
DYNASWEEP_SINCE_GLIBC_2_22(log)
DYNASWEEP_SINCE_GLIBC_2_35(tan)
DYNASWEEP_SINCE_GLIBC_2_35(asin)
DYNASWEEP_SINCE_GLIBC_2_35(acos)
DYNASWEEP_SINCE_GLIBC_2_35(atan)
DYNASWEEP_SINCE_GLIBC_2_35(sinh)
DYNASWEEP_SINCE_GLIBC_2_35(cosh)
DYNASWEEP_SINCE_GLIBC_2_35(tanh)
// The compiler turns this loop into one instruction.
DYNASWEEP_LANE_BY_LANE(sqrt)

using std::pow;
#if DYNASWEEP_GLIBC_MINOR >= 22
[[gnu::const]] Pack pow(Pack base, Pack exponent) noexcept __asm__(DYNASWEEP_VECTOR_ABI "vv_pow");
#else
inline Pack pow(Pack base, Pack exponent) {
  for (std::size_t lane = 0; lane < pack_width; ++lane) base[lane] = std::pow(base[lane], exponent[lane]);
  return base;
}
#endif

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
