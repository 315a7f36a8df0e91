// Follows each orbit from mark to mark, and judges it at each. With a `t_end` the marks split the time
// evenly, and only the last is judged. Without one they come after ever more steps, which is a clock in the
// orbit's own units, and the window slides along to keep the last three quarters of the time.

#include "dynasweep/chaos/regime.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "cycle_meter.hpp"
#include "drift_watch.hpp"
#include "dynasweep/dynamics/lane_integrator.hpp"
#include "equilibrium.hpp"
#include "orbit_meter.hpp"
#include "return_watch.hpp"
#include "spectrum.hpp"
#include "verdict.hpp"

namespace dynasweep {
namespace chaos {
namespace {

/// Weak chaos takes this many turns to show, and most chaotic transients are over by then.
constexpr double least_turns = 500;
/// The budget of an orbit without a `t_end`. The steps bound one whose turns are few and long.
constexpr double most_turns = 10'000, most_steps = 3e6;
/// A drift that lasts this many doublings of the time is for good. So is a shorter one that outlasts the
/// budget, or takes the equations beyond what doubles can hold.
constexpr double endless_drift = 100, lasting_drift = 5;
/// In logs: a growth of the tangent that brings out any rounding error.
constexpr double decisive_growth = 50;
/// An orbit whose growth may be that of its errors starts again at this share of the tolerance, unless that
/// is at the second already.
constexpr double tightening = 0.01, tightest_tolerance = 2e-13;

/// Whether the slopes near the start change over a period of the force, which may have an amplitude of 0.
bool feels_force(const System& system, const Point& point, double period) {
  constexpr int phases = 32;
  // A switch can hide the force between the phases, or at this state.
  if (!system.flow().switches().empty()) return true;
  std::vector<long double> state(point.initial.begin(), point.initial.end()), first(state.size()),
      slopes(state.size());
  // A force that multiplies a variable does not show where that is zero.
  for (long double& value : state) value = value == 0 ? 0.3L : 1.01L * value;
  auto slopes_at = system.extended_slopes(point.parameters);
  slopes_at(0, state, first);
  for (int k = 1; k < phases; ++k) {
    slopes_at(period * k / phases, state, slopes);
    if (slopes != first) return true;
  }
  return false;
}

using Deliver = std::function<void(std::size_t, const RegimeResult&)>;

class RegimeObserver final : public OrbitObserver {
 public:
  RegimeObserver(Lanes& lanes, std::span<const Point> points, const RegimeOptions& options,
                 const Deliver& deliver)
      : lanes_(lanes),
        points_(points),
        options_(options),
        deliver_(deliver),
        t_start_(options.integration.t_start),
        has_radius_(options.integration.escape_radius < no_escape_radius),
        meter_(lanes),
        watch_(lanes),
        next_mark_(lanes.add_state<Mark>()) {}

  /// A variable that starts at zero and is a factor of its own slope stays there, however unstable that is.
  /// The first tangents stay with it, so that they judge the orbit that is followed.
  void place(std::size_t lane) override {
    const auto is_frozen = [&](std::size_t i) { return lanes_.values.get(lane, i) == 0; };
    const auto frozen =
        static_cast<std::size_t>(std::ranges::count_if(lanes_.flow.self_limiting(), is_frozen));
    for (const std::size_t i : lanes_.flow.self_limiting()) {
      for (std::size_t k = 1; is_frozen(i) && k <= std::min(lanes_.tangents, lanes_.dimension - frozen); ++k)
        lanes_.values.set(lane, k * lanes_.dimension + i, 0);
    }
  }

  double begin(std::size_t lane) override {
    meter_.begin(lane);
    watch_.clear(lane);
    Orbit& orbit = orbits_[lanes_.orbits[lane]];
    orbit.horizon = options_.integration.t_end;
    orbit.history.t_start = t_start_;
    orbit.history.segments.reserve(1 + segment_count);
    orbit.periods.resize(lanes_.dimension);
    lanes_.periods.read(lane, orbit.periods);
    plan_mark(lane, HUGE_VAL, false);
    return t_start_ + options_.transient;
  }

