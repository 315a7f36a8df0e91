#include "predictor_series.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "dynasweep/chaos/regime.hpp"
#include "dynasweep/core/random.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/jobs/integration_settings.hpp"
#include "dynasweep/nets/predictor/training_orbit.hpp"

namespace dynasweep::jobs {
namespace {

Series part_of(const Series& series, std::size_t first, std::size_t count) {
  const std::size_t width = series.variables.size();
  const auto times = std::span(series.times).subspan(first, count);
  const auto states = std::span(series.states).subspan(first * width, count * width);
  return {series.variables, {times.begin(), times.end()}, {states.begin(), states.end()}};
}

/// Each variable has a stream of its own, so that the draw depends neither on the level nor on the length.
void add_noise(Series& series, double share, const Digest& seed) {
  const std::size_t width = series.variables.size();
  const auto count = static_cast<double>(series.size());
  for (std::size_t variable = 0; variable < width && share > 0; ++variable) {
    double mean = 0, variance = 0;
    for (std::size_t at = variable; at < series.states.size(); at += width)
      mean += (series.states[at] - series.states[variable]) / count;
    mean += series.states[variable];
    for (std::size_t at = variable; at < series.states.size(); at += width)
      variance += std::pow(series.states[at] - mean, 2) / count;
    Random random(seed, variable);
    for (std::size_t at = variable; at < series.states.size(); at += width)
      series.states[at] += share * std::sqrt(variance) * random.normal();
  }
}

nets::Sampling sampling_of(const Settings& settings) {
  return settings.is("sampling", "even") ? nets::Sampling::even : nets::Sampling::ode45;
}

std::size_t samples_at(const Batch& batch, const Point& point) {
  // That many values take about 0.6 GB, with their copies.
  constexpr double most_values = 2e7;
  if (!batch.settings.is("samples", "auto")) return batch.settings.count("samples");
  const System& system = *batch.subject.system;
  const double span = time_span(batch.settings) - batch.settings.real("transient");
  const double most = std::max(usual_samples, most_values / static_cast<double>(system.dimension() + 1));
  const std::optional<double> step = nets::natural_time_step(
      system, point, span / most, span / fewest_auto_samples, integration_options(batch));
  return static_cast<std::size_t>(step ? 1 + std::round(span / *step) : usual_samples);
}

/// Follows the orbit on from the end of its series, in pieces of a fixed length.
nets::Truth::Sequel sequel_of(const Batch& batch, const Point& point, const Series& series) {
  constexpr std::size_t even_piece = 4096;
  const nets::Sampling sampling = sampling_of(batch.settings);
  const bool is_even = sampling == nets::Sampling::even;
  // ode45 sampling thins by the number of points, so its pieces are as long as the series.
  const std::size_t samples = is_even ? even_piece + 1 : batch.settings.count("samples");
  const double span = (series.times.back() - series.times.front()) *
                      (is_even ? even_piece / static_cast<double>(series.size() - 1) : 1);
  const auto last = series.state(series.size() - 1);
  return [&batch, point, sampling, samples, span, time = series.times.back(),
          state = Numbers(last.begin(), last.end())]() mutable {
    IntegrationOptions options = integration_options(batch);
    options.t_start = time;
    options.t_end = time + span;
    const SampledOrbit piece =
        nets::sampled_orbit(*batch.subject.system, {point.parameters, state}, sampling, samples, options);
    if (piece.outcome != Outcome::reached_end || piece.series.size() < 2) return Series{};
    time = piece.series.times.back();
    std::ranges::copy(piece.series.state(piece.series.size() - 1), state.begin());
    return Observation(piece.series.variables, batch.settings)
        .of(part_of(piece.series, 1, piece.series.size() - 1));
  };
}

/// From the series' end on, where its start no longer matters. An orbit that escapes later is measured up to
/// halfway there, or if that is short, over the series.
void measure_exponent(const Batch& batch, const Point& point, const Series& series, Lesson& lesson) {
  constexpr double tolerance = 1e-7, precision = 0.025, least_samples = 600'000, least_series = 2,
                   sure_errors = 3;
  const double span = series.times.back() - series.times.front();
  double escape_time = missing;
  const auto measure = [&](std::size_t sample, RegimeOptions options) {
    options.integration.t_start = series.times[sample];
    const Point start{point.parameters, series.state(sample)};
    map_regimes(*batch.subject.system, {&start, 1}, options, [&](std::size_t, const RegimeResult& result) {
      escape_time = result.escape_time;
      if (!result.regime || result.regime == Regime::escaped || result.spectrum.empty()) return;
      const Exponent& largest = result.spectrum.front();
      lesson.lyapunov = largest.value;
      lesson.is_chaotic = result.regime == Regime::chaotic ||
                          (result.regime == Regime::undecided && largest.value > sure_errors * largest.error);
    });
  };
  RegimeOptions onward{.integration = integration_options(batch), .precision = precision};
  onward.integration.t_end = HUGE_VAL;
  onward.integration.tolerance = tolerance;
  onward.t_max =
      series.times.back() + span * std::max(least_series, least_samples / static_cast<double>(series.size()));
  measure(series.size() - 1, onward);
  onward.t_max = std::midpoint(series.times.back(), escape_time);
  if (std::isnan(lesson.lyapunov) && *onward.t_max > series.times.back() + least_series * span)
    measure(series.size() - 1, onward);
  if (std::isnan(lesson.lyapunov))
    measure(0, {.integration = integration_options(batch),
                .transient = span / 10,
                .t_max = batch.settings.real("t_end")});
}

Lesson lesson_from_orbit(const Batch& batch, const Point& point, const Observation& observation) {
  SampledOrbit orbit = nets::training_orbit(*batch.subject.system, point, sampling_of(batch.settings),
                                            samples_at(batch, point), integration_options(batch),
                                            batch.settings.real("transient"));
  Lesson lesson{.ending = {orbit.outcome, std::move(orbit.message)}, .t_reached = orbit.t_reached};
  if (orbit.outcome != Outcome::reached_end || orbit.series.size() < 2) return lesson;
  if (free_run_steps(batch.settings, 0) > 0) measure_exponent(batch, point, orbit.series, lesson);
  lesson.truth.emplace(observation.of(orbit.series), nets::Gaps{}, sequel_of(batch, point, orbit.series));
  lesson.measured = std::move(orbit.series);
  add_noise(lesson.measured, batch.settings.real("noise"),
            Hasher().reals(point.parameters).reals(point.initial).finish());
  return lesson;
}

/// The rows after `samples` still serve as the truth.
Lesson lesson_from_measurements(const Batch& batch, const Observation& observation) {
  const Series& data = *batch.subject.data;
  const std::size_t first = first_row(batch.subject, batch.settings);
  Lesson lesson{.measured = part_of(data, first, batch.settings.count("samples")),
                .is_chaotic = batch.settings.has("lyapunov")};
  if (lesson.is_chaotic) lesson.lyapunov = batch.settings.real("lyapunov");
  lesson.truth.emplace(observation.of(part_of(data, first, data.size() - first)),
                       split_rule(batch.subject, batch.settings).gaps);
  add_noise(lesson.measured, batch.settings.real("noise"), digest_of(std::as_bytes(std::span(data.states))));
  return lesson;
}

}  // namespace

Observation::Observation(const Words& variables, const Settings& settings) : all_(variables.size()) {
  for (std::size_t place = 0; place < all_; ++place) {
    if (settings.has("observe") && !contains(settings.words("observe"), variables[place])) continue;
    names_.push_back(variables[place]);
    places_.push_back(place);
  }
}

Series Observation::of(Series series) const {
  if (places_.size() == all_) return series;
  Series seen{.variables = names_, .times = series.times};
  seen.states.reserve(series.size() * places_.size());
  for (std::size_t sample = 0; sample < series.size(); ++sample) {
    for (const std::size_t place : places_) seen.states.push_back(series.state(sample)[place]);
  }
  return seen;
}

std::vector<double> Observation::widened(std::vector<double> rows, std::size_t leading,
                                         std::size_t groups) const {
  if (places_.size() == all_) return rows;
  std::vector<double> wide;
  for (auto cell = rows.begin(); cell != rows.end();) {
    for (std::size_t index = 0; index < leading; ++index) wide.push_back(*cell++);
    for (std::size_t group = 0; group < groups; ++group) {
      wide.resize(wide.size() + all_, missing);
      for (const std::size_t place : places_) wide[wide.size() - all_ + place] = *cell++;
    }
  }
  return wide;
}

Lesson lesson_at(const Batch& batch, std::size_t row, bool with_every_variable) {
  const Observation observation(batch.subject.variables(), batch.settings);
  Lesson lesson = batch.subject.system ? lesson_from_orbit(batch, batch.points[row], observation)
                                       : lesson_from_measurements(batch, observation);
  lesson.observed =
      observation.of(with_every_variable ? Series(lesson.measured) : std::exchange(lesson.measured, {}));
  return lesson;
}

}  // namespace dynasweep::jobs
