#pragma once

#include <optional>
#include <vector>

#include "operation.hpp"

namespace dynasweep::equations {

/// The first terms of a series in whole powers of u about 0. Results that would be zero throughout are
/// missing.
struct Laurent {
  /// Of u^order and the powers above it. The first is not zero.
  std::vector<long double> coefficients;
  int order = 0;
  /// How many leading powers have cancelled, which says how inaccurate the written formula is near 0.
  int cancelled = 0;

  /// The factor must not be zero.
  static Laurent monomial(long double factor, int order);
  /// f(centre + u) - f(centre), for a function that has a `centre_of` and a slope there.
  static Laurent change_of(Op function);

  std::optional<Laurent> plus(const Laurent& other) const;
  Laurent times(const Laurent& other) const;
  Laurent reciprocal() const;
  /// The function of this series, if that starts at the function's `centre_of`.
  std::optional<Laurent> passed_to(Op function) const;
};

/// The argument about which the function has a series here, if it has one.
std::optional<double> centre_of(Op function);

/// A series without its leading power, cut off where it is good to rounding within the radius.
struct Polynomial {
  std::vector<double> coefficients;
  /// If so, the coefficients are those of the powers of u^2.
  bool is_even;
  double radius;

  /// Missing if too few terms are known, or they do not fit doubles.
  static std::optional<Polynomial> of(const Laurent& series);
};

}  // namespace dynasweep::equations
