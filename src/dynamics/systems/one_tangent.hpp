#pragma once

// The compiler's code for rational equations with one tangent. On the dynamo, whose maps are most users'
// first study, it takes a quarter less time than the generated code.

#include <array>
#include <concepts>

#include "dynasweep/equations/lane_input.hpp"

namespace dynasweep::systems {

/// A value with its derivative along the tangent.
struct Dual {
  Pack value, slope;
};

/// What does not vary with the state.
template <class T>
concept Constant = std::same_as<T, int> || std::same_as<T, Pack>;

inline Dual operator+(const Dual& a, const Dual& b) { return {a.value + b.value, a.slope + b.slope}; }
inline Dual operator-(const Dual& a, const Dual& b) { return {a.value - b.value, a.slope - b.slope}; }
inline Dual operator*(const Dual& a, const Dual& b) {
  return {a.value * b.value, a.slope * b.value + a.value * b.slope};
}
inline Dual operator/(const Dual& a, const Dual& b) {
  const Pack reciprocal = 1 / b.value, quotient = a.value * reciprocal;
  return {quotient, (a.slope - quotient * b.slope) * reciprocal};
}
inline Dual square(const Dual& a) { return {a.value * a.value, (a.value + a.value) * a.slope}; }

/// On duals this takes a product less than a square and a multiple do.
template <class K, class T>
T scaled_square(const K& factor, const T& a) {
  if constexpr (std::same_as<T, Dual>) {
    const Pack scaled = factor * a.value;
    return {scaled * a.value, (scaled + scaled) * a.slope};
  } else {
    return factor * (a * a);
  }
}

Dual operator+(Constant auto a, const Dual& b) { return {a + b.value, b.slope}; }
Dual operator+(const Dual& a, Constant auto b) { return b + a; }
Dual operator-(Constant auto a, const Dual& b) { return {a - b.value, -b.slope}; }
Dual operator*(Constant auto a, const Dual& b) { return {a * b.value, a * b.slope}; }

/// As `Field::evaluate`, for equations that do not use the time and have a `hoist`.
template <class Equations>
[[gnu::flatten]] void evaluate_with_one_tangent(const LaneInput& input, Pack* __restrict slopes) {
  constexpr std::size_t n = Equations::dimension;
  using Constants = decltype(Equations::hoist(std::array<Pack, Equations::parameter_count>{}));
  for (std::size_t pack = 0; pack < input.packs; ++pack) {
    const Pack* values = input.values + pack * 2 * n;
    std::array<Dual, n> state;
    for (std::size_t i = 0; i < n; ++i) state[i] = {values[i], values[n + i]};
    // An array this large would be copied through memory, so the packs are viewed in place.
    const auto& constants =
        *reinterpret_cast<const Constants*>(input.constants + pack * input.constants_stride);
    const std::array<Dual, n> result = Equations::rhs(state, constants, Pack{});
    const Pack scale = input.scale != nullptr ? input.scale[pack] : broadcast(1);
    for (std::size_t i = 0; i < n; ++i) {
      slopes[pack * 2 * n + i] = scale * result[i].value;
      slopes[pack * 2 * n + n + i] = scale * result[i].slope;
    }
  }
}

}  // namespace dynasweep::systems
