#include "laurent.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace dynasweep::equations {
namespace {

using Real = long double;
using Reals = std::vector<Real>;

constexpr std::size_t most_terms = 32;

/// A formula's numbers are doubles, so what is left within their rounding was meant to cancel.
Real sum_or_zero(Real a, Real b) {
  constexpr Real rounding = 1e-15L;
  return std::abs(a + b) <= rounding * std::abs(a) ? 0 : a + b;
}

Reals product(const Reals& a, const Reals& b) {
  Reals result(std::min(a.size(), b.size()));
  for (std::size_t i = 0; i < result.size(); ++i) {
    for (std::size_t k = i; a[i] != 0 && k < result.size(); ++k)
      result[k] = sum_or_zero(result[k], a[i] * b[k - i]);
  }
  return result;
}

Reals inverse(const Reals& a) {
  Reals result(a.size());
  result[0] = 1 / a[0];
  for (std::size_t k = 1; k < a.size(); ++k) {
    for (std::size_t i = 1; i <= k; ++i) result[k] = sum_or_zero(result[k], -a[i] * result[k - i]);
    result[k] *= result[0];
  }
  return result;
}

/// The coefficients from a lower power on, as far as they are known.
Reals from_power(const Laurent& series, int lowest) {
  Reals result(static_cast<std::size_t>(series.order - lowest));
  result.insert(result.end(), series.coefficients.begin(), series.coefficients.end());
  result.resize(std::min(result.size(), most_terms));
  return result;
}

std::optional<Laurent> without_leading_zeros(const Reals& coefficients, int order, int cancelled) {
  const auto lead = std::ranges::find_if(coefficients, [](Real value) { return value != 0; });
  if (lead == coefficients.end()) return std::nullopt;
  return Laurent{
      {lead, coefficients.end()}, order + static_cast<int>(lead - coefficients.begin()), cancelled};
}

/// A series of every `stride`th power, in which `ratio(n)` leads from the term of u^n to the next.
Reals by_ratios(std::size_t first_power, std::size_t stride, Real first, Real (*ratio)(Real n)) {
  Reals result(most_terms);
  result[first_power] = first;
  for (std::size_t n = first_power; n + stride < most_terms; n += stride)
    result[n + stride] = result[n] * ratio(static_cast<Real>(n));
  return result;
}

/// Each function's Taylor coefficients about its centre.
const std::map<Op, Reals>& taylor_series() {
  static const std::map<Op, Reals> all = [] {
    const auto circular = [](Real n) { return -1 / ((n + 1) * (n + 2)); };
    const auto hyperbolic = [](Real n) { return 1 / ((n + 1) * (n + 2)); };
    constexpr Real erf_slope = 2 * std::numbers::inv_sqrtpi_v<Real>;
    std::map<Op, Reals> series{
        {Op::exp, by_ratios(0, 1, 1, [](Real n) { return 1 / (n + 1); })},
        {Op::log, by_ratios(1, 1, 1, [](Real n) { return -n / (n + 1); })},
        {Op::sqrt, by_ratios(0, 1, 1, [](Real n) { return (0.5L - n) / (n + 1); })},
        {Op::sin, by_ratios(1, 2, 1, circular)},
        {Op::cos, by_ratios(0, 2, 1, circular)},
        {Op::sinh, by_ratios(1, 2, 1, hyperbolic)},
        {Op::cosh, by_ratios(0, 2, 1, hyperbolic)},
        {Op::atan, by_ratios(1, 2, 1, [](Real n) { return -n / (n + 2); })},
        {Op::atanh, by_ratios(1, 2, 1, [](Real n) { return n / (n + 2); })},
        {Op::asin, by_ratios(1, 2, 1, [](Real n) { return n * n / ((n + 1) * (n + 2)); })},
        {Op::asinh, by_ratios(1, 2, 1, [](Real n) { return -n * n / ((n + 1) * (n + 2)); })},
        {Op::erf, by_ratios(1, 2, erf_slope, [](Real n) { return -2 * n / ((n + 1) * (n + 2)); })}};
    series[Op::tan] = product(series[Op::sin], inverse(series[Op::cos]));
    series[Op::tanh] = product(series[Op::sinh], inverse(series[Op::cosh]));
    return series;
  }();
  return all;
}

/// How many of the terms reach the rounding of their sum at the radius.
std::size_t terms_that_matter(const Reals& coefficients, Real radius) {
  constexpr Real negligible = 1e-17L;
  std::size_t count = 0;
  Real power = 1, largest = 0;
  for (std::size_t k = 0; k < coefficients.size(); ++k, power *= radius) {
    const Real term = std::abs(coefficients[k]) * power;
    largest = std::max(largest, term);
    if (term > negligible * largest) count = k + 1;
  }
  return count;
}

}  // namespace

