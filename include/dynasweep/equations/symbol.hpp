#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "dynasweep/core/pack_math.hpp"
#include "dynasweep/equations/system.hpp"

namespace dynasweep {
namespace equations {
class Graph;
struct Recorder;
}  // namespace equations

/// A number that records what is done with it. Equations in C++ are called once on these, which gives the
/// same graph as typing them in.
class Symbol {
 public:
  Symbol(double number = 0) : number_(number) {}

  Symbol& operator+=(const Symbol& other);
  Symbol& operator-=(const Symbol& other);
  Symbol& operator*=(const Symbol& other);
  Symbol& operator/=(const Symbol& other);

  friend Symbol operator+(Symbol a, const Symbol& b) { return a += b; }
  friend Symbol operator-(Symbol a, const Symbol& b) { return a -= b; }
  friend Symbol operator*(Symbol a, const Symbol& b) { return a *= b; }
  friend Symbol operator/(Symbol a, const Symbol& b) { return a /= b; }
  Symbol operator+() const { return *this; }
  Symbol operator-() const;

 private:
  friend struct equations::Recorder;

  /// Null for a plain number.
  equations::Graph* graph_ = nullptr;
  std::uint32_t node_ = 0;
  double number_ = 0;
};

namespace math {

template <class T>
T square(const T& x) {
  return x * x;
}

Symbol sin(const Symbol& x);
Symbol cos(const Symbol& x);
Symbol tan(const Symbol& x);
Symbol asin(const Symbol& x);
Symbol acos(const Symbol& x);
Symbol atan(const Symbol& x);
Symbol sinh(const Symbol& x);
Symbol cosh(const Symbol& x);
Symbol tanh(const Symbol& x);
Symbol exp(const Symbol& x);
Symbol log(const Symbol& x);
Symbol sqrt(const Symbol& x);
Symbol abs(const Symbol& x);
Symbol sign(const Symbol& x);
Symbol heaviside(const Symbol& x);
Symbol floor(const Symbol& x);
Symbol pow(const Symbol& base, const Symbol& exponent);
Symbol min(const Symbol& a, const Symbol& b);
Symbol max(const Symbol& a, const Symbol& b);

}  // namespace math

using Symbols = std::vector<Symbol>;
using RightHandSide =
    std::function<Symbols(const Symbols& state, const Symbols& constants, const Symbol& time)>;
/// Computes an orbit's constants from its parameters, in plain numbers.
using Hoist = std::function<Numbers(std::span<const double> parameters)>;

/// Without a `hoist`, the constants are the parameters.
std::shared_ptr<const System> record_system(SystemInfo info, const RightHandSide& rhs, Hoist hoist = {});

}  // namespace dynasweep
