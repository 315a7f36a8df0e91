#include "dynasweep/report/statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include <boost/math/distributions/students_t.hpp>

namespace dynasweep::report {
namespace {

constexpr double tail = 0.025;
constexpr double normal_quantile = 1.959963984540054;

using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using Student = boost::math::students_t_distribution<double, InDouble>;

struct Moments {
  double count;
  double mean;
  double variance;

  double squared_error() const { return variance / count; }
};

Moments moments_of(std::span<const double> sample) {
  const auto count = static_cast<double>(sample.size());
  // Summing about the first value gives a constant sample its exact mean and no variance.
  const double origin = std::isfinite(sample.front()) ? sample.front() : 0;
  double sum = 0;
  for (const double value : sample) sum += value - origin;
  const double mean = origin + sum / count;
  double squares = 0;
  for (const double value : sample) squares += (value - mean) * (value - mean);
  return {count, mean, sample.size() > 1 ? squares / (count - 1) : missing};
}

double sorted_at(Numbers& sample, std::size_t rank) {
  std::nth_element(sample.begin(), sample.begin() + static_cast<std::ptrdiff_t>(rank), sample.end());
  return sample[rank];
}

double quantile_in_place(Numbers& sample, double fraction) {
  if (sample.empty()) return missing;
  const double place = fraction * static_cast<double>(sample.size() - 1);
  const auto rank = static_cast<std::size_t>(place);
  const double below = sorted_at(sample, rank);
  if (place == static_cast<double>(rank)) return below;
  const double above =
      *std::min_element(sample.begin() + static_cast<std::ptrdiff_t>(rank) + 1, sample.end());
  return above == below ? below : below + (place - static_cast<double>(rank)) * (above - below);
}

/// The most values that may lie outside each end of the median's interval, plus one; 0 if there is no
/// interval.
std::size_t median_interval_rank(std::size_t count) {
  const auto n = static_cast<double>(count);
  // The binomial terms more than ten standard deviations below the middle add nothing.
  auto rank = static_cast<std::size_t>(std::max(0.0, n / 2 - 5 * std::sqrt(n)));
  for (double below = 0;; ++rank) {
    const auto k = static_cast<double>(rank);
    below += std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) - n * std::log(2.0));
    if (below > tail) return rank;
  }
}

}  // namespace

double quantile(Numbers sample, double fraction) { return quantile_in_place(sample, fraction); }

SampleSummary summarise(Numbers sample) {
  SampleSummary summary{.count = sample.size()};
  if (sample.empty()) return summary;
  const Moments moments = moments_of(sample);
  summary.mean = moments.mean;
  summary.deviation = std::sqrt(moments.variance);
  if (sample.size() > 1) {
    const double reach =
        boost::math::quantile(Student(moments.count - 1), 1 - tail) * std::sqrt(moments.squared_error());
    summary.mean_interval = {moments.mean - reach, moments.mean + reach};
  }
  const auto [lowest, highest] = std::ranges::minmax(sample);
  summary.extremes = {lowest, highest};
  summary.median = quantile_in_place(sample, 0.5);
  summary.quartiles = {quantile_in_place(sample, 0.25), quantile_in_place(sample, 0.75)};
  if (const std::size_t rank = median_interval_rank(sample.size()); rank > 0) {
    summary.median_interval = {sorted_at(sample, rank - 1), sorted_at(sample, sample.size() - rank)};
  }
  return summary;
}

Range share_interval(std::size_t hits, std::size_t trials) { return share_interval(hits, trials, trials); }

Range share_interval(std::size_t hits, std::size_t trials, std::size_t independent) {
  if (trials == 0) return {};
  const auto n = static_cast<double>(independent);
  const double k = static_cast<double>(hits) * (n / static_cast<double>(trials));
  const double z2 = normal_quantile * normal_quantile;
  const double centre = (k + z2 / 2) / (n + z2);
  const double reach = normal_quantile * std::sqrt(k * (n - k) / n + z2 / 4) / (n + z2);
  return {hits == 0 ? 0 : centre - reach, hits == trials ? 1 : centre + reach};
}

ErrorTerm error_of_mean(std::span<const double> sample) {
  if (sample.size() < 2) return {.variance = missing};
  const Moments moments = moments_of(sample);
  return {moments.squared_error(), moments.count - 1};
}

ErrorTerm error_of_correlated_mean(std::span<const double> sequence, std::size_t freedom) {
  if (sequence.size() < 2 || freedom == 0) return {.variance = missing};
  freedom = std::min(freedom, sequence.size() - 1);
  const auto count = static_cast<double>(sequence.size());
  double squares = 0;
  for (std::size_t wave = 1; wave <= freedom; ++wave) {
    double sum = 0;
    for (std::size_t index = 0; index < sequence.size(); ++index) {
      const double phase =
          std::numbers::pi * static_cast<double>(wave) * (static_cast<double>(index) + 0.5) / count;
      sum += (sequence[index] - sequence.front()) * std::cos(phase);
    }
    squares += 2 * std::pow(sum / count, 2);
  }
  return {squares / static_cast<double>(freedom), static_cast<double>(freedom)};
}

double t_test(double estimate, std::span<const ErrorTerm> errors) {
  double variance = 0;
  for (const ErrorTerm& term : errors) variance += term.variance;
  if (!std::isfinite(estimate) || !std::isfinite(variance)) return missing;
  // Values without any scatter are one value, counted several times.
  if (variance == 0) return estimate == 0 ? 1 : missing;
  double inverse_freedom = 0;
  for (const ErrorTerm& term : errors)
    inverse_freedom += std::pow(term.variance / variance, 2) / term.freedom;
  return 2 * cdf(Student(1 / inverse_freedom), -std::abs(estimate) / std::sqrt(variance));
}

double paired_test(std::span<const double> differences) {
  if (differences.empty()) return missing;
  return t_test(moments_of(differences).mean, std::array{error_of_mean(differences)});
}

Numbers holm_adjusted(Numbers p_values, std::size_t untold) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::erase_if(order, [&](std::size_t index) { return std::isnan(p_values[index]); });
  std::ranges::sort(order, {}, [&](std::size_t index) { return p_values[index]; });
  double floor = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    double& p = p_values[order[rank]];
    p = floor = std::clamp(p * static_cast<double>(untold + order.size() - rank), floor, 1.0);
  }
  return p_values;
}

}  // namespace dynasweep::report