  void after_step(DenseOutput& dense) override {
    meter_.after_step();
    watch_.after_step(dense);
  }

  Mask wants_stop(std::size_t pack) const override {
    const Mark& mark = next_mark_[pack];
    return (meter_.steps(pack) >= mark.steps) | (watch_.period(pack) * mark.at_cycle > 0);
  }

  std::optional<double> at_stop(std::size_t lane, Ending ending) override {
    Orbit& orbit = orbits_.at(lanes_.orbits[lane]);
    OrbitHistory& history = orbit.history;
    const bool is_full = history.segments.size() > segment_count;
    meter_.close_segment(lane, is_full ? history.slide() : history.segments.emplace_back());
    if (!has_radius_) orbit.drift.update(history, orbit.periods);
    if (history.segments.size() == 1) note_force(lane, orbit);
    if (ending.outcome != Outcome::reached_end) return end_early(lane, orbit, std::move(ending));
    return std::isinf(orbit.horizon) ? at_own_mark(lane, orbit) : at_even_mark(lane, orbit);
  }

  std::vector<Cycle> cycles;
  /// The points that need a tighter tolerance for a verdict.
  std::vector<std::size_t> doubtful;

 private:
  struct Mark {
    Pack steps;
    /// 1 if finding a period makes a mark.
    Pack at_cycle;
  };
  struct Orbit {
    /// Infinite while the orbit makes its own marks.
    double horizon = 0;
    OrbitHistory history;
    Numbers periods;
    bool is_driven = false;
    double forcing_period = 0;
    DriftWatch drift;
    /// Of the anchors before the present one, the latest last.
    std::array<Returns, 2> returns;
    /// The tangent's growth when the orbit was found periodic, if each anchor since has found it so again.
    std::optional<double> growth_at_cycle;
    /// In a flow that keeps volume, chaos has no attractor to end on: it only sticks near a torus for a
    /// while, or escapes. So a verdict that has had its turns stands, while the orbit goes on to refine the
    /// exponent.
    bool was_chaotic = false;
    std::optional<RegimeResult> while_chaotic;
    /// The result at `t_end`, while the orbit is followed on only to see whether it drifts away for good.
    std::optional<RegimeResult> at_horizon;
  };

  double steps(std::size_t lane) const { return meter_.steps(lane / pack_width)[lane % pack_width]; }
  double period(std::size_t lane) const { return watch_.period(lane / pack_width)[lane % pack_width]; }
  static Evidence evidence(const Orbit& orbit) {
    return {orbit.history, orbit.periods, orbit.is_driven, orbit.forcing_period > 0};
  }
  static bool is_full(const Orbit& orbit) { return orbit.history.last() == segment_count; }
  /// Since the start, at the window's rate, if the window is any fair share of that time.
  static double turns(const Orbit& orbit) {
    const OrbitHistory& history = orbit.history;
    constexpr double most_windows = 4;
    return history.span() > 0 ? evidence(orbit).turns() *
                                    std::min(history.elapsed(history.last()) / history.span(), most_windows)
                              : 0;
  }

  void plan_mark(std::size_t lane, double at_steps, bool at_cycle) {
    next_mark_.set(lane, &Mark::steps, at_steps);
    next_mark_.set(lane, &Mark::at_cycle, at_cycle ? 1 : 0);
  }

  void note_force(std::size_t lane, Orbit& orbit) const {
    if (!lanes_.system.info().forced) return;
    const Point& point = points_[lanes_.orbits[lane]];
    const double force_period = lanes_.system.forcing_period(point.parameters);
    orbit.is_driven = force_period == 0 || feels_force(lanes_.system, point, force_period);
    orbit.forcing_period = orbit.is_driven ? force_period : 0;
  }

