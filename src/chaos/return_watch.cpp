#include "return_watch.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// Passes that seem further off than this are not worth locating exactly.
constexpr double near = 0.01;

}  // namespace

ReturnWatch::ReturnWatch(const System& system, std::size_t first_note, double enough)
    : dimension_(system.dimension()), enough_(enough), first_(first_note), curve_(system), plane_(dimension_) {}

void ReturnWatch::clear(Lanes& lanes, std::size_t lane) const {
  lanes.notes.write(lane, std::array<double, scalar_notes>{0, 0, 0, infinity}, first_);
}

void ReturnWatch::anchor(Lanes& lanes, std::size_t lane, const OrbitHistory& history) const {
  const std::size_t last = history.segments.size() - 1;
  const std::size_t first = last - last / 4;
  // Each variable counts in units of its own range, so that a thin torus is not taken for a cycle; the floor
  // keeps one that has died away from counting at all.
  const double least_range = 1e-3 * history.extent(first, last) + 1e-300;
  for (std::size_t i = 0; i < dimension_; ++i) {
    const double weight = 1 / std::max(history.highest(i, first, last) - history.lowest(i, first, last), least_range);
    const double slope = lanes.slopes.get(lane, i);
    lanes.notes.set(lane, anchor_ + i, lanes.values.get(lane, i));
    lanes.notes.set(lane, anchor_slope_ + i, slope);
    lanes.notes.set(lane, weight_ + i, weight);
    lanes.notes.set(lane, normal_ + i, slope * weight * weight);
  }
  clear(lanes, lane);
  lanes.notes.set(lane, first_ + watching, 1);
}

void ReturnWatch::after_step(Lanes& lanes) {
  for (std::size_t pack = 0; pack < lanes.packs; ++pack) {
    Pack* notes = lanes.notes[pack];
    Pack* own = notes + first_;
    const Mask watched = (own[watching] > 0) & (*lanes.taken[pack] > 0);
    if (lane_bits(watched) == 0) continue;
    Pack current{};
    for (std::size_t i = 0; i < dimension_; ++i) current += (lanes.values[pack][i] - notes[anchor_ + i]) * notes[normal_ + i];
    const Pack before = own[height];
    own[height] = watched ? current : before;
    const Mask passed = watched & (before < 0) & (current >= 0);
    if (lane_bits(passed) == 0) continue;

    own[passes] += passed ? broadcast(1) : Pack{};
    Pack sag{};
    const Pack rough = chord_distance(lanes, pack, before / (before - current), sag);
    const Mask close = rough - sag < math::min(own[closest], broadcast(near));
    own[closest] = (passed & ~close) ? math::min(own[closest], rough) : own[closest];
    for_each_lane(pack, passed & close, [&](std::size_t lane) {
      const double least = std::min(lanes.notes.get(lane, first_ + closest), exact_distance(lanes, lane));
      lanes.notes.set(lane, first_ + closest, least);
      if (least <= enough_) lanes.notes.set(lane, first_ + watching, 0);
    });
  }
}

/// The distance from the anchor to a point on the step's chord, and a bound on how far off the orbit that is.
Pack ReturnWatch::chord_distance(const Lanes& lanes, std::size_t pack, Pack fraction, Pack& sag) const {
  const Pack* notes = lanes.notes[pack];
  Pack distance{};
  for (std::size_t i = 0; i < dimension_; ++i) {
    const Pack start = lanes.previous_values[pack][i];
    const Pack change = lanes.values[pack][i] - start;
    const Pack bend = math::abs(*lanes.taken[pack] * lanes.previous_slopes[pack][i] - change) + math::abs(*lanes.taken[pack] * lanes.slopes[pack][i] - change);
    distance = math::max(distance, math::abs(start + fraction * change - notes[anchor_ + i]) * notes[weight_ + i]);
    sag = math::max(sag, fraction * (1 - fraction) * bend * notes[weight_ + i]);
  }
  return distance;
}

double ReturnWatch::exact_distance(const Lanes& lanes, std::size_t lane) {
  const auto note = [&](std::size_t index) { return lanes.notes.get(lane, index); };
  curve_.fit(lanes, lane);
  lanes.notes.read(lane, plane_, normal_);
  double level = 0;
  for (std::size_t i = 0; i < dimension_; ++i) level += plane_[i] * note(anchor_ + i);

  double least = infinity;
  for (const Bezier::Root& root : (curve_.combination(plane_) - level).roots()) {
    double distance = 0, slope_change = 0, speed = 0;
    for (std::size_t i = 0; i < dimension_; ++i) {
      const double weight = note(weight_ + i);
      distance = std::max(distance, weight * std::abs(curve_.variable(i)(root.place) - note(anchor_ + i)));
      slope_change = std::max(slope_change, weight * std::abs(curve_.slope(i)(root.place) / curve_.length() - note(anchor_slope_ + i)));
      speed = std::max(speed, weight * std::abs(note(anchor_slope_ + i)));
    }
    // In a forced system the same state can recur at another phase of the force. The slope tells.
    least = std::min(least, lanes.system.info().forced ? std::max(distance, 0.1 * slope_change / speed) : distance);
  }
  return least;
}

Return ReturnWatch::result(const Lanes& lanes, std::size_t lane) const {
  return {static_cast<std::size_t>(lanes.notes.get(lane, first_ + passes)), lanes.notes.get(lane, first_ + closest)};
}

}  // namespace dynasweep
