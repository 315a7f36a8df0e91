#include "predictor_series.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dynasweep/chaos/regime.hpp"
#include "dynasweep/core/random.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/jobs/integration_settings.hpp"
#include "dynasweep/nets/predictor/forecast.hpp"
#include "dynasweep/nets/predictor/scores.hpp"
#include "dynasweep/nets/predictor/training_orbit.hpp"

namespace dynasweep::jobs {
namespace {

Series part_of(const Series& series, std::size_t first, std::size_t count) {
  const std::size_t width = series.variables.size();
  const auto times = std::span(series.times).subspan(first, count);
  const auto states = std::span(series.states).subspan(first * width, count * width);
  return {series.variables, {times.begin(), times.end()}, {states.begin(), states.end()}};
}

Numbers deviations_of(const Series& series) {
  const auto count = static_cast<double>(series.size());
  Numbers deviations;
  for (std::size_t variable = 0; variable < series.variables.size(); ++variable) {
    // Measuring from one of the values gives a constant exactly 0.
    const auto offset = [&](std::size_t sample) {
      return series.state(sample)[variable] - series.state(0)[variable];
    };
    double mean = 0, variance = 0;
    for (std::size_t sample = 0; sample < series.size(); ++sample) mean += offset(sample) / count;
    for (std::size_t sample = 0; sample < series.size(); ++sample)
      variance += std::pow(offset(sample) - mean, 2) / count;
    deviations.push_back(std::sqrt(variance));
  }
  return deviations;
}

/// Not the task's id, so that all models at the point draw alike.
Digest seed_of(const Point& point) { return Hasher().reals(point.parameters).reals(point.initial).finish(); }

/// Each variable has a stream of its own, so that the draw depends neither on the level nor on the length.
void add_noise(Series& series, double share, const Digest& seed) {
  if (share == 0) return;
  const Numbers deviations = deviations_of(series);
  for (std::size_t variable = 0; variable < deviations.size(); ++variable) {
    Random random(seed, variable);
    for (std::size_t at = variable; at < series.states.size(); at += deviations.size())
      series.states[at] += share * deviations[variable] * random.normal();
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

/// The mean over a bundle of orbits from near the start of the test part. They are as many and about as long
/// as a model's free runs, so the two exponents compare even where an orbit lingers for a long time in one
/// region.
void measure_exponent(const Batch& batch, const Point& point, const Series& series, Lesson& lesson) {
  constexpr double tolerance = 1e-7, nudge = 1e-3, most_samples = 200'000, settling_share = 0.1;
  // Over the whole time, the separation on a regular orbit gains about log 10 at most.
  constexpr double chaotic_growth = 6;
  const std::size_t test_start =
      nets::split_in_time(series.size(), {}, split_rule(batch.subject, batch.settings)).test.first;
  const std::size_t sample = std::min(test_start, series.size() - 1);
  Numbers states;
  Random random(seed_of(point), series.variables.size());
  const Numbers deviations = deviations_of(series);
  for (std::size_t run = 0; run < nets::forecast_count; ++run) {
    for (std::size_t variable = 0; variable < deviations.size(); ++variable) {
      // A variable that is close to 0 may have to keep its sign.
      const double value = series.state(sample)[variable];
      states.push_back(value + nudge * std::min(deviations[variable], std::abs(value)) * random.normal());
    }
  }
  std::vector<Point> starts;
  for (std::size_t run = 0; run < nets::forecast_count; ++run)
    starts.push_back(
        {point.parameters, std::span(states).subspan(run * deviations.size(), deviations.size())});

  const auto count = static_cast<double>(series.size());
  const double span =
      (series.times.back() - series.times.front()) * std::clamp(count, usual_samples, most_samples) / count;
  RegimeOptions options{.integration = integration_options(batch), .transient = settling_share * span};
  options.integration.t_start = series.times[sample];
  options.integration.t_end = series.times[sample] + span;
  options.integration.tolerance = tolerance;
  options.t_max = options.integration.t_end;
  Numbers exponents(starts.size(), missing);
  std::size_t chaotic = 0;
  map_regimes(*batch.subject.system, starts, options, [&](std::size_t run, const RegimeResult& result) {
    if (!result.regime || result.regime == Regime::escaped || result.spectrum.empty()) return;
    exponents[run] = result.spectrum.front().value;
    if (result.regime == Regime::chaotic || exponents[run] * span > chaotic_growth) ++chaotic;
  });
  std::erase_if(exponents, [](double exponent) { return std::isnan(exponent); });
  if (exponents.empty()) return;
  lesson.lyapunov = nets::mean_of(exponents);
  lesson.is_chaotic = 2 * chaotic > exponents.size() && lesson.lyapunov > 0;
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
  add_noise(lesson.measured, batch.settings.real("noise"), seed_of(point));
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
