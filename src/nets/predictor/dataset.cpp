#include "dynasweep/nets/predictor/dataset.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include <fmt/format.h>

namespace dynasweep::nets {
namespace {

/// A spread below this share of the values is their rounding, which scaling would blow up into a signal.
constexpr double rounding = 1e-14;

/// Reads `column[sample]` for one strip of the examples.
Strip gather(const double* column, const Examples& examples, std::size_t strip, std::ptrdiff_t shift) {
  Strip values;
  const std::size_t first = strip * Strip::width;
  const std::size_t last = first + Strip::width - 1;
  if (last < examples.count && examples.sample(last) - examples.sample(first) == last - first) {
    std::memcpy(&values, column + examples.sample(first) + shift, sizeof values);
    return values;
  }
  for (std::size_t lane = 0; lane < Strip::width; ++lane) {
    values.lanes()[lane] = (column + examples.sample(std::min(first + lane, examples.count - 1)))[shift];
  }
  return values;
}

/// The scale is 0 if the values vary by no more than `noise`.
Scaler standardiser(std::span<const double> values, double noise) {
  const auto count = static_cast<double>(values.size());
  // Summing about the first value makes the mean of a constant exact.
  double sum = 0;
  for (const double value : values) sum += value - values.front();
  const double mean = values.front() + sum / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double deviation = std::sqrt(squares / count);
  return {mean, deviation <= noise ? 0 : deviation};
}

}  // namespace

Dataset::Dataset(const Series& series, const InputWindow& window, Target target, InputScaling scaling,
                 const SplitRule& rule)
    : series_(series),
      encoding_{window, target, {}, {}},
      split_(split_in_time(series.size(), window, rule)),
      gaps_(rule.gaps) {
  const double counted = rule.parts[0] + rule.parts[1] + rule.parts[2];
  if (counted > static_cast<double>(series.size())) {
    throw std::invalid_argument(
        fmt::format("split counts {} samples, and the series has only {}", counted, series.size()));
  }
  if (!split_.is_usable()) {
    throw std::invalid_argument(
        fmt::format("the series' {} samples are too few to give each part an example", series.size()));
  }
  const std::size_t count = series.variables.size();
  columns_.assign(count + (window.has_phase() ? 2 : 0), std::vector<double>(series.size()));
  for (std::size_t sample = 0; sample < series.size(); ++sample) {
    for (std::size_t variable = 0; variable < count; ++variable) {
      columns_[variable][sample] = series.state(sample)[variable];
    }
    if (!window.has_phase()) continue;
    columns_[count][sample] = std::sin(*window.frequency * series.times[sample]);
    columns_[count + 1][sample] = std::cos(*window.frequency * series.times[sample]);
  }
  fit_scalers(scaling);
  measure_path();
}

double Dataset::time_step() const {
  const std::vector<double>& times = series_.times;
  double covered = times.back() - times.front();
  std::size_t steps = times.size() - 1;
  for (const std::size_t gap : gaps_.samples) {
    if (gap >= times.size()) break;
    covered -= times[gap] - times[gap - 1];
    --steps;
  }
  return covered / static_cast<double>(steps);
}

void Dataset::fit_scalers(InputScaling scaling) {
  const Examples& training = split_.training;
  std::vector<double> targets(training.count);
  for (std::size_t variable = 0; variable < series_.variables.size(); ++variable) {
    const auto values = std::span(columns_[variable]).first(split_.training_samples);
    const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
    const double noise = rounding * std::max(std::abs(*lowest), std::abs(*highest));
    Scaler standard = standardiser(values, noise);
    const bool constant = standard.scale == 0;
    if (constant) standard.scale = 1;
    spreads_.push_back({standard, *lowest, *highest});
    const Scaler range{std::midpoint(*lowest, *highest), (*highest - *lowest) / 2};
    encoding_.input_scalers.push_back(scaling == InputScaling::range && !constant ? range : standard);

    for (std::size_t index = 0; index < training.count; ++index) {
      const std::size_t sample = training.sample(index);
      targets[index] = values[sample + 1] - (encoding_.target == Target::increment ? values[sample] : 0);
    }
    encoding_.output_scalers.push_back(standardiser(targets, noise));
  }
}

void Dataset::measure_path() {
  const Examples& training = split_.training;
  path_.assign(training.count, 0);
  for (std::size_t variable = 0; variable < variables(); ++variable) {
    const double* values = columns_[variable].data();
    const double inverse_scale = spreads_[variable].standard.inverse_scale();
    for (std::size_t index = 0; index < training.count; ++index) {
      const std::size_t sample = training.sample(index);
      const double step = (values[sample + 1] - values[sample]) * inverse_scale;
      path_[index] += step * step;
    }
  }
  for (double& step : path_) step = std::sqrt(step);
  // A share goes by time alone, so that an example where the orbit rests has a chance too.
  const double length = std::accumulate(path_.begin(), path_.end(), 0.0);
  const double by_time = length > 0 ? 0.3 * length / static_cast<double>(training.count) : 1;
  double sum = 0;
  for (double& step : path_) {
    sum += step + by_time;
    step = sum;
  }
  for (double& step : path_) step /= sum;
}

void Dataset::load_inputs(const Examples& examples, std::size_t strip, Strip* rows) const {
  const auto value = [&](std::size_t variable, std::size_t age) {
    return gather(columns_[variable].data(), examples, strip, -static_cast<std::ptrdiff_t>(age));
  };
  rows = encoding_.encode(value, rows);
  for (std::size_t phase = variables(); phase < columns_.size(); ++phase) {
    *rows++ = gather(columns_[phase].data(), examples, strip, 0);
  }
}

void Dataset::load_targets(const Examples& examples, std::size_t strip, Strip* rows) const {
  for (std::size_t variable = 0; variable < variables(); ++variable) {
    Strip target = values(variable, examples, strip, 1);
    if (encoding_.target == Target::increment) target = target - values(variable, examples, strip, 0);
    rows[variable] = encoding_.output_scalers[variable].scaled(target);
  }
}

Strip Dataset::values(std::size_t variable, const Examples& examples, std::size_t strip,
                      std::size_t ahead) const {
  return gather(columns_[variable].data(), examples, strip, static_cast<std::ptrdiff_t>(ahead));
}

Examples Dataset::subsample(std::size_t count, Random& random) const {
  if (count >= split_.training.count) return split_.training;
  Examples chosen;
  const double spacing = 1 / static_cast<double>(count);
  const double offset = random.uniform();
  auto found = path_.begin();
  for (std::size_t draw = 0; draw < count; ++draw) {
    found = std::upper_bound(found, path_.end() - 1, (static_cast<double>(draw) + offset) * spacing);
    const std::size_t sample = split_.training.sample(static_cast<std::size_t>(found - path_.begin()));
    if (!chosen.picks.empty() && chosen.picks.back() == sample) continue;
    const double importance = *found - (found == path_.begin() ? 0 : found[-1]);
    chosen.picks.push_back(sample);
    chosen.weights.push_back(std::max(1.0, spacing / importance));
  }
  chosen.count = chosen.picks.size();
  return chosen;
}

}  // namespace dynasweep::nets
