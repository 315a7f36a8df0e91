#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep::equations {

// clang-format off
enum class Op : std::uint8_t {
  // Without operands. The scale is that of `LaneInput`.
  number, parameter, time, variable, tangent, scale,
  // With one.
  negate, reciprocal, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, exp, log, log2, log10,
  sqrt, cbrt, erf, abs, sign, heaviside, floor, power_of_two,
  // With two.
  add, subtract, multiply, divide, power, atan2, at_least, at_most, negate_if_odd, keep_if, min, max
};
// clang-format on

inline constexpr std::size_t op_count = static_cast<std::size_t>(Op::max) + 1;

constexpr std::size_t operand_count(Op op) { return op < Op::negate ? 0 : op < Op::add ? 1 : 2; }

/// For the functions that have no vector form.
template <class T, class Function>
T lane_by_lane(T a, T b, Function function) {
  if constexpr (std::is_floating_point_v<T>) {
    return function(a, b);
  } else {
    for (std::size_t lane = 0; lane < pack_width; ++lane) a[lane] = function(a[lane], b[lane]);
    return a;
  }
}

/// The steps of expanded functions. Those that read a count take it from a double's lowest bits.
inline Pack apply_step(Op op, Pack a, Pack b) {
  using Bits = std::uint64_t __attribute__((vector_size(sizeof(Pack))));
  if (op == Op::power_of_two) return Pack(Bits(a) << 52);
  if (op == Op::negate_if_odd) return Pack(Bits(a) ^ (Bits(b) << 63));
  return op == Op::at_least ? math::max(a, b) : math::min(a, b);
}

/// What an operation computes, for doubles, long doubles and packs. One of a single operand ignores `b`.
template <class T>
[[gnu::always_inline]] inline T apply(Op op, T a, T b) {
  const T zero{};
  const T one = zero + 1;
  // clang-format off
  switch (op) {
    case Op::negate: return -a;
    case Op::reciprocal: return one / a;
    case Op::sin: return math::sin(a);
    case Op::cos: return math::cos(a);
    case Op::tan: return math::tan(a);
    case Op::asin: return math::asin(a);
    case Op::acos: return math::acos(a);
    case Op::atan: return math::atan(a);
    case Op::sinh: return math::sinh(a);
    case Op::cosh: return math::cosh(a);
    case Op::tanh: return math::tanh(a);
    case Op::asinh: return lane_by_lane(a, b, [](auto x, auto) { return std::asinh(x); });
    case Op::acosh: return lane_by_lane(a, b, [](auto x, auto) { return std::acosh(x); });
    case Op::atanh: return lane_by_lane(a, b, [](auto x, auto) { return std::atanh(x); });
    case Op::exp: return math::exp(a);
    case Op::log: return math::log(a);
    case Op::log2: return lane_by_lane(a, b, [](auto x, auto) { return std::log2(x); });
    case Op::log10: return lane_by_lane(a, b, [](auto x, auto) { return std::log10(x); });
    case Op::sqrt: return math::sqrt(a);
    case Op::cbrt: return lane_by_lane(a, b, [](auto x, auto) { return std::cbrt(x); });
    case Op::erf: return lane_by_lane(a, b, [](auto x, auto) { return std::erf(x); });
    case Op::abs: return math::abs(a);
    // These pass a NaN on, so that an orbit which has left a function's domain cannot end as `ok`.
    case Op::sign: return a > zero ? one : a < zero ? -one : a;
    case Op::heaviside: return a >= zero ? one : a < zero ? zero : a;
    case Op::min: return a < b ? a : a >= b ? b : a + b;
    case Op::max: return a > b ? a : a <= b ? b : a + b;
    case Op::floor: return lane_by_lane(a, b, [](auto x, auto) { return std::floor(x); });
    // Unlike a product with 0 or 1, this drops an infinity or a NaN.
    case Op::keep_if: return b > zero ? a : zero;
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::power: return math::pow(a, b);
    case Op::atan2: return lane_by_lane(a, b, [](auto y, auto x) { return std::atan2(y, x); });
    default:
      if constexpr (std::is_same_v<T, Pack>) return apply_step(op, a, b);
      return a;
  }
  // clang-format on
}

}  // namespace dynasweep::equations