  void set_anchor(std::size_t lane, Orbit& orbit) {
    if (period(lane) == 0) orbit.growth_at_cycle.reset();
    if (period(lane) > 0 && !orbit.growth_at_cycle) orbit.growth_at_cycle = lanes_.growth.get(lane);
    orbit.returns = {orbit.returns.back(), watch_.returns(lane)};
    watch_.anchor(lane, orbit.history, orbit.forcing_period, turns(orbit));
  }

  std::optional<double> at_even_mark(std::size_t lane, Orbit& orbit) {
    constexpr std::array<std::size_t, 3> anchor_marks{8, 12, 14};
    OrbitHistory& history = orbit.history;
    const double now = lanes_.time.get(lane), t_max = options_.t_max.value_or(now);
    if (is_full(orbit)) {
      if (is_doubtful(lane, orbit)) return give_back(lane);
      RegimeResult result = judge(lane, orbit);
      if (result.regime == Regime::undecided && now >= t_max && orbit.drift.doublings() >= 2) {
        orbit.at_horizon = std::move(result);
        orbit.horizon = HUGE_VAL;
        return at_own_mark(lane, orbit);
      }
      if (result.regime != Regime::undecided || now >= t_max) return finish(lane, orbit, std::move(result));
      // Doubles the time, or goes straight to `t_max` rather than leave a last round too short to judge by.
      orbit.horizon = now + 2 * history.span() >= t_max ? t_max : now + history.span();
      history.merge_pairs();
    }
    // A new anchor needs the time for two periods. The last one serves only an orbit that is closing in on a
    // cycle.
    constexpr double closing_in = 1e-3;
    const bool has_time = !watch_.is_confirming(lane) && orbit.horizon - now > 2.5 * period(lane);
    const bool is_wanted = history.last() != anchor_marks.back() ||
                           (period(lane) == 0 && watch_.returns(lane).closest < closing_in);
    if (has_time && is_wanted && std::ranges::count(anchor_marks, history.last()) > 0)
      set_anchor(lane, orbit);
    return std::lerp(now, orbit.horizon, 1 / static_cast<double>(segment_count - history.last()));
  }

  std::optional<double> at_own_mark(std::size_t lane, Orbit& orbit) {
    // Sixteen such marks multiply the steps by four. Where the steps grow without end, the time makes the
    // marks.
    constexpr double mark_ratio = 1.0905, least_steps = 16;
    // An anchor is kept for this share of the time, so that a period of any length comes to fit.
    constexpr double anchor_share = 0.3;
    const double now = lanes_.time.get(lane), elapsed = now - t_start_;
    const double limit = orbit.at_horizon ? HUGE_VAL : options_.t_max.value_or(HUGE_VAL);
    const double made = turns(orbit), drift = orbit.drift.doublings();
    const bool is_spent =
        made >= most_turns || steps(lane) >= most_steps || elapsed > no_escape_radius / 1e50;
    // An orbit that has spent its steps without getting on has not been seen to drift in them.
    const bool has_got_on = orbit.history.span() > 0.1 * elapsed;
    if (drift >= (is_spent && has_got_on ? lasting_drift : endless_drift))
      return escape(lane, orbit, t_start_ + orbit.drift.onset());
    // Among many variables, some always seem to begin a drift. Only one that began by `t_end` counts.
    if (orbit.at_horizon &&
        (is_spent || drift < 2 || t_start_ + orbit.drift.onset() > orbit.at_horizon->t_reached))
      return finish(lane, orbit, *std::move(orbit.at_horizon));
    if (!orbit.at_horizon && (made >= least_turns || is_spent) && is_doubtful(lane, orbit))
      return give_back(lane);
    if (is_spent || now >= limit) return finish(lane, orbit, judge(lane, orbit));
    if (!orbit.at_horizon && is_settled(lane, orbit, made)) return finish(lane, orbit, judge(lane, orbit));

    const bool is_old = now - watch_.anchor_time(lane) >= anchor_share * elapsed || period(lane) > 0;
    if (is_old && orbit.history.last() > 0 && !watch_.is_confirming(lane)) set_anchor(lane, orbit);
    plan_mark(lane, std::max(mark_ratio * steps(lane), elapsed > 0 ? steps(lane) + least_steps : 1), true);
    return std::min(limit, elapsed > 0 ? t_start_ + 2 * elapsed : HUGE_VAL);
  }

