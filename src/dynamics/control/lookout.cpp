#include "lookout.hpp"

#include <algorithm>
#include <limits>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep::dynamics {
namespace {

using equations::Feature;

/// A quantity over a stretch of time lies within the control points of the cubic that has its values and
/// rates at the two ends.
struct Hull {
  Hull(const Pack* from, const Pack* to, std::size_t index, std::size_t count, Pack length)
      : start(from[index]),
        early(start + reach * length * from[count + index]),
        late(to[index] - reach * length * to[count + index]),
        end(to[index]) {}

  // A rate that is NaN drops out of these.
  Pack lowest() const { return math::min(early, math::min(late, math::min(start, end))); }
  Pack highest() const { return math::max(early, math::max(late, math::max(start, end))); }

  /// A third for the cubic itself; the rest covers the quantity's distance from it.
  static constexpr double reach = 0.42;
  Pack start, early, late, end;
};

Pack excess_of(Feature feature, const Hull& hull) {
  // Over this many radians a sine is a cubic to 0.3%.
  constexpr double longest_phase = 1;
  // Beyond the first an exponential is flat to 1e-22. Within it, the stages sample a change of the second.
  constexpr double flat_from = 50, widest_front = 12;
  // A denominator may sink to this share of its lower end.
  constexpr double deepest_dip = 0.25;
  if (feature == Feature::phase) return (hull.highest() - hull.lowest()) * (1 / longest_phase);
  if (feature == Feature::front) {
    const Pack width =
        math::min(hull.highest(), broadcast(flat_from)) - math::max(hull.lowest(), broadcast(-flat_from));
    return (hull.start - hull.end) * 0 == 0 ? width * (1 / widest_front) : Pack{};
  }
  // The stages can miss the steep wall of a pole, which the orbit would never have passed.
  const Pack side = hull.start > 0 ? broadcast(1) : broadcast(-1);
  const Pack nearest = hull.start > 0 ? hull.lowest() : -hull.highest();
  const Pack lower_end = math::min(side * hull.start, side * hull.end);
  return (hull.start != 0) & (nearest < deepest_dip * lower_end) ? broadcast(2) : Pack{};
}

}  // namespace

Lookout::Lookout(Lanes& lanes, DenseOutput& dense)
    : lanes_(lanes),
      dense_(dense),
      features_(lanes.flow.features()),
      switches_(lanes.flow.switches().size()),
      count_(switches_ + features_.size()),
      watched_(lanes.add_table(2 * count_)),
      ahead_(watched_),
      lowest_(lanes.add_table(switches_)),
      highest_(lanes.add_table(switches_)),
      motion_(lanes.packs, 2 * lanes.dimension + 1),
      inside_{.watched = std::vector<Pack>(2 * count_)},
      beyond_(inside_),
      latest_(inside_) {}

void Lookout::set_bounds(std::size_t lane, std::size_t index, double lowest, double highest) {
  lowest_.set(lane, index, lowest);
  highest_.set(lane, index, highest);
}

bool Lookout::has_crossed(std::size_t lane, std::size_t index) const {
  const double value = watched_.get(lane, index);
  return value < lowest_.get(lane, index) || value > highest_.get(lane, index);
}

void Lookout::refresh(std::size_t pack, Mask mask) {
  const std::size_t dimension = lanes_.dimension;
  Pack* motion = motion_[pack];
  std::copy_n(lanes_.values[pack], dimension, motion);
  std::copy_n(lanes_.slopes[pack], dimension, motion + dimension);
  motion[2 * dimension] = broadcast(1);
  LaneInput input = lanes_.input(pack);
  input.values = motion;
  lanes_.field->watch(input, ahead_[pack]);
  accept(pack, mask);
  for (std::size_t k = 0; k < switches_; ++k) {
    lowest_[pack][k] = mask ? math::min(watched_[pack][k], lowest_[pack][k]) : lowest_[pack][k];
    highest_[pack][k] = mask ? math::max(watched_[pack][k], highest_[pack][k]) : highest_[pack][k];
  }
}

