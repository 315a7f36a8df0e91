#include "return_watch.hpp"

#include <algorithm>
#include <cmath>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep::chaos {
namespace {

/// Passes that seem further off than this are not worth locating exactly.
constexpr double near = 0.01;
/// The second return must come after the same time as the first, to this share.
constexpr double same_time = 1e-3;

}  // namespace

ReturnWatch::ReturnWatch(Lanes& lanes)
    : lanes_(lanes),
      dimension_(lanes.dimension),
      state_(lanes.add_state<State>()),
      anchor_(lanes.add_table(dimension_)),
      anchor_slope_(lanes.add_table(dimension_)),
      weight_(lanes.add_table(dimension_)),
      normal_(lanes.add_table(dimension_)) {}

void ReturnWatch::clear(std::size_t lane) const {
  state_.clear(lane);
  state_.set(lane, &State::closest, HUGE_VAL);
  state_.set(lane, &State::t_anchor, lanes_.time.get(lane));
}

/// Each variable counts in units of its own recent range, so that a thin torus is not taken for a cycle. One
/// that is dying away, or holds only rounding errors, would never repeat itself in those units, and gets
/// larger ones.
void ReturnWatch::set_scales(std::size_t lane, const OrbitHistory& history) const {
  constexpr double negligible = 1e-3, shrinking = 0.9;
  // In the errors that a step is allowed.
  constexpr double jitter = 100, rounding_errors = 1e7;
  constexpr std::size_t recent = 4;
  const std::size_t last = history.last(), first = last - std::min(last, recent - 1);
  const auto motion_of = [&](std::size_t i) { return history.motion(i, first, last); };
  const auto extent_of = [&](std::size_t i) {
    return std::min(std::max(history.motion(i, 0, last).range(), std::abs(motion_of(i).last)),
                    lanes_.periods.get(lane, i));
  };
  // The share of its extent over which the liveliest variable still moves.
  double activity = 0;
  for (std::size_t i = 0; i < dimension_; ++i)
    activity = std::max(activity, std::min(motion_of(i).range() / extent_of(i), 1.0));
  for (std::size_t i = dimension_; i-- > 0;) {
    const Motion motion = motion_of(i);
    const double period = lanes_.periods.get(lane, i), size = std::max(motion.highest, -motion.lowest);
    const bool is_dying =
        first > recent && motion.range() < shrinking * history.motion(i, first - recent, first - 1).range();
    double scale = motion.range();
    if (is_dying || motion.range() < jitter * motion.noise)
      scale = std::max(scale, negligible * activity * extent_of(i));
    if (size < jitter * motion.noise) scale = rounding_errors * motion.noise;
    if (motion.range() > period) state_.set(lane, &State::winding, static_cast<double>(i + 1));
    weight_.set(lane, i, scale > 0 ? 1 / std::min(scale, period) : 0);
  }
}

void ReturnWatch::anchor(std::size_t lane, const OrbitHistory& history, double forcing_period,
                         double turns) const {
  clear(lane);
  state_.set(lane, &State::watching, 1);
  state_.set(lane, &State::turns, turns);
  state_.set(lane, &State::forcing_period, forcing_period);
  set_scales(lane, history);
  for (std::size_t i = 0; i < dimension_; ++i) {
    const double slope = lanes_.rises.get(lane, dimension_ + i) / lanes_.taken.get(lane),
                 weight = weight_.get(lane, i);
    anchor_.set(lane, i, lanes_.values.get(lane, i));
    anchor_slope_.set(lane, i, slope);
    normal_.set(lane, i, slope * weight * weight);
  }
}

