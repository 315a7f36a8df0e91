#include "return_watch.hpp"

#include <algorithm>
#include <cmath>

#include "dynasweep/core/pack_math.hpp"
#include "dynasweep/dynamics/small_size.hpp"

namespace dynasweep::chaos {
namespace {

/// Passes that seem further off than this are not worth locating exactly.
constexpr double near = 0.01;
/// The second return must come after the same time as the first, to this share.
constexpr double same_time = 1e-3;

Pack floor_of(Pack x) {
  // Doubles of this size are whole numbers, so adding it rounds.
  constexpr double rounder = 0x1.8p52;
  const Pack rounded = (x + rounder) - rounder;
  return rounded > x ? rounded - 1 : rounded;
}

}  // namespace

ReturnWatch::ReturnWatch(Lanes& lanes)
    : lanes_(lanes),
      dimension_(lanes.dimension),
      counts_turns_(lanes.system.has_angles() || lanes.system.info().forced),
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
  state_.set(lane, &State::anchor_growth, lanes_.growth.get(lane));
  state_.set(lane, &State::forcing_period, forcing_period);
  set_scales(lane, history);
  const double winding = state_.get(lane, &State::winding);
  for (std::size_t i = 0; i < dimension_; ++i) {
    const double slope = lanes_.rises.get(lane, dimension_ + i) / lanes_.taken.get(lane),
                 weight = weight_.get(lane, i);
    anchor_.set(lane, i, lanes_.values.get(lane, i));
    anchor_slope_.set(lane, i, slope);
    const double per_turn = winding == static_cast<double>(i + 1) ? 1 / lanes_.periods.get(lane, i) : 0;
    normal_.set(lane, i, winding > 0 ? per_turn : slope * weight * weight);
  }
}

[[gnu::flatten]] void ReturnWatch::after_step(DenseOutput& dense) {
  with_small_size(dimension_, [&](auto dimension) {
    for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
      watch(pack, dense, dimension);
      state_[pack].previous_growth = *lanes_.growth[pack];
    }
  });
}

template <class Size>
void ReturnWatch::watch(std::size_t pack, DenseOutput& dense, Size dimension) {
  State& state = state_[pack];
  const Mask watched = (state.watching > 0) & (*lanes_.taken[pack] > 0);
  if (!any(watched)) return;
  const Pack *values = lanes_.values[pack], *anchor = anchor_[pack];
  const Pack* rises = lanes_.rises[pack];
  Pack excursion = state.excursion, height{}, first_rise{}, last_rise{};
  for (std::size_t i = 0; i < dimension; ++i) {
    excursion = math::max(math::abs(values[i] - anchor[i]) * weight_[pack][i], excursion);
    height += (values[i] - anchor[i]) * normal_[pack][i];
    first_rise += rises[i] * normal_[pack][i];
    last_rise += rises[dimension + i] * normal_[pack][i];
  }
  const Pack before = state.height;
  // Within a step the orbit may cross the plane and come back.
  Mask passed_often = (before != 0) & ((before < 0) == (height < 0)) & ((first_rise < 0) != (last_rise < 0)) &
                      (math::abs(before + height) < math::abs(first_rise - last_rise));
  Mask passed = watched & (((before < 0) & (height >= 0)) | passed_often);
  Pack level{};
  if (counts_turns_) {
    const Mask forced = state.forcing_period > 0, turns = forced | (state.winding > 0);
    height = forced ? (*lanes_.time[pack] - state.t_anchor) / state.forcing_period : height;
    const Pack direction = height > before ? broadcast(1) : broadcast(-1);
    const Pack next = forced ? state.passes + 1 : floor_of(direction * before) + 1;
    level = turns ? direction * next : level;
    passed = turns ? watched & (next <= direction * height) : passed;
    passed_often = turns ? next + 1 <= direction * height : passed_often;
  }
  state.excursion = watched ? excursion : state.excursion;
  state.height = watched ? height : before;
  if (!any(passed)) return;

  const Estimate pass =
      estimate_pass(pack, {before - level, height - level, first_rise, last_rise, Pack{}}, dimension);
  const Pack worth_locating = math::min(state.closest + 2 * state.candidate_distance, broadcast(near));
  const Mask is_far = passed & ~passed_often & (pass.distance - pass.error >= worth_locating);
  count_passes(state, is_far, pass.distance);
  for_each_lane(pack, passed & ~is_far, [&](std::size_t lane) {
    locate_passes(lane, {lanes_, dense, lane});
  });
}

