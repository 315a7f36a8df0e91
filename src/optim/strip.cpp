#include "dynasweep/optim/strip.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace dynasweep::optim {
namespace {

// A tile's sums must fit in the registers: 32 with AVX-512, and otherwise 16.
constexpr std::size_t product_rows = pack_width == 8 ? 8 : 4;
constexpr std::size_t streamed_rows = 4;

/// Calls function(0) to function(Count - 1) without a loop, so that the arrays it indexes become registers.
template <std::size_t Count, class Function>
[[gnu::always_inline]] inline void unrolled(Function&& function) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) __attribute__((always_inline)) {
    (function(Index), ...);
  }
  (std::make_index_sequence<Count>{});
}

/// Tuned for some CPUs, GCC loads an operand again for each use, and the loads then set the pace.
[[gnu::always_inline]] inline Pack in_register(Pack value) {
#if defined(__SSE2__)
  __asm__("" : "+v"(value));
#endif
  return value;
}

template <std::size_t Rows>
void multiply_tile(const MatrixView& matrix, std::size_t first, const Strip* in, Update update, Strip* out) {
  constexpr std::size_t packs = Strip::pack_count;
  Pack sums[Rows * packs];
  unrolled<Rows * packs>([&](std::size_t at) { sums[at] = Pack{}; });
  const double* column = matrix.data + first * matrix.row_stride;
  for (std::size_t k = 0; k < matrix.columns; ++k, column += matrix.column_stride) {
    Pack held[packs];
    unrolled<packs>([&](std::size_t pack) { held[pack] = in_register(in[k].packs[pack]); });
    unrolled<Rows * packs>(
        [&](std::size_t at) { sums[at] += column[at / packs * matrix.row_stride] * held[at % packs]; });
  }
  const auto target = [&](std::size_t at) -> Pack& { return out[first + at / packs].packs[at % packs]; };
  if (update == Update::assign) {
    unrolled<Rows * packs>([&](std::size_t at) { target(at) = sums[at]; });
  } else {
    const double sign = update == Update::add ? 1 : -1;
    unrolled<Rows * packs>([&](std::size_t at) { target(at) += sign * sums[at]; });
  }
}

/// Lanes whose index has the bit `Step` clear come from a, the others from b; `Flip` takes each one's
/// partner.
template <std::size_t Step, std::size_t Flip, std::size_t... Lane>
Pack interleave(Pack a, Pack b, std::index_sequence<Lane...> /*lanes*/) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, ((Lane & ~Step) + Flip + ((Lane & Step) != 0 ? pack_width : 0))...);
#else
  return __builtin_shuffle(a, b, Mask{((Lane & ~Step) + Flip + ((Lane & Step) != 0 ? pack_width : 0))...});
#endif
}

/// With Count = pack_width, lane i of the result is the sum of the lanes of packs[i].
template <std::size_t Count>
[[gnu::always_inline]] inline Pack sum_each(const Pack* packs) {
  if constexpr (Count == 1) {
    return packs[0];
  } else {
    constexpr std::size_t half = Count / 2;
    constexpr std::make_index_sequence<pack_width> lanes;
    const Pack a = sum_each<half>(packs);
    const Pack b = sum_each<half>(packs + half);
    return interleave<half, 0>(a, b, lanes) + interleave<half, half>(a, b, lanes);
  }
}

template <std::size_t Left, std::size_t Right>
void dot_tile(StripRows left, StripRows right, std::size_t strips, double* out, std::size_t out_stride) {
  constexpr std::size_t groups = packs_for(Left * Right);
  Pack sums[groups * pack_width];
  unrolled<groups * pack_width>([&](std::size_t at) { sums[at] = Pack{}; });
  unrolled<Left>([&](std::size_t i) { __builtin_prefetch(out + i * out_stride + Right - 1); });
  for (std::size_t strip = 0; strip < strips; ++strip, left.data += left.stride, right.data += right.stride) {
#pragma GCC unroll 1
    for (std::size_t pack = 0; pack < Strip::pack_count; ++pack) {
      Pack held[Right];
      unrolled<Right>([&](std::size_t j) { held[j] = in_register(right.data[j].packs[pack]); });
      unrolled<Left>([&](std::size_t i) {
        const Pack factor = in_register(left.data[i].packs[pack]);
        unrolled<Right>([&](std::size_t j) { sums[i * Right + j] += factor * held[j]; });
      });
    }
  }
  Pack folded[groups];
  unrolled<groups>(
      [&](std::size_t group) { folded[group] = sum_each<pack_width>(sums + group * pack_width); });
  double totals[groups * pack_width];
  std::memcpy(totals, folded, sizeof totals);
  unrolled<Left>([&](std::size_t i) {
    for (std::size_t j = 0; j < Right; ++j) out[i * out_stride + j] += totals[i * Right + j];
  });
}

template <std::size_t... Index>
constexpr auto multiply_tiles(std::index_sequence<Index...> /*sizes*/) {
  return std::array{multiply_tile<Index + 1>...};
}

template <std::size_t... Index>
constexpr auto dot_tiles(std::index_sequence<Index...> /*sizes*/) {
  return std::array{dot_tile<Index / resident_rows + 1, Index % resident_rows + 1>...};
}

}  // namespace

void multiply(const MatrixView& matrix, const Strip* in, Update update, Strip* out) {
  static constexpr auto tiles = multiply_tiles(std::make_index_sequence<product_rows>{});
  for (std::size_t first = 0; first < matrix.rows; first += product_rows) {
    tiles[std::min(product_rows, matrix.rows - first) - 1](matrix, first, in, update, out);
  }
}

void add_dot_products(const StripRows& left, const StripRows& right, std::size_t strips, double* out,
                      std::size_t out_stride) {
  static constexpr auto tiles = dot_tiles(std::make_index_sequence<streamed_rows * resident_rows>{});
  for (std::size_t j = 0; j < right.rows; j += resident_rows) {
    const std::size_t width = std::min(resident_rows, right.rows - j);
    for (std::size_t i = 0; i < left.rows; i += streamed_rows) {
      const std::size_t height = std::min(streamed_rows, left.rows - i);
      tiles[(height - 1) * resident_rows + width - 1]({left.data + i, height, left.stride},
                                                      {right.data + j, width, right.stride}, strips,
                                                      out + i * out_stride + j, out_stride);
    }
  }
}

}  // namespace dynasweep::optim