void ReturnWatch::after_step(DenseOutput& dense) {
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
    State& state = state_[pack];
    const Mask watched = (state.watching > 0) & (*lanes_.taken[pack] > 0);
    if (!any(watched)) continue;
    Pack distance{};
    for (std::size_t i = 0; i < dimension_; ++i)
      distance = math::max(distance, math::abs(lanes_.values[pack][i] - anchor_[pack][i]) * weight_[pack][i]);
    state.excursion = watched ? math::max(state.excursion, distance) : state.excursion;
    const Mask forced = watched & (state.forcing_period > 0),
               winding = watched & ~forced & (state.winding > 0);
    const Mask is_due = state.t_anchor + (state.passes + 1) * state.forcing_period <= *lanes_.time[pack];
    watch_plane(pack, watched & ~forced & ~winding, dense);
    for_each_lane(pack, winding, [&](std::size_t lane) { watch_angle(lane, {lanes_, dense, lane}); });
    for_each_lane(pack, forced & is_due, [&](std::size_t lane) { watch_force(lane, {lanes_, dense, lane}); });
  }
}

void ReturnWatch::watch_plane(std::size_t pack, Mask watched, DenseOutput& dense) {
  State& state = state_[pack];
  Pack current{};
  for (std::size_t i = 0; i < dimension_; ++i)
    current += (lanes_.values[pack][i] - anchor_[pack][i]) * normal_[pack][i];
  const Pack before = state.height;
  state.height = watched ? current : before;
  const Mask passed = watched & (before < 0) & (current >= 0);
  if (!any(passed)) return;

  Pack sag{};
  const Pack rough = chord_distance(pack, before / (before - current), sag);
  const Mask close = rough - sag < math::min(state.closest + 2 * state.candidate_distance, broadcast(near));
  count_passes(state, passed & ~close, rough);
  for_each_lane(pack, passed & close, [&](std::size_t lane) {
    const StepCurve curve(lanes_, dense, lane);
    Bezier height;
    for (std::size_t i = 0; i < dimension_; ++i)
      height.add(normal_.get(lane, i), curve.above(i, anchor_.get(lane, i)));
    for (const Bezier::Root& root : height.roots()) {
      if (root.rising) note_pass(lane, curve, root.place);
    }
  });
}

/// A winding orbit never meets one plane again. It passes wherever its angle is the anchor's, plus whole
/// turns.
void ReturnWatch::watch_angle(std::size_t lane, const StepCurve& curve) const {
  // A step that winds further than this is one of a uniform rotation.
  constexpr int most_turns_a_step = 16;
  const auto angle = static_cast<std::size_t>(state_.get(lane, &State::winding)) - 1;
  const double anchor = anchor_.get(lane, angle), turn = lanes_.periods.get(lane, angle);
  const double from = (lanes_.previous_values.get(lane, angle) - anchor) / turn;
  const double to = (lanes_.values.get(lane, angle) - anchor) / turn;
  const double direction = to > from ? 1 : -1;
  double level = direction * (std::floor(direction * from) + 1);
  for (int k = 0; k < most_turns_a_step && direction * level <= direction * to; ++k, level += direction) {
    for (const Bezier::Root& root : curve.above(angle, anchor + level * turn).roots())
      note_pass(lane, curve, root.place);
  }
}

void ReturnWatch::watch_force(std::size_t lane, const StepCurve& curve) const {
  const double period = state_.get(lane, &State::forcing_period);
  const auto next_pass = [&] { return anchor_time(lane) + (state_.get(lane, &State::passes) + 1) * period; };
  // An orbit at rest may step over any number of periods.
  constexpr int most_passes_a_step = 16;
  for (int k = 0; k < most_passes_a_step && next_pass() <= lanes_.time.get(lane); ++k)
    note_pass(lane, curve, std::max(0.0, (next_pass() - curve.time(0)) / curve.length()));
}

void ReturnWatch::count_passes(State& state, Mask mask, Pack distance) {
  // As a share of the farthest pass, which is that of a torus's other side.
  constexpr double nearby = 0.3;
  state.passes = mask ? state.passes + 1 : state.passes;
  state.closest = mask ? math::min(state.closest, distance) : state.closest;
  state.farthest = mask ? math::max(state.farthest, distance) : state.farthest;
  const Mask is_near = distance < nearby * state.farthest;
  state.comebacks = mask & is_near ? state.comebacks + state.is_away : state.comebacks;
  state.is_away = mask ? (is_near ? Pack{} : broadcast(1)) : state.is_away;
}

