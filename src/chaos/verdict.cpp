// Every threshold here is a pure number: a log of the tangent's growth, a count of turns, or a distance in
// units of the orbit's extent. None depends on a system's scales of time or space.

#include "dynasweep/chaos/verdict.hpp"

#include <algorithm>
#include <cmath>

namespace dynasweep {
namespace {

// Marks in the time after the transient.
constexpr std::size_t end = segment_count;
constexpr std::size_t half = end / 2;
constexpr std::size_t three_quarters = end - end / 4;

/// A change of the log growth within this can come from the speed varying along a regular orbit.
constexpr double wobble = 3;

class Judge {
 public:
  Judge(const OrbitHistory& history, bool forced, double tolerance)
      : history_(history),
        forced_(forced),
        tolerance_(tolerance),
        earlier_(history.returns.front()),
        later_(history.returns.back()) {}

  bool is_fixed_point() const {
    if (is_departing()) return false;
    const double size = magnitude(end);
    constexpr double ordinary_size = 0.01;
    const double unit = std::min(1.0, magnitude(0) / ordinary_size);
    const double late = history_.extent(end, end);
    const double whole = history_.extent(0, end);
    // Within a very short horizon any orbit moves little, so being still needs a second sign.
    const bool still = late <= 1e3 * tolerance_ * (unit + size);
    if (still && (whole <= 1e-14 * size || late < 1e-3 * whole || growth(0, end) < -wobble ||
                  (passes() > 0 && late <= 1e-12 * size)))
      return true;
    // Without a force, a tangent can only keep shrinking where the orbit comes to rest.
    return !forced_ && late < 0.02 * history_.extent(half, half) && growth(half, three_quarters) < -2 &&
           growth(three_quarters, end) < -2;
  }

  bool is_periodic() const {
    const double same = same_state_distance(tolerance_);
    // Two returns are no accident, even on an unstable cycle.
    if (earlier_.closest <= same && later_.closest <= same) return true;
    if (conservative() || growth(three_quarters, end) > wobble) return false;
    const bool closing_in = later_.closest < 0.01 * earlier_.closest &&
                            later_.closest * static_cast<double>(later_.passes) < 1e-3;
    return later_.closest <= same || closing_in;
  }

  bool is_chaotic() const {
    // The tangent of a spiral that grows, or of a drift, grows too.
    const bool recurrent =
        passes() > 0 && history_.extent(three_quarters + 1, end) < 3 * history_.extent(1, three_quarters);
    const double sustained = std::min(total_growth(end - 1), total_growth(end));
    if (!has_room_for_two_frequencies() || !recurrent || history_.megno < 4 ||
        sustained - shear_allowance() < 8)
      return false;
    // Conservative chaos may stick near a torus for long; dissipative chaos that has stopped was a transient.
    return conservative() || (growth(three_quarters, end) > wobble && growth(end - 2, end) > 0);
  }

  /// Whether a variable has grown a millionfold since the transient, and in every segment of the second half.
  bool is_running_away() const {
    const auto reach = [&](std::size_t i, std::size_t mark) {
      return std::max(-history_.lowest(i, mark, mark), history_.highest(i, mark, mark));
    };
    for (std::size_t i = 0; i < dimension(); ++i) {
      bool grows = reach(i, end) > 1e6 * reach(i, 1) && reach(i, end) >= magnitude(0);
      for (std::size_t mark = half; mark < end; ++mark)
        grows = grows && reach(i, mark + 1) > 1.5 * reach(i, mark);
      if (grows) return true;
    }
    return false;
  }

  bool is_quasiperiodic() const {
    if (!has_room_for_two_frequencies() && !forced_ && later_.angles.size() < 2) return false;
    if (passes() < 6 || is_spreading()) return false;
    if (conservative()) return history_.megno < 2.5 && grows_at_most_linearly() && range_drift() < 0.25;
    const bool neutral = std::abs(growth(half, end)) < wobble && range_drift() < 0.05;
    // On a torus the closest of n returns misses by about 1 / n. Much closer, the orbit is nearing a cycle.
    const double miss = later_.closest * static_cast<double>(later_.passes);
    if (forced_) {
      // A tangent that has died away leaves only the force's own frequencies.
      const bool entrained = growth(0, half) < -20 && range_drift() < 0.25;
      return (neutral && miss > 1e-3) ||
             (entrained && std::min(earlier_.closest, later_.closest) > 10 * same_state_distance(tolerance_));
    }
    const bool second_neutral = history_.segments.back().growth.size() < 2 || growth(half, end, 1) > -wobble;
    return neutral && second_neutral && miss > 0.02 && later_.closest > 0.2 * earlier_.closest;
  }

 private:
  std::size_t dimension() const { return history_.segments.back().lowest.size(); }
  bool has_room_for_two_frequencies() const { return dimension() + (forced_ ? 1 : 0) >= 3; }
  bool conservative() const { return std::abs(history_.divergence) * history_.span() < 1; }
  std::size_t passes() const { return earlier_.passes + later_.passes; }

