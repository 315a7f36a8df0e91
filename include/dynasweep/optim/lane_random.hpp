#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "dynasweep/core/pack.hpp"
#include "dynasweep/core/random.hpp"

namespace dynasweep::optim {

/// Uniform numbers a pack at a time, from one SFC64 generator (Doty-Humphrey) in each lane. A word gives four
/// numbers of 16 bits: the size of a random move needs no more, and a move needs one for each coordinate.
class LaneRandom {
 public:
  explicit LaneRandom(Random& seeds) {
    for (std::size_t lane = 0; lane < pack_width; ++lane) {
      state_.a[lane] = seeds();
      state_.b[lane] = seeds();
      state_.c[lane] = seeds();
    }
  }

  /// Calls `use(index, pack)` for each index below `count`, with numbers in (1, 2). That range is what the
  /// bits give for free, and the caller can fold its own range into arithmetic that it does anyway.
  template <class Use>
  void for_each(std::size_t count, Use&& use) {
    State state = state_;  // A copy can stay in registers.
    std::size_t index = 0;
    for (; index + 4 <= count; index += 4) {
      const Bits bits = state.next();
      use(index, number(bits >> 12));
      use(index + 1, number(bits << 4));
      use(index + 2, number(bits << 20));
      use(index + 3, number(bits << 36));
    }
    for (; index < count; ++index) use(index, number(state.next()));
    state_ = state;
  }

  /// Writes numbers in (0, 1).
  void fill(Pack* values, std::size_t count) {
    for_each(count, [values](std::size_t index, Pack number) { values[index] = number - 1; });
  }

  /// In (0, 1).
  Pack uniform() { return number(state_.next()) - 1; }

 private:
  using Bits = std::uint64_t __attribute__((vector_size(sizeof(Pack))));

  struct State {
    Bits a{}, b{}, c{}, counter{};

    Bits next() {
      const Bits result = a + b + counter;
      counter += 1;
      a = b ^ (b >> 11);
      b = c + (c << 3);
      c = ((c << 24) | (c >> 40)) + result;
      return result;
    }
  };

  /// Takes bits 36 to 51 as the top of a mantissa. The bit below them centres the numbers in their range.
  static Pack number(Bits bits) {
    constexpr std::uint64_t digits = std::uint64_t{0xffff} << 36;
    return Pack((bits & digits) | std::bit_cast<std::uint64_t>(1 + 0x1p-17));
  }

  State state_;
};

}  // namespace dynasweep::optim
