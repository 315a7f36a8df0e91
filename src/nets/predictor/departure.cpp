#include "nets/predictor/departure.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "dynasweep/dynamics/sampling.hpp"

namespace dynasweep::nets {
namespace {

/// Each stretch doubles the time. A drift shows in the first few. The others tell it from a slow approach to
/// a far state, and are taken only while they are cheap.
constexpr std::size_t fewest_stretches = 5, most_stretches = 40, cheap_steps = 100'000;
constexpr std::size_t samples_in_stretch = 1000;

/// The values that one variable has taken, and how that range has grown.
struct Range {
  double width() const { return highest - lowest; }

  void extend(const Series& series, std::size_t first, std::size_t end) {
    const double before = width();
    for (std::size_t sample = first; sample < end; ++sample) {
      lowest = std::min(lowest, series.state(sample)[variable]);
      highest = std::max(highest, series.state(sample)[variable]);
    }
    earlier_gain = gain;
    gain = width() - before;
  }

  std::size_t variable;
  double lowest, highest;
  double gain = 0, earlier_gain = 0;
};

/// Of the variables that are not angles, over the first `count` samples.
std::vector<Range> ranges_of(const Series& series, std::size_t count, std::span<const double> periods) {
  std::vector<Range> ranges;
  for (std::size_t variable = 0; variable < periods.size(); ++variable) {
    if (periods[variable] != 0) continue;
    const double start = series.state(0)[variable];
    ranges.emplace_back(Range{variable, start, start}).extend(series, 0, count);
  }
  return ranges;
}

bool comes_back(const Series& sequel, const std::vector<Range>& usual) {
  for (std::size_t sample = 0; sample < sequel.size(); ++sample) {
    const auto holds = [state = sequel.state(sample)](const Range& range) {
      return state[range.variable] >= range.lowest && state[range.variable] <= range.highest;
    };
    if (std::ranges::all_of(usual, holds)) return true;
  }
  return false;
}

/// The ranges that the second half of the series widens by more than chance or rounding would.
std::vector<Range> widened(std::vector<Range> ranges, const Series& series, std::size_t half) {
  constexpr double least_share = 0.01, rounding = 1e-12;
  for (Range& range : ranges) range.extend(series, half, series.size());
  std::erase_if(ranges, [](const Range& range) {
    return range.gain <= least_share * range.width() + rounding * std::abs(range.highest);
  });
  return ranges;
}

}  // namespace

std::optional<std::string> departure(const System& system, std::span<const double> parameters,
                                     const Series& series, const IntegrationOptions& options) {
  // Even a logarithm gains the same in each stretch. What gains less and less is settling.
  constexpr double settled = 0.3, steady = 0.95;
  const double t_last = series.times.back();
  const auto half = static_cast<std::size_t>(
      std::ranges::upper_bound(series.times, std::midpoint(series.times.front(), t_last)) -
      series.times.begin());
  const std::vector<Range> usual = ranges_of(series, half, system.periods(parameters));
  std::vector<Range> growing = widened(usual, series, half);

  const bool has_radius = options.escape_radius < no_escape_radius;
  const double patience = 10 * std::max(t_last - options.t_start, system.info().horizons.series);
  const double t_limit = has_radius ? t_last + patience : HUGE_VAL;
  const auto last = series.state(series.size() - 1);
  Numbers state(last.begin(), last.end());
  IntegrationOptions onward = options;
  double t_followed = t_last;
  for (std::size_t stretch = 0; stretch < most_stretches && !growing.empty(); ++stretch) {
    if (t_followed >= t_limit) break;
    onward.t_start = t_followed;
    onward.t_end = std::min(t_limit, 2 * t_followed - options.t_start);
    const bool is_optional = stretch >= fewest_stretches && !has_radius;
    if (is_optional) onward.max_steps = cheap_steps;
    const SampledOrbit sequel = sample_orbit(
        system, {parameters, state}, even_times(onward.t_start, onward.t_end, samples_in_stretch), onward);
    if (has_radius && comes_back(sequel.series, usual)) return std::nullopt;
    if (sequel.outcome == Outcome::escaped) return "the orbit is on its way out at t_end: " + sequel.message;
    if (sequel.outcome == Outcome::step_limit && is_optional) break;
    if (sequel.outcome != Outcome::reached_end) return std::nullopt;
    for (Range& range : growing) range.extend(sequel.series, 0, samples_in_stretch);
    std::erase_if(growing, [](const Range& range) { return range.gain <= settled * range.earlier_gain; });
    std::ranges::copy(sequel.series.state(samples_in_stretch - 1), state.begin());
    t_followed = onward.t_end;
  }
  const auto drifting = std::ranges::find_if(
      growing, [](const Range& range) { return range.gain >= steady * range.earlier_gain; });
  if (has_radius || drifting == growing.end()) return std::nullopt;
  return fmt::format(
      "{} drifts away for good, and is {:.3g} at t = {:.3g}; to fit it anyway, give an escape_radius",
      series.variables[drifting->variable], state[drifting->variable], t_followed);
}

}  // namespace dynasweep::nets
