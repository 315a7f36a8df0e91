#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/jobs/integration_settings.hpp"
#include "predictor_series.hpp"

namespace dynasweep::jobs {
namespace {

constexpr double most_samples = 1e8;
constexpr double most_ode45_samples = 50'000;
/// On the paper's orbit, ode45 sampling gives about the paper's number of points with this.
constexpr double ode45_tolerance = 1.5e-13;
constexpr std::size_t fewest_free_steps = 10'000, most_free_steps = 200'000;

std::vector<SettingSpec> measurement_settings() {
  using enum SettingType;
  return {
      {"samples", integer, "use only this many rows, from the first; by default all", std::nullopt, {1, 1e9}},
      {"lookback",
       integer,
       "the samples after a gap that are not scored, so that models with an embedding share their targets; "
       "by default up to 64",
       std::nullopt,
       {0, 1e8}},
      {"lyapunov", real, "the source's largest Lyapunov exponent, if you know it, for forecast_lyapunov",
       std::nullopt, positive}};
}

std::vector<SettingSpec> orbit_settings(const SystemInfo& system) {
  using enum SettingType;
  std::vector<SettingSpec> specs{
      {"sampling",
       word,
       "even times (by default), or four points in each step of the integrator, as MATLAB's ode45 gives",
       std::nullopt,
       {},
       {"even", "ode45"}},
      {"samples",
       integer,
       "points of the orbit; auto, the default, keeps the time step whatever t_end is; with ode45 sampling a "
       "limit that thins them, by default 50000",
       std::nullopt,
       {1, most_samples},
       {"auto"}}};
  for (SettingSpec& spec : integration_settings(system, system.horizons.series, std::nullopt)) {
    if (spec.name == "tolerance")
      spec.help += fmt::format("; by default {}, and {} with ode45 sampling", IntegrationOptions{}.tolerance,
                               ode45_tolerance);
    specs.push_back(std::move(spec));
  }
  return specs;
}

void resolve_orbit(const SystemInfo& system, Settings& settings) {
  require_forward_time(settings);
  require_transient_before_end(settings);
  settings.set_default("sampling", "even");
  const bool even = settings.is("sampling", "even");
  settings.set_default("tolerance", even ? IntegrationOptions{}.tolerance : ode45_tolerance);
  settings.set_default("samples", "auto");
  if (!settings.is("samples", "auto")) return;
  if (!even) return settings.set("samples", most_ode45_samples);
  // A system with a horizon of its own has said what its time scale is. Otherwise each orbit must show it.
  if (system.horizons.series == Horizons{}.series) return;
  const double horizons = (time_span(settings) - settings.real("transient")) / system.horizons.series;
  settings.set("samples",
               std::clamp(1 + std::round(horizons * (usual_samples - 1)), fewest_auto_samples, most_samples));
}

void resolve_measurements(const Subject& subject, Settings& settings) {
  const std::size_t rows = subject.data->size() - first_row(subject, settings);
  if (rows == 0)
    throw SettingError("transient", fmt::format("transient leaves nothing of '{}'", subject.name()));
  settings.set_default("samples", static_cast<double>(rows));
  if (settings.count("samples") > rows) {
    throw SettingError("samples", fmt::format("samples is {}, but '{}' has only {} rows{}",
                                              settings.count("samples"), subject.name(), rows,
                                              rows < subject.data->size() ? " after the transient" : ""));
  }
}

void check_split(const Settings& settings) {
  const auto& parts = std::get<Numbers>(settings.value("split"));
  const bool are_shares = std::ranges::all_of(parts, [](double part) { return part < 1; });
  const bool are_counts =
      std::ranges::all_of(parts, [](double part) { return part > 1 && part == std::floor(part); });
  if (parts.size() != 3 || !(are_shares || are_counts)) {
    throw SettingError("split",
                       "split takes three shares, as in [0.7, 0.15, 0.15], or three counts of samples, for "
                       "training, validation and the test");
  }
  constexpr double rounding = 1e-6, percent = 100;
  const double sum = parts[0] + parts[1] + parts[2];
  if (are_shares && sum > 1 + rounding)
    throw SettingError("split", fmt::format("the shares of split add up to {:g}, which is more than 1", sum));
  const bool is_known = !settings.is("samples", "auto");
  if (are_counts && is_known && sum > settings.real("samples"))
    throw SettingError("split", fmt::format("split counts {} samples, and the series has only {}", sum,
                                            settings.count("samples")));
  if (are_counts && sum == percent && !(is_known && settings.real("samples") == percent)) {
    throw SettingError("split",
                       "split would count 100 samples in all; write percentages as shares, as in [0.7, 0.15, "
                       "0.15], or add 'samples: 100'");
  }
}

}  // namespace

std::vector<SettingSpec> series_settings(const Subject& subject) {
  using enum SettingType;
  std::vector<SettingSpec> specs{
      {"observe",
       words,
       "the variables that the model sees and predicts; by default all",
       std::nullopt,
       {},
       subject.variables()},
      {"noise",
       real,
       "Gaussian noise on the samples, as a share of each variable's standard deviation",
       0.0,
       {0, 1e3}},
      {"transient", real, "the time that is left out at the start", 0.0, not_negative},
      {"split", reals, "the shares, or the counts, of the samples for training, validation and the test",
       Numbers{0.7, 0.15, 0.15}, positive},
      {"free_run",
       integer,
       fmt::format("the steps of each free run; auto is the series' length, from {} to {}; 0 skips the "
                   "long-run scores",
                   fewest_free_steps, most_free_steps),
       "auto",
       {0, 1e7},
       {"auto"}}};
  for (SettingSpec& spec : subject.system ? orbit_settings(subject.system->info()) : measurement_settings())
    specs.push_back(std::move(spec));
  return specs;
}

void resolve_series(const Subject& subject, const nets::InputWindow& window, Settings& settings) {
  if (settings.has("observe")) settings.set("observe", Observation(subject.variables(), settings).names());
  if (subject.system) {
    resolve_orbit(subject.system->info(), settings);
  } else {
    resolve_measurements(subject, settings);
  }
  check_split(settings);
  if (settings.is("samples", "auto")) return;
  const nets::SplitRule rule = split_rule(subject, settings);
  if (nets::split_in_time(settings.count("samples"), window, rule).is_usable()) return;
  const std::size_t gaps = rule.gaps.samples.size();
  throw SettingError(
      window.reach() > 0 ? "embedding" : "samples",
      fmt::format("{} samples{} are too few: with embedding {} and delay {}, the training, validation or "
                  "test part has no example{}",
                  settings.count("samples"), gaps > 0 ? fmt::format(" in {} stretches", gaps + 1) : "",
                  window.embedding, window.delay,
                  gaps > 0 ? "; 'time: none' in 'data' joins rows across missing times" : ""));
}

Settings with_short_series(const Subject& subject, const Settings& settings) {
  constexpr double longest = 50'000;
  // Where the orbit decides the samples, only the whole of it tells how many they are.
  if (settings.is("samples", "auto")) return settings;
  Settings brief = subject.system ? shortened(settings, subject.system->info().horizons.series) : settings;
  if (settings.real("samples") > longest) {
    brief.set("samples", longest);
    brief.set("delay", 1.0);
    const nets::SplitRule usual;
    brief.set("split", Numbers(usual.parts.begin(), usual.parts.end()));
  }
  if (free_run_steps(brief, 0) > fewest_free_steps) brief.set("free_run", "auto");
  return brief;
}

double expected_samples(const Subject& subject, const Settings& settings) {
  if (settings.is("samples", "auto")) return usual_samples;
  if (!settings.is("sampling", "ode45")) return settings.real("samples");
  const double per_event = 24 * std::pow(ode45_tolerance / settings.real("tolerance"), 1.0 / 8);
  return std::min(settings.real("samples"),
                  100 + per_event * subject.system->info().events_per_time * time_span(settings));
}

std::size_t first_row(const Subject& subject, const Settings& settings) {
  const Numbers& times = subject.data->times;
  return static_cast<std::size_t>(
      std::ranges::lower_bound(times, times.front() + settings.real("transient")) - times.begin());
}

nets::SplitRule split_rule(const Subject& subject, const Settings& settings) {
  nets::SplitRule rule;
  std::ranges::copy(std::get<Numbers>(settings.value("split")), rule.parts.begin());
  if (subject.system) return rule;
  if (settings.has("lookback")) rule.lookback = settings.count("lookback");
  const std::size_t first = first_row(subject, settings);
  for (const std::size_t gap : subject.gaps) {
    if (gap > first) rule.gaps.samples.push_back(gap - first);
  }
  return rule;
}

std::size_t free_run_steps(const Settings& settings, std::size_t samples) {
  return settings.is("free_run", "auto") ? std::clamp(samples, fewest_free_steps, most_free_steps)
                                         : settings.count("free_run");
}

}  // namespace dynasweep::jobs
