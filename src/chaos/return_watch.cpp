#include "return_watch.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// Passes that seem further off than this are not worth locating exactly.
constexpr double near = 0.01;
constexpr double turn = 2 * std::numbers::pi;

/// Whether the slopes at the lane's state depend on the variable, yet not on its whole turns.
bool is_angle(const Lanes& lanes, std::size_t lane, std::size_t variable) {
  const auto change_from = [&](double shift) {
    Numbers state(lanes.system.dimension());
    lanes.values.read(lane, state);
    state[variable] += shift;
    const Numbers slopes = lanes.slopes_at(lane, state, lanes.time.get(lane));
    double change = 0;
    for (std::size_t i = 0; i < slopes.size(); ++i) change += std::abs(slopes[i] - lanes.slopes.get(lane, i));
    return change;
  };
  return change_from(turn) + change_from(-turn) < 1e-6 * (change_from(1) + change_from(-2));
}

}  // namespace

ReturnWatch::ReturnWatch(const System& system, std::size_t first_note, double enough)
    : dimension_(system.dimension()),
      enough_(enough),
      first_(first_note),
      curve_(system),
      plane_(dimension_) {}

void ReturnWatch::clear(Lanes& lanes, std::size_t lane) const {
  lanes.notes.write(lane, std::array<double, scalar_notes>{0, 0, 0, 0, infinity}, first_);
}

void ReturnWatch::anchor(Lanes& lanes, std::size_t lane, const OrbitHistory& history) const {
  const std::size_t last = history.segments.size() - 1;
  const std::size_t first = last - last / 4;
  clear(lanes, lane);
  lanes.notes.set(lane, first_ + watching, 1);
  Numbers ranges(dimension_);
  for (std::size_t i = dimension_; i-- > 0;) {
    const bool winds = history.range(i, first, last) > turn && is_angle(lanes, lane, i);
    ranges[i] = winds ? turn : history.range(i, first, last);
    lanes.notes.set(lane, is_angle_ + i, winds ? 1 : 0);
    if (winds) lanes.notes.set(lane, first_ + winding, static_cast<double>(i + 1));
  }
  // Each variable counts in units of its own range, so that a thin torus is not taken for a cycle; the floor
  // keeps one that has died away from counting at all.
  const double least_range = 1e-3 * std::ranges::max(ranges) + 1e-300;
  for (std::size_t i = 0; i < dimension_; ++i) {
    const double weight = 1 / std::max(ranges[i], least_range);
    const double slope = lanes.slopes.get(lane, i);
    lanes.notes.set(lane, anchor_ + i, lanes.values.get(lane, i));
    lanes.notes.set(lane, anchor_slope_ + i, slope);
    lanes.notes.set(lane, weight_ + i, weight);
    lanes.notes.set(lane, normal_ + i, slope * weight * weight);
  }
}

void ReturnWatch::after_step(Lanes& lanes) {
  for (std::size_t pack = 0; pack < lanes.packs; ++pack) {
    const Pack* own = lanes.notes[pack] + first_;
    const Mask watched = (own[watching] > 0) & (*lanes.taken[pack] > 0);
    if (lane_bits(watched) == 0) continue;
    watch_plane(lanes, pack, watched & (own[winding] == 0));
    for_each_lane(pack, watched & (own[winding] > 0), [&](std::size_t lane) { watch_angle(lanes, lane); });
  }
}

void ReturnWatch::watch_plane(Lanes& lanes, std::size_t pack, Mask watched) {
  Pack* notes = lanes.notes[pack];
  Pack* own = notes + first_;
  Pack current{};
  for (std::size_t i = 0; i < dimension_; ++i)
    current += (lanes.values[pack][i] - notes[anchor_ + i]) * notes[normal_ + i];
  const Pack before = own[height];
  own[height] = watched ? current : before;
  const Mask passed = watched & (before < 0) & (current >= 0);
  if (lane_bits(passed) == 0) return;

  own[passes] += passed ? broadcast(1) : Pack{};
  Pack sag{};
  const Pack rough = chord_distance(lanes, pack, before / (before - current), sag);
  const Mask close = rough - sag < math::min(own[closest], broadcast(near));
  own[closest] = (passed & ~close) ? math::min(own[closest], rough) : own[closest];
  for_each_lane(pack, passed & close,
                [&](std::size_t lane) { note_distance(lanes, lane, exact_distance(lanes, lane)); });
}

