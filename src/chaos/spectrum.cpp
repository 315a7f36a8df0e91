#include "spectrum.hpp"

#include <algorithm>
#include <cmath>

namespace dynasweep {
namespace chaos {

Exponent exponent_of(const OrbitHistory& history, std::size_t tangent) {
  const std::size_t count = history.last();
  const double mean = history.rate(0, count, tangent);
  if (count < 2) return {mean, missing};
  // The standard error by batch means, with segments weighted by their length.
  double scatter = 0;
  for (std::size_t k = 1; k <= count; ++k) {
    const double length = history.elapsed(k) - history.elapsed(k - 1);
    const double deviation = history.rate(k - 1, k, tangent) - mean;
    if (length > 0) scatter += length * deviation * deviation;
  }
  const double variance = scatter / (history.span() * static_cast<double>(count - 1));
  // A regular orbit's exponent decays as ln(t) / t, a bias that shows as drift and not as scatter. It amounts
  // to no more than this log growth.
  constexpr double most_bias = 3;
  const double drift =
      std::min(std::abs(history.rate(0, count / 2, tangent) - history.rate(count / 2, count, tangent)),
               most_bias / history.span());
  return {mean, std::sqrt(variance + drift * drift)};
}

void complete_spectrum(std::vector<Exponent>& spectrum, std::size_t dimension, std::size_t lost_dimensions) {
  for (std::size_t k = dimension - std::min(dimension, lost_dimensions); k < spectrum.size(); ++k)
    spectrum[k] = {-HUGE_VAL, 0};
  std::ranges::sort(spectrum, std::greater(), &Exponent::value);
}

std::vector<Exponent> spectrum_of(const OrbitHistory& history) {
  std::vector<Exponent> spectrum(history.segments.back().growth.size());
  for (std::size_t k = 0; k < spectrum.size(); ++k) spectrum[k] = exponent_of(history, k);
  complete_spectrum(spectrum, history.segments.back().variables.size(), history.lost_dimensions());
  return spectrum;
}

}  // namespace chaos

double kaplan_yorke_dimension(std::span<const Exponent> spectrum, std::size_t dimension) {
  double sum = 0, total = 0, size = 0;
  for (const Exponent& exponent : spectrum) {
    total += exponent.value;
    size += std::abs(exponent.value);
  }
  // A flow that keeps or gains volume fills its space, whichever of its exponents round to zero.
  if (spectrum.size() == dimension && std::isfinite(total) && total >= -1e-4 * size)
    return static_cast<double>(dimension);
  for (std::size_t i = 0; i < spectrum.size(); ++i) {
    const double value = std::abs(spectrum[i].value) <= spectrum[i].error ? 0 : spectrum[i].value;
    if (sum + value < 0) return static_cast<double>(i) + sum / -value;
    sum += value;
  }
  return spectrum.size() == dimension ? static_cast<double>(dimension) : missing;
}

}  // namespace dynasweep