void Lookout::survey() {
  const std::size_t dimension = lanes_.dimension;
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
    const Pack per_time = 1 / *lanes_.taken[pack];
    Pack* motion = motion_[pack];
    for (std::size_t i = 0; i < dimension; ++i) {
      motion[i] = lanes_.values[pack][i];
      motion[dimension + i] = per_time * lanes_.rises[pack][dimension + i];
    }
    motion[2 * dimension] = broadcast(1);
  }
  LaneInput input = lanes_.input();
  input.values = motion_[0];
  lanes_.field->watch(input, ahead_[0]);
}

Pack Lookout::excess(std::size_t pack) const {
  // A denominator may touch zero where its numerator does too, and no step would be short enough for that.
  constexpr double narrowest_dip = 1e-13;
  const Pack step = *lanes_.taken[pack];
  const Mask resolves_dips = step > narrowest_dip * math::abs(*lanes_.time[pack]);
  Pack worst{};
  for (std::size_t k = 0; k < features_.size(); ++k) {
    const Pack own = excess_of(features_[k], Hull(watched_[pack], ahead_[pack], switches_ + k, count_, step));
    worst = math::max(features_[k] != Feature::dip ? own : resolves_dips ? own : Pack{}, worst);
  }
  // The held slopes do not show that a switch's argument has left its domain.
  for (std::size_t k = 0; k < switches_; ++k)
    worst = ahead_[pack][k] == ahead_[pack][k] ? worst : broadcast(HUGE_VAL);
  return worst;
}

void Lookout::accept(std::size_t pack, Mask accepted) {
  copy_where(accepted, ahead_[pack], watched_[pack], 2 * count_);
}

void Lookout::Sight::take(Mask mask, const Sight& other) {
  fraction = mask ? other.fraction : fraction;
  time = mask ? other.time : time;
  copy_where(mask, other.watched.data(), watched.data(), watched.size());
}

/// Whether a quantity is out of its range at the end of a stretch, and whether one may have left it and come
/// back.
Lookout::Passage Lookout::passage(std::size_t pack, const Pack* from, const Pack* to, Pack length) const {
  Passage found{};
  for (std::size_t k = 0; k < switches_; ++k) {
    const Hull hull(from, to, k, count_, length);
    const auto add_side = [&](Mask early, Mask late, Mask end) {
      found.crossed |= end;
      found.unclear |= (early & ~late) | (late & ~end);
    };
    const Pack lowest = lowest_[pack][k], highest = highest_[pack][k];
    add_side(hull.early < lowest, hull.late < lowest, hull.end < lowest);
    add_side(hull.early > highest, hull.late > highest, hull.end > highest);
  }
  return found;
}

Mask Lookout::is_outside(std::size_t pack, const Pack* watched) const {
  return passage(pack, watched, watched, Pack{}).crossed;
}

void Lookout::look_at(std::size_t pack, Pack fraction, Pack lag) {
  const std::size_t dimension = lanes_.dimension;
  const Pack step = *lanes_.taken[pack], per_time = 1 / step;
  Pack* motion = motion_[pack];
  dense_.values_at(pack, fraction, motion, dimension);
  dense_.rises_at(pack, fraction, motion + dimension);
  for (std::size_t i = dimension; i < 2 * dimension; ++i) motion[i] *= per_time;
  latest_.fraction = fraction;
  latest_.time = *lanes_.previous_time[pack] + (fraction * step + lag);
  LaneInput input = lanes_.input(pack);
  input.values = motion;
  input.time = &latest_.time;
  lanes_.field->watch(input, latest_.watched.data());
  copy_where(fraction == 1, ahead_[pack], latest_.watched.data(), 2 * count_);
  latest_.time = fraction == 1 ? *lanes_.time[pack] : latest_.time;
}

/// Walks along the step, halving each stretch that is unclear. Returns the lanes that meet a switch, which
/// then lies between `inside_` and `beyond_`, and is the only one of its quantity there.
Mask Lookout::bracket_first_switch(std::size_t pack, Mask open, Pack lag) {
  // A graze that is shorter than this share of the step is within rounding.
  constexpr double shortest = 0x1p-27;
  // A quantity that rests on its bound is unclear everywhere, by the noise of its rate.
  constexpr int most_halvings = 200;
  inside_.fraction = Pack{};
  beyond_.fraction = broadcast(1);
  beyond_.time = *lanes_.time[pack];
  std::copy_n(watched_[pack], 2 * count_, inside_.watched.begin());
  std::copy_n(ahead_[pack], 2 * count_, beyond_.watched.begin());
  Mask found{};
  for (int round = 0;; ++round) {
    const Pack width = beyond_.fraction - inside_.fraction;
    auto [crossed, unclear] =
        passage(pack, inside_.watched.data(), beyond_.watched.data(), width * *lanes_.taken[pack]);
    unclear = round < most_halvings ? unclear & (width > shortest) : Mask{};
    found |= open & crossed & ~unclear;
    open &= unclear | (~crossed & (beyond_.fraction < 1));
    if (!any(open)) return found;
    inside_.take(open & ~unclear, beyond_);
    look_at(pack, math::min(inside_.fraction + (unclear ? 0.5 * width : 2 * width), broadcast(1)), lag);
    beyond_.take(open, latest_);
  }
}