  double total_growth(std::size_t mark) const { return history_.segments[mark].growth[0]; }
  double growth(std::size_t from, std::size_t to, std::size_t tangent = 0) const {
    return history_.segments[to].growth[tangent] - history_.segments[from].growth[tangent];
  }

  /// Chaos that is only starting to show makes the tangent outgrow the time between the first quarter and the
  /// end. The greatest of several marks smooths over its wobble.
  bool grows_at_most_linearly() const {
    constexpr std::size_t quarter = end / 4;
    double early = total_growth(0);
    for (std::size_t mark = 1; mark <= quarter; ++mark) early = std::max(early, total_growth(mark));
    const double late = std::max({total_growth(end - 2), total_growth(end - 1), total_growth(end)});
    const double linear = std::log((history_.segments[end].t_stop - history_.t_start) /
                                   (history_.segments[quarter].t_stop - history_.t_start));
    return late - early < linear + 0.8 && total_growth(end) - shear_allowance() < 5;
  }

  /// On a torus the tangent grows in proportion to the turns made, of which the passes saw about half.
  double shear_allowance() const { return std::log(2 * static_cast<double>(passes()) + 1); }

  /// The largest magnitude of any variable, from that segment on.
  double magnitude(std::size_t first) const {
    double size = 0;
    for (std::size_t i = 0; i < dimension(); ++i)
      size = std::max({size, -history_.lowest(i, first, end), history_.highest(i, first, end)});
    return size;
  }

  bool winds(std::size_t variable) const { return std::ranges::count(later_.angles, variable) > 0; }

  /// Whether some variable, however small, is gathering speed: the orbit only lingers near a saddle.
  bool is_departing() const {
    const Segment &before = history_.segments[end - 1], &last = history_.segments[end];
    for (std::size_t i = 0; i < dimension(); ++i) {
      const double range = history_.range(i, end, end), earlier_range = history_.range(i, end - 1, end - 1);
      const double rounding = 1e-13 * std::abs(before.highest[i]) + 1e-300;
      const bool speeds_up = earlier_range > rounding && range > 1.01 * earlier_range;
      const bool one_way = last.lowest[i] >= before.highest[i] || last.highest[i] <= before.lowest[i];
      const bool spirals_out =
          growth(three_quarters, end) > 1 && range > 2 * history_.range(i, three_quarters, three_quarters);
      if (speeds_up && (one_way || spirals_out)) return true;
    }
    return false;
  }

  /// Whether a variable's range widens in every quarter of the time, as in a resonance. Free orbits can have
  /// slow beats, so they are allowed more.
  bool is_spreading() const {
    const double factor = forced_ ? 1.01 : 1.25;
    constexpr std::size_t quarter = end / 4;
    for (std::size_t i = 0; i < dimension(); ++i) {
      bool widens = !winds(i);
      for (std::size_t mark = quarter; mark < end; mark += quarter) {
        widens = widens && history_.range(i, mark + 1, mark + quarter) >
                               factor * history_.range(i, mark + 1 - quarter, mark);
      }
      if (widens) return true;
    }
    return false;
  }

  /// How far the ends of a variable's range moved from the first half of the time to the second, as a share
  /// of that range; the most of any variable.
  double range_drift() const {
    double least_range = 0;
    for (std::size_t i = 0; i < dimension(); ++i)
      least_range = std::max(least_range, 1e-3 * (winds(i) ? 1 : history_.range(i, 1, end)));
    double drift = 0;
    for (std::size_t i = 0; i < dimension(); ++i) {
      if (winds(i)) continue;
      const double range = std::max(history_.range(i, 1, end), least_range);
      drift = std::max({drift,
                        std::abs(history_.highest(i, 1, half) - history_.highest(i, half + 1, end)) / range,
                        std::abs(history_.lowest(i, 1, half) - history_.lowest(i, half + 1, end)) / range});
    }
    return drift;
  }

  const OrbitHistory& history_;
  bool forced_;
  double tolerance_;
  const Return& earlier_;
  const Return& later_;
};

}  // namespace

const Words& regime_names() {
  static const Words names{"fixed_point", "periodic", "quasiperiodic", "chaotic", "escaped", "undecided"};
  return names;
}

double same_state_distance(double tolerance) { return std::clamp(1e3 * tolerance, 1e-7, 1e-3); }

bool is_running_away(const OrbitHistory& history) { return Judge(history, false, 0).is_running_away(); }

Regime judge_regime(const OrbitHistory& history, bool forced, double tolerance) {
  const Judge judge(history, forced, tolerance);
  if (judge.is_fixed_point()) return Regime::fixed_point;
  if (judge.is_periodic()) return Regime::periodic;
  if (judge.is_chaotic()) return Regime::chaotic;
  if (judge.is_quasiperiodic()) return Regime::quasiperiodic;
  return Regime::undecided;
}

}  // namespace dynasweep
