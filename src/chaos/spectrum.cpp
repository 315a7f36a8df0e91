#include "dynasweep/chaos/spectrum.hpp"

#include <algorithm>
#include <cmath>

#include "dynasweep/core/schema.hpp"

namespace dynasweep {
namespace {

Exponent exponent_of(const OrbitHistory& history, std::size_t tangent) {
  const std::size_t count = history.segments.size() - 1;
  const double mean = history.rate(tangent, 0, count);
  if (count < 2) return {mean, missing};
  // The standard error by batch means, with segments weighted by their length.
  double scatter = 0;
  for (std::size_t i = 1; i <= count; ++i) {
    const double length = history.segments[i].t_stop - history.segments[i - 1].t_stop;
    const double deviation = history.rate(tangent, i - 1, i) - mean;
    if (length > 0) scatter += length * deviation * deviation;
  }
  const double variance = scatter / (history.span() * static_cast<double>(count - 1));
  // A regular orbit's exponent decays as ln(t) / t, a bias that shows as drift and not as scatter.
  const double drift = history.rate(tangent, 0, count / 2) - history.rate(tangent, count / 2, count);
  return {mean, std::sqrt(variance + drift * drift)};
}

}  // namespace

std::vector<Exponent> lyapunov_spectrum(const OrbitHistory& history) {
  if (history.span() <= 0) return {};
  std::vector<Exponent> spectrum(history.segments.back().growth.size());
  for (std::size_t tangent = 0; tangent < spectrum.size(); ++tangent)
    spectrum[tangent] = exponent_of(history, tangent);
  // Sliding flattens the last tangents, which are then put back only to keep the numbers finite.
  for (std::size_t k = history.mean_squares.size() - history.lost_dimensions; k < spectrum.size(); ++k)
    spectrum[k] = {-HUGE_VAL, 0};
  std::sort(spectrum.begin(), spectrum.end(),
            [](const Exponent& a, const Exponent& b) { return a.value > b.value; });
  return spectrum;
}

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