/// Newton's method within the bracket, until `beyond_` is past the switch by no more than rounding.
void Lookout::close_in(std::size_t pack, Mask open, Pack lag) {
  constexpr int most_rounds = 100;
  const Pack step = *lanes_.taken[pack];
  Pack margin =
      2 * std::numeric_limits<double>::epsilon() * (1 + math::abs(*lanes_.previous_time[pack]) / step);
  latest_.take(open, beyond_);
  Mask outside = open;
  for (int round = 0; round < most_rounds; ++round) {
    Pack move = broadcast(HUGE_VAL);
    for (std::size_t k = 0; k < switches_; ++k) {
      const Mask below = beyond_.watched[k]<lowest_[pack][k], above = beyond_.watched[k]> highest_[pack][k];
      const Pack gap = (below ? lowest_[pack][k] : highest_[pack][k]) - latest_.watched[k];
      move = below | above ? math::min(gap / (step * latest_.watched[count_ + k]), move) : move;
    }
    const Mask near = math::abs(move) <= margin;
    open &= ~(near & outside) & (beyond_.fraction - inside_.fraction > margin);
    if (!any(open)) return;
    const Pack aim = latest_.fraction + move + 0.5 * margin;
    const Mask usable = (aim > inside_.fraction) & (aim < beyond_.fraction);
    look_at(pack, usable ? aim : 0.5 * (inside_.fraction + beyond_.fraction), lag);
    outside = is_outside(pack, latest_.watched.data());
    beyond_.take(open & outside, latest_);
    inside_.fraction = open & ~outside ? latest_.fraction : inside_.fraction;
    // A quantity with few digits stays put over a move this small.
    margin = near & ~outside ? 2 * margin : margin;
  }
}

/// A step's error is allowed in proportion to its change. Where most of that lies past the switch, on a
/// branch that no longer holds, the part before it has too few digits.
Mask Lookout::is_mostly_beyond(std::size_t pack) {
  constexpr double most_surplus = 100, negligible_fraction = 1e-12;
  const Pack fraction = beyond_.fraction;
  Pack* at_switch = motion_[pack];
  dense_.values_at(pack, fraction, at_switch, lanes_.dimension);
  Mask surplus{};
  for (std::size_t i = 0; i < lanes_.dimension; ++i) {
    const Pack start = lanes_.previous_values[pack][i];
    surplus |= math::abs(lanes_.values[pack][i] - start) >
               most_surplus * (math::abs(start) + math::abs(at_switch[i]));
  }
  return surplus & (fraction < 0.5) & (fraction > negligible_fraction);
}

[[gnu::noinline]] Pack Lookout::stop_at_switch(std::size_t pack, Mask candidates, Pack lag) {
  const Passage whole = passage(pack, watched_[pack], ahead_[pack], *lanes_.taken[pack]);
  candidates &= whole.crossed | whole.unclear;
  const Mask found = any(candidates) ? bracket_first_switch(pack, candidates, lag) : Mask{};
  *lanes_.switched[pack] = found ? broadcast(1) : Pack{};
  if (!any(found)) return Pack{};
  close_in(pack, found, lag);
  const Pack excess = found & is_mostly_beyond(pack) ? 0.75 / beyond_.fraction : Pack{};
  const Mask early = found & (beyond_.fraction < 1);
  dense_.cut(pack, early, beyond_.fraction);
  *lanes_.time[pack] = early ? beyond_.time : *lanes_.time[pack];
  copy_where(early, beyond_.watched.data(), ahead_[pack], 2 * count_);
  return excess;
}

}  // namespace dynasweep::dynamics
