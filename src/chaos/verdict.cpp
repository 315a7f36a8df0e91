#include "verdict.hpp"

#include <algorithm>
#include <cmath>

namespace dynasweep {
namespace chaos {
namespace {

// Marks in the window.
constexpr std::size_t end = segment_count, half = end / 2, quarter = end / 4;

/// A change of the log growth within this can come from the speed varying along a regular orbit.
constexpr double wobble = 3;
/// The excess growth of a torus is below this.
constexpr double most_regular_excess = 0.5;
/// A motion within this many of a step's allowed errors may be nothing but those.
constexpr double jitter = 30;

bool winds(const Evidence& evidence, std::size_t variable) {
  return evidence.history.motion(variable, 1, evidence.history.last()).range() > evidence.periods[variable];
}

/// The turns of each variable that makes any, in increasing order.
Numbers turns_of_each(const Evidence& evidence) {
  Numbers turns;
  for (std::size_t i = 0; i < evidence.periods.size(); ++i) {
    const Motion motion = evidence.history.motion(i, 1, evidence.history.last());
    const double count = std::max(motion.maxima, std::floor(motion.range() / evidence.periods[i]));
    if (count > 0 && motion.range() > jitter * motion.noise) turns.push_back(count);
  }
  std::ranges::sort(turns);
  return turns;
}

/// By the theorem of Poincare and Bendixson, a flow in the plane has neither tori nor chaos.
std::size_t freedom_of(const Evidence& evidence) {
  const std::size_t phases = evidence.has_forcing_period ? 1 : evidence.is_driven ? 2 : 0;
  return evidence.periods.size() + phases;
}

/// How much more the tangent grew from the window's first quarter to its last than it would in proportion to
/// the time, as it does on a torus. The logs are averaged over each quarter, which removes their wobble.
double excess_growth(const OrbitHistory& history) {
  const auto mean_excess = [&](std::size_t from) {
    double integral = 0;
    for (std::size_t k = from + 1; k <= from + quarter; ++k) integral += history.segments[k].growth_integral;
    const double start = history.elapsed(from), stop = history.elapsed(from + quarter);
    return integral / (stop - start) - std::log((start + stop) / 2);
  };
  return mean_excess(end - quarter) - mean_excess(0);
}

/// How far the ends of a variable's range moved between the window's halves, as a share of the range; the
/// most of any variable that neither winds nor has died away.
double range_drift(const Evidence& evidence) {
  constexpr double died_away = 1e-6;
  const OrbitHistory& history = evidence.history;
  double drift = 0;
  for (std::size_t i = 0; i < evidence.periods.size(); ++i) {
    const Motion early = history.motion(i, 1, half), late = history.motion(i, half + 1, end);
    const double range = history.motion(i, 1, end).range();
    const bool is_gone =
        late.range() < early.range() && range < died_away * history.motion(i, 0, end).range();
    if (winds(evidence, i) || is_gone || range <= jitter * late.noise) continue;
    drift = std::max({drift, std::abs(late.highest - early.highest) / range,
                      std::abs(late.lowest - early.lowest) / range});
  }
  return drift;
}

/// An orbit that creeps towards a cycle, as at a period doubling, passes closest after one period and ever
/// further off from then on. One on a torus comes closer again later, or is seen to be on its way round.
bool goes_round(const Returns& returns) {
  constexpr double first_passes = 32, late_share = 0.2, least_way = 0.05;
  const double rounds = returns.passes / returns.closest_pass;
  return returns.closest_pass > std::min(first_passes, late_share * returns.passes) ||
         returns.closest * rounds > least_way;
}

}  // namespace

double Evidence::turns() const {
  const Numbers each = turns_of_each(*this);
  return each.empty() ? 0 : each[(each.size() - 1) / 2];
}

std::optional<std::size_t> Evidence::winding_angle() const {
  for (std::size_t i = 0; i < periods.size(); ++i) {
    if (winds(*this, i)) return i;
  }
  return std::nullopt;
}

bool Evidence::keeps_volume() const { return std::abs(history.log_volume()) < 1; }

double Evidence::time_at_rest() const {
  // Shares of the whole range that the variable has had, and of its size.
  constexpr double still = 1e-7, calmed = 1e-3, rounding = 1e-14;
  // Near a pole the steps shrink, and the marks come with hardly any time between them.
  constexpr double least_share_of_time = 0.1;
  const std::size_t last = history.last();
  if (last < quarter) return 0;
  const auto is_still_from = [&](std::size_t first) {
    for (std::size_t i = 0; i < periods.size(); ++i) {
      const Motion late = history.motion(i, first, last);
      const double whole = history.motion(i, 0, last).range(), size = std::max(late.highest, -late.lowest);
      const double noise = jitter * std::min(late.noise, history.segments[first].variables[i].noise);
      const bool is_noise = late.range() <= noise && (late.range() < calmed * whole || size <= noise);
      // A variable that is tiny but multiplying, as after a deep dip, will not stay so.
      const double size_before = history.segments[first - 1].variables[i].last;
      // Rounding makes one that slides along a switch creep too.
      const bool multiplies = history.segments[last].lost_dimensions == 0 && late.maxima == 0 &&
                              late.last * size_before >= 0 &&
                              std::abs(late.last) > (1 + calmed) * std::abs(size_before);
      if (!is_noise && late.range() > rounding * size && (late.range() > still * whole || multiplies))
        return false;
    }
    return true;
  };
  std::size_t first = last - quarter + 1;
  if (!is_still_from(first)) return 0;
  while (first > 1 && is_still_from(first - 1)) --first;
  const double rest = history.elapsed(last) - history.elapsed(first - 1);
  return rest >= least_share_of_time * history.elapsed(last) ? rest : 0;
}

bool Evidence::is_stretching() const {
  return history.growth(history.last() - std::min(history.last(), quarter), history.last()) > wobble;
}

bool Evidence::may_grow_by_errors(double steps, double tolerance) const {
  // Integrable orbits have shown up to a third of this.
  constexpr double margin = 3;
  const double excess = excess_growth(history);
  return excess > most_regular_excess && excess < margin * std::sqrt(tolerance) * steps;
}

bool Evidence::is_chaotic() const {
  // A regular orbit near a separatrix can exceed the proportion by a few of these logs.
  constexpr double least_excess = 6, least_turns = 8;
  // The tangent of a spiral that widens grows too.
  constexpr double most_range_drift = 0.45;
  if (freedom_of(*this) < 3 || turns() < least_turns) return false;
  // Conservative chaos may stick near a torus for long, or wander on; dissipative chaos that has stopped was
  // a transient.
  const bool lasts = keeps_volume() || (is_stretching() && history.growth(end - 2, end) > 0);
  return lasts && excess_growth(history) > least_excess && range_drift(*this) < most_range_drift;
}

bool Evidence::is_quasiperiodic(const Returns& earlier, const Returns& later) const {
  constexpr double least_turns = 24;
  // Coming back near the anchor shows that even the slowest motion has gone round. Between angles that all
  // wind fast a slow beat shows in nothing else, so there the comebacks are its turns.
  constexpr double near = 0.2, least_comebacks = 5;
  const bool recurs = std::min(earlier.closest, later.closest) < near &&
                      (!winding_angle() || earlier.comebacks + later.comebacks >= least_comebacks);
  const auto angles = std::ranges::count_if(periods, [](double period) { return std::isfinite(period); });
  const Numbers each = turns_of_each(*this);
  if (each.empty() || each.front() < least_turns || (freedom_of(*this) < 3 && angles == 0)) return false;
  if (!recurs || excess_growth(history) > most_regular_excess) return false;
  // Free orbits have slow beats; an attractor that is still changing has not been reached.
  constexpr double beat = 0.15, settled = 0.02;
  if (keeps_volume()) return range_drift(*this) < beat;
  // On a torus the closest of n returns misses by about 1 / n. Much closer, and closer than before, the orbit
  // is nearing a cycle.
  constexpr double least_miss = 0.02;
  const bool keeps_missing =
      later.closest > earlier.closest ||
      std::max(earlier.closest * earlier.passes, later.closest * later.passes) > least_miss;
  // Only a force of several frequencies can make a torus on which the tangent dies away.
  const bool is_neutral = history.growth(0, end) > -wobble || (is_driven && !has_forcing_period);
  return keeps_missing && (goes_round(earlier) || goes_round(later)) && is_neutral &&
         range_drift(*this) < settled;
}

}  // namespace chaos

const Words& regime_names() {
  static const Words names{"fixed_point", "periodic", "quasiperiodic", "chaotic", "escaped", "undecided"};
  return names;
}

}  // namespace dynasweep