/// A winding orbit never meets one plane again. It passes wherever its angle is the anchor's, plus whole
/// turns.
void ReturnWatch::watch_angle(Lanes& lanes, std::size_t lane) {
  constexpr int most_turns_a_step = 16;
  const auto angle = static_cast<std::size_t>(lanes.notes.get(lane, first_ + winding)) - 1;
  const double anchor = lanes.notes.get(lane, anchor_ + angle);
  const double from = (lanes.previous_values.get(lane, angle) - anchor) / turn;
  const double to = (lanes.values.get(lane, angle) - anchor) / turn;
  const double first_turn = std::ceil(std::min(from, to));
  // The step that leaves the anchor is no return to it.
  if (from == 0 || first_turn > std::max(from, to)) return;
  curve_.fit(lanes, lane);
  for (int k = 0; k < most_turns_a_step && first_turn + k <= std::max(from, to); ++k) {
    for (const Bezier::Root& root : (curve_.variable(angle) - (anchor + (first_turn + k) * turn)).roots()) {
      lanes.notes.set(lane, first_ + passes, lanes.notes.get(lane, first_ + passes) + 1);
      note_distance(lanes, lane, distance_at(lanes, lane, root.place));
    }
  }
}

void ReturnWatch::note_distance(Lanes& lanes, std::size_t lane, double distance) const {
  const double least = std::min(lanes.notes.get(lane, first_ + closest), distance);
  lanes.notes.set(lane, first_ + closest, least);
  if (least <= enough_) lanes.notes.set(lane, first_ + watching, 0);
}

/// The distance from the anchor to a point on the step's chord, and a bound on how far off the orbit that is.
Pack ReturnWatch::chord_distance(const Lanes& lanes, std::size_t pack, Pack fraction, Pack& sag) const {
  const Pack* notes = lanes.notes[pack];
  Pack distance{};
  for (std::size_t i = 0; i < dimension_; ++i) {
    const Pack start = lanes.previous_values[pack][i];
    const Pack change = lanes.values[pack][i] - start;
    const Pack bend = math::abs(*lanes.taken[pack] * lanes.previous_slopes[pack][i] - change) +
                      math::abs(*lanes.taken[pack] * lanes.slopes[pack][i] - change);
    distance =
        math::max(distance, math::abs(start + fraction * change - notes[anchor_ + i]) * notes[weight_ + i]);
    sag = math::max(sag, fraction * (1 - fraction) * bend * notes[weight_ + i]);
  }
  return distance;
}

double ReturnWatch::exact_distance(const Lanes& lanes, std::size_t lane) {
  curve_.fit(lanes, lane);
  lanes.notes.read(lane, plane_, normal_);
  double level = 0;
  for (std::size_t i = 0; i < dimension_; ++i) level += plane_[i] * lanes.notes.get(lane, anchor_ + i);

  double least = infinity;
  for (const Bezier::Root& root : (curve_.combination(plane_) - level).roots())
    least = std::min(least, distance_at(lanes, lane, root.place));
  return least;
}

/// From the anchor to a place on the fitted step.
double ReturnWatch::distance_at(const Lanes& lanes, std::size_t lane, double fraction) const {
  const auto note = [&](std::size_t index) { return lanes.notes.get(lane, index); };
  double distance = 0, slope_change = 0, speed = 0;
  for (std::size_t i = 0; i < dimension_; ++i) {
    const double weight = note(weight_ + i);
    const double offset = curve_.variable(i)(fraction) - note(anchor_ + i);
    distance = std::max(distance,
                        weight * std::abs(note(is_angle_ + i) > 0 ? std::remainder(offset, turn) : offset));
    slope_change = std::max(slope_change, weight * std::abs(curve_.slope(i)(fraction) / curve_.length() -
                                                            note(anchor_slope_ + i)));
    speed = std::max(speed, weight * std::abs(note(anchor_slope_ + i)));
  }
  // In a forced system the same state can recur at another phase of the force. The slope tells.
  return lanes.system.info().forced ? std::max(distance, 0.1 * slope_change / speed) : distance;
}

Return ReturnWatch::result(const Lanes& lanes, std::size_t lane) const {
  Return found{static_cast<std::size_t>(lanes.notes.get(lane, first_ + passes)),
               lanes.notes.get(lane, first_ + closest)};
  for (std::size_t i = 0; i < dimension_; ++i) {
    if (lanes.notes.get(lane, is_angle_ + i) > 0) found.angles.push_back(i);
  }
  return found;
}

}  // namespace dynasweep
