#include "jump_watch.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep {
namespace {

/// A short step that may have crossed a surface. The surface is known only by the slopes on its two sides.
class Crossing {
 public:
  Crossing(const Lanes& lanes, std::size_t lane)
      : lanes_(lanes), lane_(lane), start_(lanes.system.dimension()), slopes_(start_), jump_(start_) {
    lanes.previous_values.read(lane, start_);
    lanes.previous_slopes.read(lane, slopes_);
    double size = 0, speed = 0;
    for (std::size_t i = 0; i < start_.size(); ++i) {
      jump_[i] = lanes.slopes.get(lane, i) - slopes_[i];
      size = std::max(size, std::abs(start_[i]));
      speed = std::max(speed, std::abs(slopes_[i]));
    }
    nudge_ = std::max(1e-8 * size, speed * lanes.taken.get(lane));
    reach_ = 1e3 * nudge_ / speed;
  }

  const Numbers& jump() const { return jump_; }

  /// When a line from the step's start, moved by `offset`, meets the jump. Empty if the slopes are
  /// continuous.
  std::optional<double> time_from(const Numbers& offset) const {
    double early = -reach_, late = reach_;
    double before = share_of_jump(offset, early), after = share_of_jump(offset, late);
    for (int halving = 0; std::abs(before) < 0.25 && std::abs(after - 1) < 0.25; ++halving) {
      const double middle = (early + late) / 2;
      if (halving == 36) return middle;
      // On the surface itself the slopes may lie halfway, as sign(0) does.
      const double share = share_of_jump(offset, middle);
      if (share == 0.5) return middle;
      (share < 0.5 ? early : late) = middle;
      (share < 0.5 ? before : after) = share;
    }
    return std::nullopt;
  }

  /// How much later than `time` a neighbour crosses, for each unit of its distance along the direction.
  double delay_along(Numbers direction, double time) const {
    double length = 0;
    for (const double entry : direction) length = std::max(length, std::abs(entry));
    const double scale = nudge_ / length;
    for (double& entry : direction) entry *= scale;
    return (time_from(direction).value_or(time) - time) / scale;
  }

 private:
  /// 0 on the near side of the surface, and 1 beyond it.
  double share_of_jump(Numbers state, double time) const {
    for (std::size_t i = 0; i < state.size(); ++i) state[i] += start_[i] + time * slopes_[i];
    const Numbers slopes = lanes_.slopes_at(lane_, state, lanes_.previous_time.get(lane_) + time);
    double along = 0, whole = 0;
    for (std::size_t i = 0; i < state.size(); ++i) {
      along += (slopes[i] - slopes_[i]) * jump_[i];
      whole += jump_[i] * jump_[i];
    }
    return along / whole;
  }

  const Lanes& lanes_;
  std::size_t lane_;
  Numbers start_, slopes_, jump_;
  double nudge_, reach_;
};

/// The step control lets a step over a jump only once the jump's whole effect is near the allowed error.
Mask may_have_jumped(const Lanes& lanes, std::size_t pack) {
  const Pack step = *lanes.taken[pack];
  Pack effect{};
  for (std::size_t i = 0; i < lanes.system.dimension(); ++i) {
    effect = math::max(effect, step * math::abs(lanes.slopes[pack][i] - lanes.previous_slopes[pack][i]) /
                                   lanes.allowed_error(pack, i));
  }
  return (effect > 0) & (effect < 1e3);
}

/// Returns the log of the change of volume, or nothing if the lane crossed no jump.
std::optional<double> carry_tangents(Lanes& lanes, std::size_t lane) {
  const std::size_t dimension = lanes.system.dimension();
  const Crossing crossing(lanes, lane);
  Numbers tangent(dimension);
  const std::optional<double> time = crossing.time_from(tangent);
  if (!time) return std::nullopt;
  const double volume = 1 - crossing.delay_along(crossing.jump(), *time);
  // The orbit is thrown back, and will slide along the surface until its steps are spent.
  if (volume <= 0) return 0;
  for (std::size_t first = dimension; first < lanes.values.width(); first += dimension) {
    lanes.values.read(lane, tangent, first);
    const double delay = crossing.delay_along(tangent, *time);
    for (std::size_t i = 0; i < dimension; ++i) tangent[i] -= delay * crossing.jump()[i];
    lanes.values.write(lane, tangent, first);
  }
  return std::log(volume);
}

}  // namespace

void JumpWatch::after_step(Lanes& lanes, std::size_t log_volume) const {
  bool changed = false;
  for (std::size_t pack = 0; pack < lanes.packs; ++pack) {
    // A sliding orbit crosses in every step.
    const Mask apart = *lanes.time[pack] - lanes.notes[pack][last_jump_] > 100 * *lanes.taken[pack];
    for_each_lane(pack, apart & may_have_jumped(lanes, pack), [&](std::size_t lane) {
      const std::optional<double> change = carry_tangents(lanes, lane);
      if (!change) return;
      lanes.notes.set(lane, log_volume, lanes.notes.get(lane, log_volume) + *change);
      lanes.notes.set(lane, last_jump_, lanes.time.get(lane));
      changed = true;
    });
  }
  if (changed) lanes.system.evaluate(lanes.input(), lanes.slopes[0]);
}

}  // namespace dynasweep
