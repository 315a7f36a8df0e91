#include "event_watch.hpp"

#include <utility>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep::chaos {
namespace {

/// Whether a polynomial near the one with these control points may reach the level.
Mask may_reach(std::initializer_list<Pack> controls, double level) {
  // The share of the controls' range by which the orbit may stray from its outline.
  constexpr double stray = 0.25;
  Pack lowest = *controls.begin(), highest = lowest;
  for (const Pack control : controls) {
    lowest = math::min(lowest, control);
    highest = math::max(highest, control);
  }
  const Pack margin = stray * (highest - lowest);
  return (lowest - margin < level) & (level <= highest + margin);
}

}  // namespace

EventWatch::EventWatch(Lanes& lanes, std::size_t variable, EventSink sink)
    : lanes_(lanes),
      variable_(variable),
      place_(1 + lanes.dimension),
      sink_(std::move(sink)),
      candidate_(lanes.add_table(place_.size())),
      event_(place_.size()) {}

void EventWatch::after_step(DenseOutput& dense) {
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
    const Mask moved = *lanes_.taken[pack] > 0;
    for_each_lane(pack, moved & is_eventful(PackOutlines(lanes_, pack)[variable_]),
                  [&](std::size_t lane) { walk(lane, dense); });
    visit(pack, moved, *lanes_.time[pack], lanes_.values[pack]);
  }
}

void EventWatch::look_at(std::size_t pack, DenseOutput& dense, double fraction) {
  place_[0] = *lanes_.previous_time[pack] + fraction * *lanes_.taken[pack];
  dense.values_at(pack, broadcast(fraction), &place_[1], lanes_.dimension);
}

Pack EventWatch::noise(std::size_t pack) const {
  // The dense output may be off by some thirty times the error that the step's end is allowed.
  constexpr double allowed_errors = 100;
  return allowed_errors * lanes_.allowed[pack][variable_];
}

void EventWatch::propose(std::size_t pack, Mask mask, Pack time, const Pack* state) {
  copy_where(mask, &time, candidate_[pack], 1);
  copy_where(mask, state, candidate_[pack] + 1, lanes_.dimension);
}

void EventWatch::confirm(std::size_t pack, Mask mask) {
  for_each_lane(pack, mask, [&](std::size_t lane) {
    candidate_.read(lane, event_);
    sink_(lane, event_);
  });
}

MaximaWatch::MaximaWatch(Lanes& lanes, std::size_t variable, EventSink sink)
    : EventWatch(lanes, variable, std::move(sink)), state_(lanes.add_state<State>()) {}

void MaximaWatch::begin(std::size_t lane) {
  state_.set(lane, &State::rising, 0);
  state_.set(lane, &State::extreme, lanes_.values.get(lane, variable_));
}

Mask MaximaWatch::is_eventful(const Outline& outline) const {
  const Pack middle_rise = 3 * (outline.end - outline.start) - outline.first_rise - outline.last_rise;
  return may_reach({outline.first_rise, middle_rise, outline.last_rise}, 0);
}

void MaximaWatch::walk(std::size_t lane, DenseOutput& dense) {
  const std::size_t pack = lane / pack_width;
  for (const Bezier::Root& turn : StepCurve(lanes_, dense, lane).change(variable_).derivative().roots()) {
    look_at(pack, dense, turn.place);
    visit(pack, only_lane(lane), place_[0], &place_[1]);
  }
}

void MaximaWatch::visit(std::size_t pack, Mask mask, Pack time, const Pack* state) {
  State& own = state_[pack];
  const Pack value = state[variable_], margin = noise(pack);
  const Mask rising = mask & (own.rising > 0), falling = mask & (own.rising == 0);
  // A variable that has levelled off within its errors peaks where a switch ends that.
  const Mask at_switch = (*lanes_.switched[pack] > 0) & (time == *lanes_.time[pack]);
  const Mask higher = rising & ((value > own.extreme) | (at_switch & (value >= own.extreme - margin)));
  const Mask has_peaked = rising & (value < own.extreme - margin);
  const Mask has_bottomed = falling & (value > own.extreme + margin);
  confirm(pack, has_peaked);
  propose(pack, higher | has_bottomed, time, state);
  own.extreme = higher | has_peaked | has_bottomed | (falling & (value < own.extreme)) ? value : own.extreme;
  own.rising = has_peaked | has_bottomed ? 1 - own.rising : own.rising;
}

CrossingWatch::CrossingWatch(Lanes& lanes, const Section& section, EventSink sink)
    : EventWatch(lanes, section.variable, std::move(sink)), section_(section), side_(lanes.add_table(1)) {}

void CrossingWatch::begin(std::size_t lane) {
  const double value = lanes_.values.get(lane, variable_);
  side_.set(lane, 0, value > section_.value ? 1 : value < section_.value ? -1 : 0);
}

Mask CrossingWatch::is_eventful(const Outline& outline) const {
  return may_reach({outline.start, outline.start + outline.first_rise * (1.0 / 3),
                    outline.end - outline.last_rise * (1.0 / 3), outline.end},
                   section_.value);
}

void CrossingWatch::walk(std::size_t lane, DenseOutput& dense) {
  const std::size_t pack = lane / pack_width;
  const Bezier height = StepCurve(lanes_, dense, lane).above(variable_, section_.value);
  const std::vector<Bezier::Root> crossings = height.roots();
  if (crossings.empty()) return;
  // The turning points show how far the orbit gets from the section between two crossings.
  const std::vector<Bezier::Root> turns = height.derivative().roots();
  auto turn = turns.begin();
  const auto visit_turns_before = [&](double fraction) {
    for (; turn != turns.end() && turn->place < fraction; ++turn) {
      look_at(pack, dense, turn->place);
      visit(pack, only_lane(lane), place_[0], &place_[1]);
    }
  };
  for (const Bezier::Root& crossing : crossings) {
    visit_turns_before(crossing.place);
    look_at(pack, dense, crossing.place);
    propose(pack, only_lane(lane), place_[0], &place_[1]);
  }
  visit_turns_before(1);
}

void CrossingWatch::visit(std::size_t pack, Mask mask, Pack /*time*/, const Pack* state) {
  const Pack height = state[variable_] - section_.value, margin = noise(pack);
  Pack& side = *side_[pack];
  const Mask above = mask & (height > margin), below = mask & (height < -margin);
  Mask crossed{};
  if (section_.direction != Direction::falling) crossed |= above & (side < 0);
  if (section_.direction != Direction::rising) crossed |= below & (side > 0);
  confirm(pack, crossed);
  side = above ? broadcast(1) : below ? broadcast(-1) : side;
}

}  // namespace dynasweep::chaos