Laurent Laurent::monomial(Real factor, int order) {
  Laurent result{Reals(most_terms), order};
  result.coefficients[0] = factor;
  return result;
}

Laurent Laurent::change_of(Op function) {
  const Reals& series = taylor_series().at(function);
  return {{series.begin() + 1, series.end()}, 1};
}

std::optional<Laurent> Laurent::plus(const Laurent& other) const {
  const int lowest = std::min(order, other.order);
  Reals sum = from_power(*this, lowest);
  const Reals added = from_power(other, lowest);
  sum.resize(std::min(sum.size(), added.size()));
  for (std::size_t k = 0; k < sum.size(); ++k) sum[k] = sum_or_zero(sum[k], added[k]);
  std::optional<Laurent> result = without_leading_zeros(sum, lowest, std::max(cancelled, other.cancelled));
  if (result) result->cancelled += result->order - lowest;
  return result;
}

Laurent Laurent::times(const Laurent& other) const {
  return {product(coefficients, other.coefficients), order + other.order,
          std::max(cancelled, other.cancelled)};
}

Laurent Laurent::reciprocal() const { return {inverse(coefficients), -order, cancelled}; }

std::optional<Laurent> Laurent::passed_to(Op function) const {
  const std::optional<double> centre = centre_of(function);
  if (!centre || order < 0) return std::nullopt;
  Reals offset = from_power(*this, 0);
  offset[0] = sum_or_zero(offset[0], -*centre);
  if (offset[0] != 0) return std::nullopt;
  const Reals& outer = taylor_series().at(function);
  Reals sum(offset.size());
  for (std::size_t k = sum.size(); k-- > 0;) {
    sum = product(offset, sum);
    sum[0] = outer[k];
  }
  return without_leading_zeros(sum, 0, cancelled);
}

std::optional<double> centre_of(Op function) {
  if (!taylor_series().contains(function)) return std::nullopt;
  return function == Op::log || function == Op::sqrt ? 1 : 0;
}

std::optional<Polynomial> Polynomial::of(const Laurent& series) {
  // The last terms that are known must be negligible, to show that the unknown ones are.
  constexpr std::size_t spare_terms = 4;
  const Reals& known = series.coefficients;
  const auto fits = [](Real value) { return std::isfinite(static_cast<double>(value)); };
  if (known.size() < most_terms / 2 || known[0] == 0 || !std::ranges::all_of(known, fits))
    return std::nullopt;
  // Beyond these, the written formula loses about four bits.
  double radius = series.cancelled <= 1 ? 1.0 / 16 : 1.0 / 2;
  while (terms_that_matter(known, radius) + spare_terms > known.size()) radius /= 2;

  const std::size_t count = terms_that_matter(known, radius);
  Polynomial result{.is_even = true, .radius = radius};
  for (std::size_t k = 1; k < count; k += 2) result.is_even = result.is_even && known[k] == 0;
  for (std::size_t k = 0; k < count; k += result.is_even ? 2 : 1)
    result.coefficients.push_back(static_cast<double>(known[k]));
  return result;
}

}  // namespace dynasweep::equations
