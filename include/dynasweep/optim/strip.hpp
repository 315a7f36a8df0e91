#pragma once

// The two matrix products on which training spends its time. They work in place on strips, so they copy
// nothing, and their order of summation is fixed, so their bits do not depend on the machine's caches.

#include <array>
#include <cstddef>

#include "dynasweep/core/pack.hpp"

namespace dynasweep::optim {

/// One value for each of a few dozen samples: as many packs as fill the registers in a matrix product.
struct Strip {
  static constexpr std::size_t pack_count = 3;
  static constexpr std::size_t width = pack_count * pack_width;

  std::array<Pack, pack_count> packs;

  static Strip filled(double value) { return {{broadcast(value), broadcast(value), broadcast(value)}}; }

  double* lanes() { return reinterpret_cast<double*>(packs.data()); }
  const double* lanes() const { return reinterpret_cast<const double*>(packs.data()); }

  template <class Function>
  Strip map(Function function) const {
    return {{function(packs[0]), function(packs[1]), function(packs[2])}};
  }
  double sum() const {
    const Pack folded = packs[0] + packs[1] + packs[2];
    double total = 0;
    for (std::size_t lane = 0; lane < pack_width; ++lane) total += folded[lane];
    return total;
  }
};

inline Strip operator+(const Strip& a, const Strip& b) {
  return {{a.packs[0] + b.packs[0], a.packs[1] + b.packs[1], a.packs[2] + b.packs[2]}};
}
inline Strip operator-(const Strip& a, const Strip& b) {
  return {{a.packs[0] - b.packs[0], a.packs[1] - b.packs[1], a.packs[2] - b.packs[2]}};
}
inline Strip operator*(const Strip& a, const Strip& b) {
  return {{a.packs[0] * b.packs[0], a.packs[1] * b.packs[1], a.packs[2] * b.packs[2]}};
}
inline Strip operator+(const Strip& a, double b) { return a + Strip::filled(b); }
inline Strip operator-(const Strip& a, double b) { return a - Strip::filled(b); }
inline Strip operator*(const Strip& a, double b) { return a * Strip::filled(b); }

constexpr std::size_t strips_for(std::size_t lanes) { return (lanes + Strip::width - 1) / Strip::width; }

/// Element (i, k) is at `data[i * row_stride + k * column_stride]`.
struct MatrixView {
  const double* data;
  std::size_t rows;
  std::size_t columns;
  std::size_t row_stride;
  std::size_t column_stride;
};

enum class Update { assign, add, subtract };

/// Updates out[i] with the sum over k of matrix(i, k) * in[k].
void multiply(const MatrixView& matrix, const Strip* in, Update update, Strip* out);

/// Rows that are several strips long: strip s of row i is at `data[i + s * stride]`.
struct StripRows {
  const Strip* data;
  std::size_t rows;
  std::size_t stride;
};

/// `add_dot_products` keeps this many right rows in the first cache level while the left ones stream by.
inline constexpr std::size_t resident_rows = pack_width == 8 ? 6 : 3;

/// Adds the dot product of left row i and right row j to `out[i * out_stride + j]`.
void add_dot_products(const StripRows& left, const StripRows& right, std::size_t strips, double* out,
                      std::size_t out_stride);

}  // namespace dynasweep::optim
