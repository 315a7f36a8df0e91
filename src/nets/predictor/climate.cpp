#include "nets/predictor/climate.hpp"

#include <cmath>
#include <numeric>

namespace dynasweep::nets {
namespace {

double variance_of(const Series& series, std::size_t variable, std::size_t first, std::size_t end) {
  const auto count = static_cast<double>(end - first);
  double sum = 0, squares = 0;
  for (std::size_t sample = first; sample < end; ++sample) {
    const double value = series.state(sample)[variable] - series.state(first)[variable];
    sum += value;
    squares += value * value;
  }
  return std::max(0.0, squares / count - std::pow(sum / count, 2));
}

/// Its first sample and its size.
std::pair<std::size_t, std::size_t> longest_stretch(const Dataset& data) {
  std::pair<std::size_t, std::size_t> longest;
  const std::size_t size = data.series().size();
  for (std::size_t start = 0; start < size; start = data.gaps().stretch_end(start, size)) {
    const std::size_t length = data.gaps().stretch_end(start, size) - start;
    if (length > longest.second) longest = {start, length};
  }
  return longest;
}

}  // namespace

Bins::Bins(double lowest, double highest) {
  // A constant needs room for rounding.
  constexpr double least_share = 1e-9, least_range = 1e-290;
  const double range = std::max({highest - lowest, least_share * std::abs(highest), least_range});
  width = range / in_range;
  inverse_width = 1 / width;
  start = lowest - range;
}

Climate::Climate(const Dataset& data, Truth& truth, std::size_t steps) {
  const Examples& validation = data.split().validation;
  const std::size_t last_start = validation.sample(validation.count - 1);
  const bool is_followed = truth.goes_on() && truth.reach(last_start + steps);
  end = is_followed ? last_start + steps + 1 : truth.known();
  const std::size_t first = is_followed ? validation.first : 0;
  const std::size_t late = validation.first + (is_followed ? steps / 2 : 0);
  const Series& series = truth.series();
  for (std::size_t variable = 0; variable < data.variables(); ++variable) {
    const Spread& spread = data.spread(variable);
    double lowest = spread.lowest, highest = spread.highest;
    for (std::size_t sample = 0; sample < end; ++sample) {
      lowest = std::min(lowest, series.state(sample)[variable]);
      highest = std::max(highest, series.state(sample)[variable]);
    }
    const Bins& own = bins.emplace_back(lowest, highest);
    Histogram& histogram = histograms.emplace_back(Bins::count);
    for (std::size_t sample = first; sample < end; ++sample) {
      const double place = own.place(series.state(sample)[variable]);
      if (Bins::holds(place)) ++histogram[static_cast<std::size_t>(place)];
    }
    late_spread += variance_of(series, variable, late, end) * std::pow(spread.standard.inverse_scale(), 2);
  }
  late_spread = std::sqrt(late_spread / static_cast<double>(data.variables()));
}

double wasserstein_distance(const Histogram& first, const Histogram& second, const Bins& bins) {
  const double first_total = std::reduce(first.begin(), first.end());
  const double second_total = std::reduce(second.begin(), second.end());
  double surplus = 0;
  double moved = 0;
  for (std::size_t bin = 0; bin < Bins::count; ++bin) {
    surplus += first[bin] / first_total - second[bin] / second_total;
    moved += std::abs(surplus);
  }
  return moved * bins.width;
}

bool is_irregular(const Dataset& data, double noise) {
  // The mismatch at a lag is the mean squared change over it, which is 1 for unrelated states.
  constexpr std::size_t most_lags = 20'000, probes = 128;
  constexpr double close_return = 0.02, noise_margin = 2;
  const auto [first, size] = longest_stretch(data);
  const std::size_t variables = data.variables();
  const std::size_t lags = std::min(size / 2, most_lags);
  std::vector<double> mismatch(lags);
  for (std::size_t probe = 0; probe < probes; ++probe) {
    const double* states = data.series().state(first + probe * (size - lags) / probes).data();
    for (std::size_t variable = 0; variable < variables; ++variable) {
      const double weight = std::pow(data.spread(variable).standard.inverse_scale(), 2) /
                            static_cast<double>(2 * probes * variables);
      for (std::size_t lag = 0; lag < lags; ++lag) {
        const double change = states[lag * variables + variable] - states[variable];
        mismatch[lag] += weight * change * change;
      }
    }
  }
  if (lags == 0) return false;
  // Short lags match only because the series has had no time to change.
  const double far = std::ranges::max(mismatch) / 2;
  const auto departure = std::ranges::find_if(mismatch, [&](double value) { return value >= far; });
  return *std::min_element(departure, mismatch.end()) > close_return + noise_margin * noise;
}

}  // namespace dynasweep::nets
