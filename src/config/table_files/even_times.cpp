#include "config/table_files/even_times.hpp"

#include <algorithm>
#include <array>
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

void refuse_reversals(std::span<const double> times, const PlaceOf& place_of) {
  // Two swapped rows begin with a long step, so reversals are looked for first.
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (times[i] > times[i - 1]) continue;
    throw InputError(place_of(i),
                     times[i] == times[i - 1]
                         ? fmt::format("the time {} repeats; times must increase", times[i])
                         : fmt::format("the time goes back from {} to {}; sort the rows, oldest first",
                                       times[i - 1], times[i]));
  }
  if (!std::isfinite(times.back() - times.front())) throw InputError(place_of(0), "the times span too much");
}

std::vector<std::size_t> find_gaps(std::span<const double> times, double usual, const PlaceOf& place_of) {
  // One missing row doubles a step. Rounding, at its coarsest, makes steps of 2 and 3 units.
  constexpr double jump = 1.6;
  // So many long steps in a row are another rate of sampling.
  constexpr std::size_t most_in_a_row = 20;
  std::vector<std::size_t> gaps;
  const auto refuse = [&](std::size_t i, std::string_view what) {
    throw InputError(place_of(i),
                     fmt::format("{} in time from {} to {}, where the usual step is {:.6g}; the samples "
                                 "must be evenly spaced",
                                 what, times[i - 1], times[i], usual));
  };
  for (std::size_t i = 1; i < times.size(); ++i) {
    const double step = times[i] - times[i - 1];
    if (usual >= jump * step) refuse(i, "a short step");
    if (step < jump * usual) continue;
    gaps.push_back(i);
    if (gaps.size() > most_in_a_row && gaps[gaps.size() - 1 - most_in_a_row] == i - most_in_a_row)
      refuse(i - most_in_a_row, "the first of many long steps");
  }
  return gaps;
}

/// Months and days as fractions of a year. They are as uneven as the calendar.
bool are_decimal_years(std::span<const double> times, double step) {
  constexpr std::array steps_in_a_year{4.0, 12.0, 52.18, 365.25};
  return times.front() >= 1000 && times.back() <= 3000 &&
         std::ranges::any_of(steps_in_a_year,
                             [&](double count) { return std::abs(step * count - 1) < 0.02; });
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

/// Of a stretch without gaps. `mean_step` is that of all stretches.
void even_out(std::span<double> times, double mean_step, bool is_lenient, const PlaceOf& place_of) {
  const std::size_t last = times.size() - 1;
  if (last == 0) return;
  const double start = times.front();
  const double step = (times.back() - start) / static_cast<double>(last);
  const auto even = [&](std::size_t sample) { return start + static_cast<double>(sample) * step; };
  // Rounding can move each end by a good part of a step.
  if (std::abs(step - mean_step) > mean_step * (0.02 + 0.7 / static_cast<double>(last))) {
    throw InputError(
        place_of(0),
        fmt::format("the step is {:.6g} from here on, and {:.6g} in all; the samples must be evenly spaced",
                    step, mean_step));
  }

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
  if (worst > 0 && !is_lenient) {
    throw InputError(place_of(worst),
                     fmt::format("the time is {}, where even steps of {:.6g} would give {:.8g}; the "
                                 "samples must be evenly spaced",
                                 times[worst], step, even(worst)));
  }
  for (std::size_t i = 1; i < last; ++i) times[i] = even(i);
}

}  // namespace

std::vector<std::size_t> make_evenly_spaced(std::span<double> times, const PlaceOf& place_of) {
  refuse_reversals(times, place_of);
  std::vector<std::size_t> gaps = find_gaps(times, median_step(times), place_of);
  double covered = times.back() - times.front();
  for (const std::size_t gap : gaps) covered -= times[gap] - times[gap - 1];
  const double step = covered / static_cast<double>(times.size() - 1 - gaps.size());
  const bool is_lenient = are_decimal_years(times, step);
  for (std::size_t index = 0; index <= gaps.size(); ++index) {
    const std::size_t first = index == 0 ? 0 : gaps[index - 1];
    const std::size_t end = index == gaps.size() ? times.size() : gaps[index];
    even_out(times.subspan(first, end - first), step, is_lenient,
             [&](std::size_t sample) { return place_of(first + sample); });
  }
  return gaps;
}

}  // namespace dynasweep::config