void ReturnWatch::note_pass(std::size_t lane, const StepCurve& curve, double fraction) const {
  // A torus comes this near, over the number of its passes, once in 50,000 anchors.
  constexpr double exact = 1e-5;
  // In tolerances: what the errors of a period can add up to, and what they always do.
  constexpr double most_error = 300, least_error = 3;
  const double tolerance = lanes_.options.tolerance;
  // A cycle gets at least half of its range away from any of its points.
  const double shrinkage = std::min(1.0, 2 * state_.get(lane, &State::excursion));
  const double distance = shrinkage > 0 ? distance_at(lane, curve, fraction) / shrinkage : HUGE_VAL;
  const double time = curve.time(fraction) - anchor_time(lane);
  State& state = state_[lane / pack_width];
  const std::size_t own = lane % pack_width;
  const double nearest_before = state.closest[own], candidate = state.candidate[own];
  count_passes(state, only_lane(lane), broadcast(distance));
  const double passes = state.passes[own];
  if (state.watching[own] == 0) return;

  if (candidate > 0) {
    // A stable cycle is at most twice as far off after two periods as after one.
    constexpr double most_spread = 2.2;
    if (std::abs(time - 2 * candidate) > same_time * candidate) return;
    if (distance > most_spread * state.candidate_distance[own] + most_error * tolerance) return;
    state.period[own] = time - candidate;
    state.watching[own] = 0;
    return;
  }
  // An orbit that closes in on a cycle from alternate sides comes nearer after two periods than after one, by
  // a factor that is less than its turns so far.
  const double not_alternating =
      std::max(nearest_before / (4 * (state.turns[own] + passes)), least_error * tolerance);
  if (distance > std::min(std::max(exact / passes, most_error * tolerance), not_alternating)) return;
  state.candidate[own] = time;
  state.candidate_distance[own] = std::max(distance, most_error * tolerance);
}

/// The distance from the anchor to a point on the step's chord, and a bound on how far off the orbit that is.
Pack ReturnWatch::chord_distance(std::size_t pack, Pack fraction, Pack& sag) const {
  Pack distance{};
  for (std::size_t i = 0; i < dimension_; ++i) {
    const Outline outline(lanes_, pack, i);
    const Pack change = outline.end - outline.start;
    const Pack bend = math::abs(outline.first_rise - change) + math::abs(outline.last_rise - change);
    distance = math::max(distance,
                         math::abs(outline.start + fraction * change - anchor_[pack][i]) * weight_[pack][i]);
    sag = math::max(sag, fraction * (1 - fraction) * bend * weight_[pack][i]);
  }
  return distance;
}

/// From the anchor to a place within the step.
double ReturnWatch::distance_at(std::size_t lane, const StepCurve& curve, double fraction) const {
  // Under a force with no known period, the same state can recur at another phase. The slope tells.
  constexpr double weight_of_slope = 0.1;
  const bool compares_slopes = lanes_.system.info().forced && state_.get(lane, &State::forcing_period) == 0;
  double distance = 0, slope_change = 0, speed = 0;
  for (std::size_t i = 0; i < dimension_; ++i) {
    const double weight = weight_.get(lane, i), anchor_slope = anchor_slope_.get(lane, i);
    const Bezier offset = curve.above(i, anchor_.get(lane, i));
    distance =
        std::max(distance, weight * std::abs(std::remainder(offset(fraction), lanes_.periods.get(lane, i))));
    if (!compares_slopes) continue;
    slope_change = std::max(slope_change,
                            weight * std::abs(offset.derivative()(fraction) / curve.length() - anchor_slope));
    speed = std::max(speed, weight * std::abs(anchor_slope));
  }
  return compares_slopes ? std::max(distance, weight_of_slope * slope_change / speed) : distance;
}

Returns ReturnWatch::returns(std::size_t lane) const {
  return {state_.get(lane, &State::passes), state_.get(lane, &State::closest),
          state_.get(lane, &State::comebacks)};
}

bool ReturnWatch::is_confirming(std::size_t lane) const {
  const double waited = lanes_.time.get(lane) - anchor_time(lane);
  return state_.get(lane, &State::watching) > 0 &&
         waited < (2 + same_time) * state_.get(lane, &State::candidate);
}

}  // namespace dynasweep::chaos