  bool is_doubtful(std::size_t lane, const Orbit& orbit) const {
    const double tolerance = options_.integration.tolerance;
    return tolerance > tightest_tolerance && is_full(orbit) && period(lane) == 0 && !orbit.while_chaotic &&
           evidence(orbit).may_grow_by_errors(steps(lane), tolerance) && evidence(orbit).time_at_rest() == 0;
  }

  /// Where nothing attracts it, errors move an orbit to a neighbouring cycle for good. Near a separatrix that
  /// has quite another period. The few turns of `auto` can afford the digits, and a long run needs them once
  /// its tangent has grown enough to show the errors.
  bool may_have_changed_cycle(std::size_t lane, const Orbit& orbit) const {
    constexpr double enough_digits = 2e-11, visible = 1e-4;
    const double tolerance = options_.integration.tolerance;
    return tolerance > enough_digits && evidence(orbit).keeps_volume() &&
           (std::isinf(options_.integration.t_end) ||
            tolerance * std::exp(lanes_.growth.get(lane)) > visible);
  }

  /// Whether the verdict would stand, however long the orbit were followed.
  bool is_settled(std::size_t lane, Orbit& orbit, double made) {
    const OrbitHistory& history = orbit.history;
    // A force with no period may have changes in store, which only time can show.
    const bool may_change = orbit.is_driven && orbit.forcing_period == 0;
    const bool has_waited = !may_change || made >= least_turns;
    if (period(lane) > 0) {
      // An orbit on an unstable cycle leaves it, unless it lies there exactly.
      const bool is_stable = !evidence(orbit).is_stretching() && !watch_.is_unstable(lane);
      const double growth = lanes_.growth.get(lane);
      return has_waited && (is_stable || growth > orbit.growth_at_cycle.value_or(growth) + decisive_growth);
    }
    if (const double rest = evidence(orbit).time_at_rest(); rest > 0) {
      // At rest the steps grow without end, so it costs little to wait out what any force has in store.
      constexpr double many_periods = 100, long_wait = 1e15;
      if (orbit.forcing_period > 0 && rest < many_periods * orbit.forcing_period) return false;
      if (may_change && history.elapsed(history.last()) < long_wait && steps(lane) < most_steps / 100)
        return false;
      return exponents_if_at_rest(lane, orbit, rest).has_value();
    }
    if (!is_full(orbit)) return false;
    // Near the end of a cascade of period doublings, cycles and chaos look like a torus for this long.
    constexpr double turns_of_attracting_torus = 4 * least_turns;
    if (!evidence(orbit).is_chaotic())
      return made >= (evidence(orbit).keeps_volume() ? least_turns : turns_of_attracting_torus) &&
             !orbit.was_chaotic && is_quasiperiodic(lane, orbit);
    orbit.was_chaotic = evidence(orbit).keeps_volume();
    if (made < least_turns) return false;
    if (orbit.was_chaotic) orbit.while_chaotic = judge(lane, orbit);
    const Exponent largest = exponent_of(history, 0);
    return largest.error <= options_.precision * largest.value;
  }

  /// The exponents of an orbit that has been still for this time, unless it is only lingering near a saddle.
  std::optional<std::vector<Exponent>> exponents_if_at_rest(std::size_t lane, const Orbit& orbit,
                                                            double rest) const {
    // In logs. A sliding field's Jacobian has double zeros, which its rounding splits by far more.
    const double no_growth = lanes_.sliding.get(lane) > 0 ? 1e-3 : 1e-6;
    if (is_leaving_ceiling(lane)) return std::nullopt;
    std::vector<Exponent> spectrum =
        orbit.forcing_period > 0 ? std::vector<Exponent>() : exponents_at_rest(lanes_, lane);
    if (spectrum.empty()) spectrum = spectrum_of(orbit.history);
    const double growth = (spectrum.front().value - spectrum.front().error) * rest;
    if (growth > no_growth && growth < decisive_growth && !is_motionless(orbit)) return std::nullopt;
    spectrum.resize(lanes_.tangents);
    return spectrum;
  }

