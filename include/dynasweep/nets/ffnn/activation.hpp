#pragma once

#include <cstddef>
#include <numbers>

#include "dynasweep/core/pack_math.hpp"
#include "dynasweep/optim/strip.hpp"

namespace dynasweep::nets {

enum class Activation { tanh, logistic, relu };

/// Within 1e-15 of tanh. A network needs no relative accuracy near 0, and giving that up leaves one division
/// and no table: exp(2x) = 2^n exp(r), with the (5, 5) Pade approximant (even + odd) / (even - odd) of
/// exp(r).
inline Pack fast_tanh(Pack x) {
  // Adding this rounds to an integer, which then stands in the lowest bits.
  constexpr double rounder = 0x1.8p52;
  x = math::max(broadcast(-20), math::min(broadcast(20), x));
  const Pack shifted = x * (2 / std::numbers::ln2) + rounder;
  const Pack half_r = x - (shifted - rounder) * (std::numbers::ln2 / 2);
  const Pack square = half_r * half_r;
  const Pack even = 1 + square * (4.0 / 9 + square * (1.0 / 63));
  const Pack odd = half_r * (1 + square * (1.0 / 9 + square * (1.0 / 945)));
  const auto above = Pack(Mask(even + odd) + (Mask(shifted) << 52));
  const Pack below = even - odd;
  return (above - below) / (above + below);
}

inline void activate(Activation activation, optim::Strip* rows, std::size_t count) {
  const auto apply = [&](auto function) {
    for (std::size_t row = 0; row < count; ++row) rows[row] = rows[row].map(function);
  };
  switch (activation) {
    case Activation::tanh:
      return apply([](Pack z) { return fast_tanh(z); });
    case Activation::logistic:
      return apply([](Pack z) { return 0.5 + 0.5 * fast_tanh(0.5 * z); });
    case Activation::relu:
      return apply([](Pack z) { return math::max(Pack{}, z); });
  }
}

/// The first derivative, from the unit's value.
inline optim::Strip slope(Activation activation, const optim::Strip& value) {
  if (activation == Activation::tanh) return value.map([](Pack a) { return 1 - a * a; });
  if (activation == Activation::logistic) return value.map([](Pack a) { return a - a * a; });
  return value.map([](Pack a) { return a > 0 ? broadcast(1) : Pack{}; });
}

/// Half the second derivative over the first, from the unit's value.
inline optim::Strip bend(Activation activation, const optim::Strip& value) {
  if (activation == Activation::tanh) return value * -1.0;
  if (activation == Activation::logistic) return optim::Strip::filled(0.5) - value;
  return {};
}

}  // namespace dynasweep::nets
