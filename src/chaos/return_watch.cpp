#include "return_watch.hpp"

#include <algorithm>
#include <cmath>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep::chaos {
namespace {

/// Passes that seem further off than this are not worth locating exactly.
constexpr double near = 0.01;

}  // namespace

ReturnWatch::ReturnWatch(Lanes& lanes, double enough)
    : lanes_(lanes),
      dimension_(lanes.dimension),
      enough_(enough),
      state_(lanes.add_state<State>()),
      anchor_(lanes.add_table(dimension_)),
      anchor_slope_(lanes.add_table(dimension_)),
      weight_(lanes.add_table(dimension_)),
      normal_(lanes.add_table(dimension_)),
      winds_(lanes.add_table(dimension_)) {}

void ReturnWatch::clear(std::size_t lane) const {
  state_.clear(lane);
  state_.set(lane, &State::closest, HUGE_VAL);
}

void ReturnWatch::anchor(std::size_t lane, const OrbitHistory& history) const {
  const std::size_t last = history.segments.size() - 1;
  const std::size_t first = last - last / 4;
  clear(lane);
  state_.set(lane, &State::watching, 1);
  Numbers ranges(dimension_);
  for (std::size_t i = dimension_; i-- > 0;) {
    const bool winds = history.range(i, first, last) > lanes_.periods.get(lane, i);
    ranges[i] = winds ? lanes_.periods.get(lane, i) : history.range(i, first, last);
    winds_.set(lane, i, winds ? 1 : 0);
    if (winds) state_.set(lane, &State::winding, static_cast<double>(i + 1));
  }
  // Each variable counts in units of its own range, so that a thin torus is not taken for a cycle; the floor
  // keeps one that has died away from counting at all.
  const double least_range = 1e-3 * std::ranges::max(ranges) + 1e-300;
  for (std::size_t i = 0; i < dimension_; ++i) {
    const double weight = 1 / std::max(ranges[i], least_range);
    const double slope = lanes_.slopes.get(lane, i);
    anchor_.set(lane, i, lanes_.values.get(lane, i));
    anchor_slope_.set(lane, i, slope);
    weight_.set(lane, i, weight);
    normal_.set(lane, i, slope * weight * weight);
  }
}

void ReturnWatch::after_step(DenseOutput& dense) {
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
    const State& state = state_[pack];
    const Mask watched = (state.watching > 0) & (*lanes_.taken[pack] > 0);
    if (!any(watched)) continue;
    watch_plane(pack, watched & (state.winding == 0), dense);
    for_each_lane(pack, watched & (state.winding > 0), [&](std::size_t lane) {
      watch_angle(lane, {lanes_, dense, lane});
    });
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

  state.passes += passed ? broadcast(1) : Pack{};
  Pack sag{};
  const Pack rough = chord_distance(pack, before / (before - current), sag);
  const Mask close = rough - sag < math::min(state.closest, broadcast(near));
  state.closest = (passed & ~close) ? math::min(state.closest, rough) : state.closest;
  for_each_lane(pack, passed & close, [&](std::size_t lane) {
    note_distance(lane, exact_distance(lane, {lanes_, dense, lane}));
  });
}

/// A winding orbit never meets one plane again. It passes wherever its angle is the anchor's, plus whole
/// turns.
void ReturnWatch::watch_angle(std::size_t lane, const StepCurve& curve) {
  constexpr int most_turns_a_step = 16;
  const auto angle = static_cast<std::size_t>(state_.get(lane, &State::winding)) - 1;
  const double anchor = anchor_.get(lane, angle), turn = lanes_.periods.get(lane, angle);
  const double from = (lanes_.previous_values.get(lane, angle) - anchor) / turn;
  const double to = (lanes_.values.get(lane, angle) - anchor) / turn;
  const double first_turn = std::ceil(std::min(from, to));
  // The step that leaves the anchor is no return to it.
  if (from == 0) return;
  for (int k = 0; k < most_turns_a_step && first_turn + k <= std::max(from, to); ++k) {
    for (const Bezier::Root& root : curve.above(angle, anchor + (first_turn + k) * turn).roots()) {
      state_.set(lane, &State::passes, state_.get(lane, &State::passes) + 1);
      note_distance(lane, distance_at(lane, curve, root.place));
    }
  }
}

void ReturnWatch::note_distance(std::size_t lane, double distance) const {
  const double least = std::min(state_.get(lane, &State::closest), distance);
  state_.set(lane, &State::closest, least);
  if (least <= enough_) state_.set(lane, &State::watching, 0);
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

double ReturnWatch::exact_distance(std::size_t lane, const StepCurve& curve) const {
  Bezier height;
  for (std::size_t i = 0; i < dimension_; ++i)
    height.add(normal_.get(lane, i), curve.above(i, anchor_.get(lane, i)));
  double least = HUGE_VAL;
  for (const Bezier::Root& root : height.roots())
    least = std::min(least, distance_at(lane, curve, root.place));
  return least;
}

/// From the anchor to a place within the step.
double ReturnWatch::distance_at(std::size_t lane, const StepCurve& curve, double fraction) const {
  double distance = 0, slope_change = 0, speed = 0;
  for (std::size_t i = 0; i < dimension_; ++i) {
    const double weight = weight_.get(lane, i), anchor_slope = anchor_slope_.get(lane, i);
    const Bezier offset = curve.above(i, anchor_.get(lane, i));
    const double gap = winds_.get(lane, i) > 0 ? std::remainder(offset(fraction), lanes_.periods.get(lane, i))
                                               : offset(fraction);
    distance = std::max(distance, weight * std::abs(gap));
    slope_change = std::max(slope_change,
                            weight * std::abs(offset.derivative()(fraction) / curve.length() - anchor_slope));
    speed = std::max(speed, weight * std::abs(anchor_slope));
  }
  // In a forced system the same state can recur at another phase of the force. The slope tells.
  return lanes_.system.info().forced ? std::max(distance, 0.1 * slope_change / speed) : distance;
}

Return ReturnWatch::result(std::size_t lane) const {
  Return found{static_cast<std::size_t>(state_.get(lane, &State::passes)), state_.get(lane, &State::closest)};
  for (std::size_t i = 0; i < dimension_; ++i) {
    if (winds_.get(lane, i) > 0) found.angles.push_back(i);
  }
  return found;
}

}  // namespace dynasweep::chaos