/// From the Outlines alone. The height is that above the level which the step has passed, and lacks its
/// bulge.
template <class Size>
ReturnWatch::Estimate ReturnWatch::estimate_pass(std::size_t pack, Outline height, Size dimension) const {
  // An Outline is off by less than this share of how far it bends.
  constexpr double outline_error = 0.01;
  const PackOutlines outlines(lanes_, pack, dimension);
  for (std::size_t i = 0; i < dimension; ++i) height.bulge += normal_[pack][i] * outlines[i].bulge;
  // Two rounds of the secant method, from the chord.
  const Pack per_height = 1 / (height.end - height.start), first = -height.start * per_height;
  const Mask forced = state_[pack].forcing_period > 0;
  const Pack first_miss = forced ? Pack{} : height(first), second = first - first_miss * per_height;
  const Pack second_miss = forced ? Pack{} : height(second);
  const Pack last_move =
      second_miss == 0 ? Pack{} : second_miss * (second - first) / (first_miss - second_miss);
  const Pack fraction = second + last_move;

  Pack distance{}, error{};
  for (std::size_t i = 0; i < dimension; ++i) {
    const Outline outline = outlines[i];
    const Pack change = outline.end - outline.start, weight = weight_[pack][i];
    const Pack bend = math::abs(outline.first_rise - change) + math::abs(outline.last_rise - change);
    Pack offset = outline(fraction) - anchor_[pack][i];
    if (counts_turns_) {
      const Pack period = lanes_.periods[pack][i];
      offset = period < HUGE_VAL ? offset - period * floor_of(offset / period + 0.5) : offset;
    }
    distance = math::max(distance, weight * math::abs(offset));
    error =
        math::max(error, weight * (outline_error * bend + math::abs(last_move) * (math::abs(change) + bend)));
  }
  const Pack magnified = 1 / shrinkage(state_[pack]);
  return {distance * magnified, error * magnified};
}

/// A cycle gets at least half of its range away from any of its points.
Pack ReturnWatch::shrinkage(const State& state) { return math::min(2 * state.excursion, broadcast(1)); }

[[gnu::noinline]] void ReturnWatch::locate_passes(std::size_t lane, const StepCurve& curve) const {
  if (state_.get(lane, &State::forcing_period) > 0) return watch_force(lane, curve);
  if (state_.get(lane, &State::winding) > 0) return watch_angle(lane, curve);
  Bezier height;
  for (std::size_t i = 0; i < dimension_; ++i)
    height.add(normal_.get(lane, i), curve.above(i, anchor_.get(lane, i)));
  for (const Bezier::Root& root : height.roots()) {
    if (root.rising) note_pass(lane, curve, root.place);
  }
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
  state.closest_pass = mask & (distance < state.closest) ? state.passes : state.closest_pass;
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
  State& state = state_[lane / pack_width];
  const std::size_t own = lane % pack_width;
  const double size = shrinkage(state)[own];
  const double distance = size > 0 ? distance_at(lane, curve, fraction) / size : HUGE_VAL;
  const double time = curve.time(fraction) - anchor_time(lane);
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
    state.stretch[own] =
        std::lerp(state.previous_growth[own], lanes_.growth.get(lane), fraction) - state.anchor_growth[own];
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
          state_.get(lane, &State::comebacks), state_.get(lane, &State::closest_pass)};
}

bool ReturnWatch::is_unstable(std::size_t lane) const {
  // In logs. The growth within a step is known no better.
  constexpr double no_growth = 0.3;
  return state_.get(lane, &State::stretch) > no_growth;
}

bool ReturnWatch::is_confirming(std::size_t lane) const {
  const double waited = lanes_.time.get(lane) - anchor_time(lane);
  return state_.get(lane, &State::watching) > 0 &&
         waited < (2 + same_time) * state_.get(lane, &State::candidate);
}

}  // namespace dynasweep::chaos
