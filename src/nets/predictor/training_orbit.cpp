#include "dynasweep/nets/predictor/training_orbit.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "nets/predictor/departure.hpp"

namespace dynasweep::nets {
namespace {

/// Collects points, and halves their density whenever there would be too many.
class ThinnedSeries {
 public:
  ThinnedSeries(Series& series, std::size_t limit) : series_(series), limit_(limit) {}

  void add(double time, std::span<const double> state) {
    // The quarters of a step can be closer than the rounding of the time.
    if (series_.size() > 0 && time <= series_.times.back()) return;
    const std::size_t index = offered_++;
    if (index % stride_ == 0 && series_.size() == limit_) thin();
    if (index % stride_ != 0) return;
    series_.times.push_back(time);
    series_.states.insert(series_.states.end(), state.begin(), state.end());
  }

 private:
  void thin() {
    const std::size_t kept = (series_.size() + 1) / 2;
    const std::size_t width = series_.variables.size();
    for (std::size_t sample = 1; sample < kept; ++sample) {
      series_.times[sample] = series_.times[2 * sample];
      std::copy_n(series_.state(2 * sample).begin(), width, &series_.states[sample * width]);
    }
    series_.times.resize(kept);
    series_.states.resize(kept * width);
    stride_ *= 2;
  }

  Series& series_;
  std::size_t limit_;
  std::size_t offered_ = 0;
  std::size_t stride_ = 1;
};

/// Records one orbit at the quarters of its steps.
class StepSampler final : public OrbitObserver {
 public:
  StepSampler(const Lanes& lanes, std::size_t limit, double t_first)
      : orbit{.series = {.variables = lanes.system.info().variables}},
        lanes_(lanes),
        t_first_(t_first),
        series_(orbit.series, limit),
        stops_(even_times(lanes.options.t_start, lanes.options.t_end, fewest_steps + 1)),
        values_(lanes.dimension),
        state_(lanes.dimension) {}

  double begin(std::size_t /*lane*/) override {
    record(lanes_.time.get(0), lanes_.values[0]);
    return stops_[next_stop_];
  }

  void after_step(DenseOutput& dense) override {
    const double step = lanes_.taken.get(0);
    if (step == 0) return;
    for (const double fraction : {0.25, 0.5, 0.75}) {
      dense.values_at(0, broadcast(fraction), values_.data(), values_.size());
      record(lanes_.previous_time.get(0) + fraction * step, values_.data());
    }
    record(lanes_.time.get(0), lanes_.values[0]);
  }

  std::optional<double> at_stop(std::size_t /*lane*/, Ending ending) override {
    orbit.outcome = ending.outcome;
    orbit.message = std::move(ending.message);
    orbit.t_reached = lanes_.time.get(0);
    return ++next_stop_ < stops_.size() ? std::optional(stops_[next_stop_]) : std::nullopt;
  }

  SampledOrbit orbit;

 private:
  static constexpr std::size_t fewest_steps = 10;

  void record(double time, const Pack* values) {
    if (time < t_first_) return;
    for (std::size_t i = 0; i < state_.size(); ++i) state_[i] = values[i][0];
    lanes_.release(state_);
    series_.add(time, state_);
  }

  const Lanes& lanes_;
  double t_first_;
  ThinnedSeries series_;
  Numbers stops_;
  std::size_t next_stop_ = 1;
  std::vector<Pack> values_;
  Numbers state_;
};

SampledOrbit sample_steps(const System& system, const Point& point, std::size_t limit,
                          IntegrationOptions options, double t_first) {
  options.needs_short_steps = true;
  Lanes lanes(system, options, 1, 0);
  StepSampler sampler(lanes, limit, t_first);
  integrate_orbits(lanes, {&point, 1}, sampler);
  return std::move(sampler.orbit);
}

/// The root mean square change from one sample to the next, in standard deviations. Only the second half
/// counts, so that a fast start does not.
double change_per_step(const Series& series) {
  constexpr double rounding = 1e-9;
  const auto count = static_cast<double>(series.size());
  double total = 0, moving = 0;
  for (std::size_t variable = 0; variable < series.variables.size(); ++variable) {
    const double origin = series.state(0)[variable];
    double sum = 0, squares = 0, changes = 0;
    for (std::size_t sample = 1; sample < series.size(); ++sample) {
      const double value = series.state(sample)[variable];
      sum += value - origin;
      squares += std::pow(value - origin, 2);
      if (2 * sample >= series.size()) changes += std::pow(value - series.state(sample - 1)[variable], 2);
    }
    const double variance = squares / count - std::pow(sum / count, 2);
    if (variance <= std::pow(rounding * origin, 2)) continue;
    total += changes / (count / 2) / variance;
    ++moving;
  }
  return moving > 0 ? std::sqrt(total / moving) : 0;
}

}  // namespace

std::optional<double> natural_time_step(const System& system, const Point& point, double shortest,
                                        double longest, IntegrationOptions options) {
  // A sine of 128 samples in a turn changes by this much.
  constexpr double wanted_change = 0.049;
  constexpr std::size_t window = 2048;
  // With a step that many times the longest, the series holds less than one turn.
  constexpr double slowest = 16;
  for (int power = std::ilogb(shortest) + 1; std::ldexp(1.0, power) <= slowest * longest; ++power) {
    const double step = std::ldexp(1.0, power);
    options.t_end = options.t_start + window * step;
    const SampledOrbit trial =
        sample_orbit(system, point, even_times(options.t_start, options.t_end, window + 1), options);
    if (trial.outcome != Outcome::reached_end) break;
    const double change = change_per_step(trial.series);
    if (change >= wanted_change) return std::min(step, longest);
    // An orbit that rests or only drifts is not worth the longer trials.
    if (2 * step > longest && slowest * change < wanted_change) break;
  }
  return std::nullopt;
}

SampledOrbit sampled_orbit(const System& system, const Point& point, Sampling sampling, std::size_t samples,
                           const IntegrationOptions& options, double transient) {
  const double t_first = options.t_start + transient;
  return sampling == Sampling::even
             ? sample_orbit(system, point, even_times(t_first, options.t_end, samples), options)
             : sample_steps(system, point, samples, options, t_first);
}

SampledOrbit training_orbit(const System& system, const Point& point, Sampling sampling, std::size_t samples,
                            const IntegrationOptions& options, double transient) {
  SampledOrbit orbit = sampled_orbit(system, point, sampling, samples, options, transient);
  if (orbit.outcome != Outcome::reached_end) return orbit;
  if (auto message = departure(system, point.parameters, orbit.series, options)) {
    orbit.outcome = Outcome::escaped;
    orbit.message = std::move(*message);
  }
  return orbit;
}

}  // namespace dynasweep::nets
