#include "dynasweep/nets/predictor/training_orbit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

namespace dynasweep::nets {
namespace {

using State = std::vector<double>;

double maximum_norm(std::span<const double> values) {
  double norm = 0;
  for (const double value : values) norm = std::max(norm, std::abs(value));
  return norm;
}

/// The system's right-hand side for one orbit, as Odeint calls it.
class ScalarSystem {
 public:
  ScalarSystem(const System& system, std::span<const double> parameters)
      : system_(system),
        constants_(system.as_written().shared_constants(parameters)),
        values_(system.dimension()),
        slopes_(system.dimension()) {}

  void operator()(const State& state, State& slope, double t) {
    const Pack time = broadcast(t);
    const Pack scale = broadcast(1);
    std::transform(state.begin(), state.end(), values_.begin(), broadcast);
    system_.as_written().field().evaluate(
        {.values = values_.data(), .constants = constants_.data(), .time = &time, .scale = &scale},
        slopes_.data());
    for (std::size_t i = 0; i < slope.size(); ++i) slope[i] = slopes_[i][0];
  }

 private:
  const System& system_;
  std::vector<Pack> constants_, values_, slopes_;
};

/// Collects points, and halves their density whenever there would be too many.
class ThinnedSeries {
 public:
  ThinnedSeries(Series& series, std::size_t limit) : series_(series), limit_(limit) {}

  void add(double time, const State& state) {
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

/// The largest error in units of the tolerance; infinite if the step is not finite.
double error_ratio(const State& error, const State& state, double unit, double tolerance) {
  double ratio = 0;
  for (std::size_t i = 0; i < state.size(); ++i) {
    if (!std::isfinite(error[i] + state[i])) return std::numeric_limits<double>::infinity();
    ratio = std::max(ratio, std::abs(error[i]) / (tolerance * (unit + std::abs(state[i]))));
  }
  return ratio;
}

// The step control is ours because Odeint's accepts a step that gave NaN.
SampledOrbit sample_as_ode45(const System& system, const Point& point, std::size_t limit,
                             const IntegrationOptions& options) {
  constexpr int points_per_step = 4;
  boost::numeric::odeint::runge_kutta_dopri5<State> stepper;
  ScalarSystem equations(system, point.parameters);
  State state(point.initial.begin(), point.initial.end());
  State slope = state, next = state, next_slope = state, error = state, between = state;
  equations(state, slope, 0);

  SampledOrbit orbit{.series = {.variables = system.info().variables}};
  const auto ended = [&](Outcome outcome) {
    orbit.outcome = outcome;
    return std::move(orbit);
  };
  ThinnedSeries series(orbit.series, limit);
  series.add(0, state);
  double& t = orbit.t_reached;
  double step = 1e-6 * options.t_end;
  // As a user of ode45 would, we set the absolute tolerance by the size of the start.
  const double unit = maximum_norm(state) > 0 ? std::min(1.0, maximum_norm(state) / 0.01) : 1;
  for (std::size_t steps = 0; t < options.t_end; ++steps) {
    options.stop->throw_if_requested();
    if (steps == options.max_steps) return ended(Outcome::step_limit);
    const double end = std::min(options.t_end, t + std::min({step, options.t_end / 10}));
    step = end - t;
    if (step == 0) return ended(Outcome::non_finite);
    stepper.do_step(std::ref(equations), state, slope, t, next, next_slope, step, error);
    const double ratio = error_ratio(error, next, unit, options.tolerance);
    if (ratio <= 1) {
      for (int quarter = 1; quarter < points_per_step; ++quarter) {
        const double time = t + step * quarter / points_per_step;
        stepper.calc_state(time, between, state, slope, t, next, next_slope, end);
        series.add(time, between);
      }
      series.add(end, next);
      t = end;
      state.swap(next);
      slope.swap(next_slope);
      if (maximum_norm(state) > options.escape_radius) return ended(Outcome::escaped);
    }
    step *= std::clamp(0.8 * std::pow(ratio, -0.2), 0.1, 5.0);
  }
  return ended(Outcome::reached_end);
}

/// An orbit can drift away so slowly that it is still inside the escape radius at `t_end`. So one that ends
/// farther out than it ever was in its first half is followed on, to see whether it comes back.
bool is_leaving(const System& system, const Point& point, const Series& series, IntegrationOptions options) {
  constexpr std::size_t samples = 200;
  // A second orbit would start the forcing anew.
  if (system.info().forced) return false;
  const auto last = series.state(series.size() - 1);
  const double usual = maximum_norm(std::span(series.states).first(series.size() / 2 * last.size()));
  if (maximum_norm(last) <= usual) return false;
  const double patience = 10 * std::max(options.t_end, system.info().horizons.series);
  State start(last.begin(), last.end());
  // In stretches that double, so that an orbit which stays is soon let go.
  for (double followed = 0, farthest = 0; followed < patience; followed += options.t_end) {
    options.t_end = std::min(std::max(followed, series.times.back()), patience - followed);
    const SampledOrbit sequel =
        sample_orbit(system, {point.parameters, start}, even_times(options.t_end, samples), options);
    for (std::size_t sample = 0; sample < sequel.series.size(); ++sample) {
      if (maximum_norm(sequel.series.state(sample)) <= usual) return false;
    }
    if (sequel.outcome != Outcome::reached_end) return sequel.outcome == Outcome::escaped;
    const double reached = maximum_norm(sequel.series.states);
    if (reached < farthest) return false;
    farthest = reached;
    std::ranges::copy(sequel.series.state(samples - 1), start.begin());
  }
  return false;
}

}  // namespace

SampledOrbit training_orbit(const System& system, const Point& point, Sampling sampling, std::size_t samples,
                            const IntegrationOptions& options) {
  SampledOrbit orbit = sampling == Sampling::even
                           ? sample_orbit(system, point, even_times(options.t_end, samples), options)
                           : sample_as_ode45(system, point, samples, options);
  if (orbit.outcome == Outcome::reached_end && is_leaving(system, point, orbit.series, options)) {
    orbit.outcome = Outcome::escaped;
  }
  return orbit;
}

}  // namespace dynasweep::nets
