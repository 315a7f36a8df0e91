#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep {

/// With one direction there are no zeros worth tracking, and large states are smaller without the bits.
struct AlwaysVarying {
  constexpr AlwaysVarying(unsigned /*bits*/) {}
  constexpr operator unsigned() const { return ~0U; }
};

/// A pack with its derivatives along `N` directions (forward-mode differentiation).
template <std::size_t N>
struct Dual {
  Pack value;
  std::array<Pack, N> slopes;
  /// Bit i is clear where slope i is zero by construction. Once the equations are inlined the compiler knows
  /// these bits and drops the zero terms, which floating-point rules would not let it do for the values.
  [[no_unique_address]] std::conditional_t<N == 1, AlwaysVarying, unsigned> varying = ~0U;

  bool varies(std::size_t direction) const { return (varying >> direction & 1U) != 0; }

  /// The chain rule: a function of this number, from the function's value and derivative here.
  template <class Factor>
  Dual chain(Pack result, Factor derivative) const {
    Dual out{result, {}, varying};
    for (std::size_t i = 0; i < N; ++i) {
      if (varies(i)) out.slopes[i] = slopes[i] * derivative;
    }
    return out;
  }
};

/// What does not vary with the state: a literal, a parameter or the time.
template <class T>
concept Passive = std::is_arithmetic_v<T> || std::is_same_v<T, Pack>;

template <std::size_t N>
Dual<N> operator-(const Dual<N>& a) {
  return a.chain(-a.value, -1.0);
}

template <std::size_t N>
Dual<N> operator+(const Dual<N>& a, const Dual<N>& b) {
  Dual<N> sum{a.value + b.value, a.slopes, a.varying | b.varying};
  for (std::size_t i = 0; i < N; ++i) {
    if (b.varies(i)) sum.slopes[i] = a.varies(i) ? a.slopes[i] + b.slopes[i] : b.slopes[i];
  }
  return sum;
}

template <std::size_t N>
Dual<N> operator-(const Dual<N>& a, const Dual<N>& b) {
  return a + -b;
}

template <std::size_t N>
Dual<N> operator*(const Dual<N>& a, const Dual<N>& b) {
  Dual<N> product = a.chain(Pack{}, b.value) + b.chain(Pack{}, a.value);
  product.value = a.value * b.value;
  return product;
}

template <std::size_t N>
Dual<N> operator/(const Dual<N>& a, const Dual<N>& b) {
  const Pack reciprocal = 1.0 / b.value;
  const Pack quotient = a.value * reciprocal;
  return (a + b.chain(Pack{}, -quotient)).chain(quotient, reciprocal);
}

template <std::size_t N>
Dual<N> operator+(const Dual<N>& a, Passive auto b) {
  return {a.value + b, a.slopes, a.varying};
}

template <std::size_t N>
Dual<N> operator+(Passive auto a, const Dual<N>& b) {
  return b + a;
}

template <std::size_t N>
Dual<N> operator-(const Dual<N>& a, Passive auto b) {
  return a + -b;
}

template <std::size_t N>
Dual<N> operator-(Passive auto a, const Dual<N>& b) {
  return -b + a;
}

template <std::size_t N>
Dual<N> operator*(const Dual<N>& a, Passive auto b) {
  return a.chain(a.value * b, b);
}

template <std::size_t N>
Dual<N> operator*(Passive auto a, const Dual<N>& b) {
  return b * a;
}

template <std::size_t N>
Dual<N> operator/(const Dual<N>& a, Passive auto b) {
  return a * (1.0 / b);
}

template <std::size_t N>
Dual<N> operator/(Passive auto a, const Dual<N>& b) {
  const Pack reciprocal = 1.0 / b.value;
  return b.chain(a * reciprocal, -a * reciprocal * reciprocal);
}

namespace math {

template <class T>
T square(const T& x) {
  return x * x;
}

template <std::size_t N>
Dual<N> square(const Dual<N>& x) {
  return x.chain(x.value * x.value, x.value + x.value);
}

template <std::size_t N>
Dual<N> abs(const Dual<N>& x) {
  return x.chain(abs(x.value), x.value < 0 ? broadcast(-1) : broadcast(1));
}

template <std::size_t N>
Dual<N> sqrt(const Dual<N>& x) {
  const Pack root = sqrt(x.value);
  return x.chain(root, 0.5 / root);
}

template <std::size_t N>
Dual<N> exp(const Dual<N>& x) {
  const Pack power = exp(x.value);
  return x.chain(power, power);
}

template <std::size_t N>
Dual<N> log(const Dual<N>& x) {
  return x.chain(log(x.value), 1.0 / x.value);
}

template <std::size_t N>
Dual<N> sin(const Dual<N>& x) {
  return x.chain(sin(x.value), cos(x.value));
}

template <std::size_t N>
Dual<N> cos(const Dual<N>& x) {
  return x.chain(cos(x.value), -sin(x.value));
}

template <std::size_t N>
Dual<N> tanh(const Dual<N>& x) {
  const Pack result = tanh(x.value);
  return x.chain(result, 1.0 - result * result);
}

}  // namespace math
}  // namespace dynasweep
