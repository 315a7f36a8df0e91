#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__SSE2__)
#include <immintrin.h>
#endif

namespace dynasweep {

#if defined(__AVX512F__)
inline constexpr std::size_t pack_width = 8;
#elif defined(__AVX__)
inline constexpr std::size_t pack_width = 4;
#else
inline constexpr std::size_t pack_width = 2;
#endif

#ifdef DYNASWEEP_LIBRARY_PACK_WIDTH
static_assert(pack_width == DYNASWEEP_LIBRARY_PACK_WIDTH,
              "dynasweep was built for another SIMD width; compile on the same kind of machine");
#endif

/// One SIMD register of doubles. Arithmetic, comparison, `mask ? a : b` and `[lane]` are the compiler's
/// vector extensions, and work lane by lane.
using Pack = double __attribute__((vector_size(pack_width * sizeof(double))));
/// All ones in the lanes where a comparison holds.
using Mask = decltype(Pack{} < Pack{});

inline Pack broadcast(double value) { return value - Pack{}; }

/// Bit i is set where lane i of the mask is.
inline unsigned lane_bits(Mask mask) {
#if defined(__AVX512F__)
  return _mm512_test_epi64_mask(__m512i(mask), __m512i(mask));
#elif defined(__AVX__)
  return static_cast<unsigned>(_mm256_movemask_pd(__m256d(mask)));
#else
  return (mask[0] != 0 ? 1U : 0U) | (mask[1] != 0 ? 2U : 0U);
#endif
}

constexpr std::size_t packs_for(std::size_t lanes) { return (lanes + pack_width - 1) / pack_width; }

}  // namespace dynasweep