  /// Whether a variable that shows no change is on its way back.
  bool is_leaving_ceiling(std::size_t lane) const {
    return std::ranges::any_of(lanes_.flow.ceilings(), [&](std::size_t i) {
      return lanes_.slopes.get(lane, i) / lanes_.gaps.get(lane, i) > 0 && lanes_.gaps.get(lane, i) != 0;
    });
  }

  /// Whether it lies exactly on the point, where not even rounding can move it.
  static bool is_motionless(const Orbit& orbit) {
    return std::ranges::all_of(orbit.history.segments.back().variables,
                               [](const Motion& motion) { return motion.range() == 0; });
  }

  bool is_quasiperiodic(std::size_t lane, const Orbit& orbit) const {
    // The present anchor counts once it has had as many passes as the one before.
    const Returns present = watch_.returns(lane);
    const bool counts = orbit.returns[0].passes == 0 || present.passes >= orbit.returns[1].passes;
    return orbit.drift.doublings() < lasting_drift && !watch_.is_confirming(lane) &&
           evidence(orbit).is_quasiperiodic(orbit.returns[counts ? 1 : 0],
                                            counts ? present : orbit.returns[1]);
  }

  RegimeResult judge(std::size_t lane, const Orbit& orbit) const {
    RegimeResult result = summary(lane, orbit);
    result.regime = Regime::undecided;
    const double rest = evidence(orbit).time_at_rest();
    const bool is_chaotic = orbit.was_chaotic || (is_full(orbit) && evidence(orbit).is_chaotic());
    if (rest > 0) {
      if (std::optional<std::vector<Exponent>> spectrum = exponents_if_at_rest(lane, orbit, rest)) {
        result.regime = Regime::fixed_point;
        result.spectrum = *std::move(spectrum);
        for (std::size_t i = 0; std::isinf(options_.integration.t_end) && i < lanes_.dimension; ++i)
          result.statistics[i] = {result.end[i], result.end[i], result.end[i], std::abs(result.end[i])};
      }
    } else if (period(lane) > 0 && (orbit.growth_at_cycle || !watch_.is_unstable(lane) || !is_chaotic)) {
      result.regime = Regime::periodic;
      result.period = period(lane);
      if (orbit.forcing_period > 0) result.forcing_periods = std::round(result.period / orbit.forcing_period);
    } else if (is_chaotic) {
      result.regime = Regime::chaotic;
    } else if (is_full(orbit) && is_quasiperiodic(lane, orbit)) {
      result.regime = Regime::quasiperiodic;
    }
    return result;
  }

  /// All but the verdict.
  RegimeResult summary(std::size_t lane, const Orbit& orbit) const {
    const OrbitHistory& history = orbit.history;
    RegimeResult result{.t_reached = lanes_.time.get(lane),
                        .turns = std::round(turns(orbit)),
                        .end = Numbers(lanes_.dimension)};
    lanes_.read_state(lane, result.end);
    if (history.span() <= 0) return result;
    result.statistics = history.statistics();
    result.spectrum = spectrum_of(history);
    result.divergence = history.log_volume() / history.span();
    result.megno = meter_.megno(lane);
    if (const std::optional<std::size_t> angle = evidence(orbit).winding_angle())
      result.rotation = (result.end[*angle] - history.segments[0].variables[*angle].last) / history.span();
    result.convergence.reserve(2 * history.last());
    for (std::size_t mark = 1; mark <= history.last(); ++mark) {
      double largest = history.rate(0, mark);
      for (std::size_t k = 1; k < lanes_.tangents; ++k) largest = std::max(largest, history.rate(0, mark, k));
      result.convergence.insert(result.convergence.end(), {history.segments[mark].t_stop, largest});
    }
    return result;
  }

