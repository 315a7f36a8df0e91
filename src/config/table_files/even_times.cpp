#include "config/table_files/even_times.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>

namespace dynasweep::config {
namespace {

using PlaceOf = std::function<Location(std::size_t sample)>;

double median_step(std::span<const double> times) {
  std::vector<double> steps(times.size() - 1);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = times[i + 1] - times[i];
  const auto middle = steps.begin() + static_cast<std::ptrdiff_t>((steps.size() - 1) / 2);
  std::nth_element(steps.begin(), middle, steps.end());
  return *middle;
}

void refuse_jumps(std::span<const double> times, const PlaceOf& place_of) {
  // Two swapped rows begin with a long step, so reversals are looked for first.
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (times[i] > times[i - 1]) continue;
    throw InputError(place_of(i),
                     times[i] == times[i - 1]
                         ? fmt::format("the time {} repeats; times must increase", times[i])
                         : fmt::format("the time goes back from {} to {}", times[i - 1], times[i]));
  }
  if (!std::isfinite(times.back() - times.front())) throw InputError(place_of(0), "the times span too much");
  // One missing row doubles a step. Rounding, at its coarsest, makes steps of 2 and 3 units.
  constexpr double jump = 1.6;
  const double usual = median_step(times);
  for (std::size_t i = 1; i < times.size(); ++i) {
    const double step = times[i] - times[i - 1];
    if (step < jump * usual && usual < jump * step) continue;
    throw InputError(place_of(i),
                     fmt::format("{} in time from {} to {}, where the usual step is {:.6g}; the samples "
                                 "must be evenly spaced",
                                 step > usual ? "a gap" : "a short step", times[i - 1], times[i], usual));
  }
}

/// The last decimal place that the times around a sample use. It is 0 if that is far finer than a step, or so
/// coarse that any rounding would have shown as a jump.
double last_place(std::span<const double> times, std::size_t sample, double step) {
  constexpr std::size_t reach = 3;
  const auto nearby =
      times.first(std::min(sample + reach + 1, times.size())).subspan(sample - std::min(sample, reach));
  double place = std::pow(10.0, std::floor(std::log10(step)));
  for (int finer = 0; finer < 3; ++finer, place /= 10) {
    const auto is_multiple = [&](double time) {
      return std::abs(time / place - std::round(time / place)) < 1e-3;
    };
    if (std::all_of(nearby.begin(), nearby.end(), is_multiple)) return place < step / 2 ? place : 0;
  }
  return 0;
}

}  // namespace

void make_evenly_spaced(std::span<double> times, const PlaceOf& place_of) {
  refuse_jumps(times, place_of);
  const std::size_t last = times.size() - 1;
  const double start = times.front();
  const double step = (times.back() - start) / static_cast<double>(last);
  const auto even = [&](std::size_t sample) { return start + static_cast<double>(sample) * step; };

  // Single precision and a clock's jitter leave errors that no decimal place shows.
  const double jitter = 0.02 * step;
  const double at_ends = std::max(last_place(times, 0, step), last_place(times, last, step));
  std::size_t worst = 0;
  double worst_error = 0;
  for (std::size_t i = 1; i < last; ++i) {
    const double error = std::abs(times[i] - even(i));
    if (error <= std::max(jitter, worst_error)) continue;
    if (error <= jitter + std::max(at_ends, last_place(times, i, step))) continue;
    worst = i;
    worst_error = error;
  }
  if (worst > 0) {
    throw InputError(place_of(worst),
                     fmt::format("the time is {}, where even steps of {:.6g} would give {:.8g}; the "
                                 "samples must be evenly spaced",
                                 times[worst], step, even(worst)));
  }
  for (std::size_t i = 1; i < last; ++i) times[i] = even(i);
}

}  // namespace dynasweep::config