  std::nullopt_t end_early(std::size_t lane, Orbit& orbit, Ending ending) {
    if (ending.outcome == Outcome::escaped) return escape(lane, orbit, lanes_.time.get(lane));
    // Any orbit drifts for some doublings at its start, so this asks for far more.
    if (orbit.drift.doublings() >= endless_drift / 2)
      return escape(lane, orbit, t_start_ + orbit.drift.onset());
    if (orbit.at_horizon) return finish(lane, orbit, *std::move(orbit.at_horizon));
    RegimeResult result = summary(lane, orbit);
    result.ending = std::move(ending);
    return finish(lane, orbit, std::move(result));
  }

  std::nullopt_t escape(std::size_t lane, Orbit& orbit, double time) {
    RegimeResult result = orbit.at_horizon ? *std::move(orbit.at_horizon) : summary(lane, orbit);
    result.regime = Regime::escaped;
    if (orbit.while_chaotic) result = *std::move(orbit.while_chaotic);
    result.escape_time = time;
    return finish(lane, orbit, std::move(result));
  }

  std::nullopt_t finish(std::size_t lane, const Orbit& orbit, RegimeResult result) {
    const std::size_t point = lanes_.orbits[lane];
    if (result.regime == Regime::periodic) {
      if (may_have_changed_cycle(lane, orbit)) return give_back(lane);
      Numbers heading(orbit.is_driven ? 0 : lanes_.dimension);
      lanes_.rises.read(lane, heading, lanes_.dimension);
      cycles.push_back({point, std::move(result), std::move(heading)});
    } else {
      deliver_(point, result);
    }
    return vacate(lane);
  }

  std::nullopt_t give_back(std::size_t lane) {
    doubtful.push_back(lanes_.orbits[lane]);
    return vacate(lane);
  }

  std::nullopt_t vacate(std::size_t lane) {
    orbits_.erase(lanes_.orbits[lane]);
    plan_mark(lane, HUGE_VAL, false);
    return std::nullopt;
  }

  Lanes& lanes_;
  std::span<const Point> points_;
  const RegimeOptions& options_;
  const Deliver& deliver_;
  double t_start_;
  bool has_radius_;
  OrbitMeter meter_;
  ReturnWatch watch_;
  LaneState<Mark> next_mark_;
  /// By point, for those under way.
  std::unordered_map<std::size_t, Orbit> orbits_;
};

}  // namespace
}  // namespace chaos

void map_regimes(const System& system, std::span<const Point> points, const RegimeOptions& options,
                 const std::function<void(std::size_t point, const RegimeResult& result)>& deliver) {
  Lanes lanes(system, options.integration, points.size(), options.exponents);
  chaos::RegimeObserver observer(lanes, points, options, deliver);
  integrate_orbits(lanes, points, observer);
  chaos::measure_cycles(system, points, options, observer.cycles);
  // Chaos that has passed close by an unstable cycle will not do so again with other errors.
  constexpr double unstable = 1.01;
  for (const chaos::Cycle& cycle : observer.cycles) {
    if (cycle.result.multiplier > unstable && options.integration.tolerance > chaos::tightest_tolerance) {
      observer.doubtful.push_back(cycle.point);
    } else {
      deliver(cycle.point, cycle.result);
    }
  }

  if (observer.doubtful.empty()) return;
  std::vector<Point> again;
  for (const std::size_t point : observer.doubtful) again.push_back(points[point]);
  RegimeOptions tighter = options;
  tighter.integration.tolerance *= chaos::tightening;
  map_regimes(system, again, tighter, [&](std::size_t point, const RegimeResult& result) {
    deliver(observer.doubtful[point], result);
  });
}

}  // namespace dynasweep
