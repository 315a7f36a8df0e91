#include "method_choice.hpp"

#include <bit>
#include <stdexcept>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep::dynamics {
namespace {

/// An explicit step that follows a mode accurately is shorter than this many of the mode's time constants.
constexpr double stiff_from = 1.2;
/// How many times cheaper a stepper must be in its trial.
constexpr double least_gain = 1.5;

}  // namespace

MethodChoice::MethodChoice(Lanes& lanes) : lanes_(lanes), state_(lanes.add_state<State>()) {}

void MethodChoice::begin(std::size_t lane) {
  constexpr double first_review = 4;
  const Method method = lanes_.options.method;
  state_.clear(lane);
  state_.set(lane, &State::implicit, method == Method::implicit ? 1 : 0);
  state_.set(lane, &State::next_review, method == Method::automatic ? first_review : HUGE_VAL);
}

Stepper* MethodChoice::stepper_for(bool implicit, bool sliding) {
  Group& group = groups_[2 * sliding + implicit];
  if (!group.is_made) {
    const equations::Field& field = sliding ? lanes_.flow.sliding_field() : lanes_.flow.field();
    group.stepper = implicit ? make_rosenbrock(lanes_, field) : make_runge_kutta(lanes_, field);
    group.is_made = true;
  }
  return group.stepper.get();
}

Stepper& MethodChoice::next_turn(std::span<Mask> lanes) {
  const auto members = [&](std::size_t pack, std::size_t group) {
    const Pack own = state_[pack].implicit + (*lanes_.sliding[pack] > 0 ? broadcast(2) : Pack{});
    return lanes[pack] & (own == static_cast<double>(group));
  };
  // The group that has waited most goes next, so a few lanes wait for company and none waits for ever.
  std::size_t turn = 0, most_credit = 0;
  for (std::size_t group = 0; group < (lanes_.flow.switches().empty() ? 2 : 4); ++group) {
    std::size_t waiting = 0;
    for (std::size_t pack = 0; pack < lanes.size(); ++pack)
      waiting += static_cast<std::size_t>(std::popcount(lane_bits(members(pack, group))));
    std::size_t& credit = groups_[group].credit;
    credit = waiting == 0 ? 0 : credit + waiting;
    if (credit <= most_credit) continue;
    most_credit = credit;
    turn = group;
  }
  groups_[turn].credit = 0;
  for (std::size_t pack = 0; pack < lanes.size(); ++pack) lanes[pack] = members(pack, turn);

  implicit_turn_ = turn % 2 == 1;
  sliding_turn_ = turn >= 2;
  lanes_.field = sliding_turn_ ? &lanes_.flow.sliding_field() : &lanes_.flow.field();
  Stepper* stepper = stepper_for(implicit_turn_, sliding_turn_);
  if (stepper == nullptr) throw std::runtime_error("the Jacobian is too large for the implicit method");
  return *stepper;
}

void MethodChoice::review(std::size_t pack, const Attempt& attempt, Pack& proposal) {
  // Reviews are frequent at the start, where most stiff orbits show it. Each failed trial postpones the next.
  constexpr double shortest_gap = 4, longest_gap = 64, longest_delay = 16384;
  State& state = state_[pack];
  const Mask on_trial = attempt.active & (state.fallback > 0);
  const Mask due = attempt.accepted & (attempt.count >= state.next_review) & ~on_trial;
  if (!any(on_trial | due)) return;

  const Mask failed = on_trial & ~attempt.accepted;
  proposal = failed ? state.fallback : proposal;
  state.fallback = on_trial ? Pack{} : state.fallback;
  state.failed_trials = failed ? state.failed_trials + 1 : on_trial ? Pack{} : state.failed_trials;
  const Pack cube = state.failed_trials * state.failed_trials * state.failed_trials;
  const Pack delay = failed ? math::min(shortest_gap * cube, broadcast(longest_delay)) : Pack{};
  const Pack gap =
      math::min(math::max(attempt.count * (1.0 / 16), broadcast(shortest_gap)), broadcast(longest_gap));
  state.next_review = on_trial | due ? attempt.count + gap + delay : state.next_review;

  Mask tries{};
  const Stepper& current = *stepper_for(implicit_turn_, sliding_turn_);
  const Pack stiffness = current.stiffness(pack);
  const Mask hopeful = implicit_turn_ ? due : due & ((stiffness > stiff_from) | attempt.held_by_tangents);
  if (const Stepper* other = any(hopeful) ? stepper_for(!implicit_turn_, sliding_turn_) : nullptr) {
    const double stretch = least_gain * other->traits().cost / current.traits().cost;
    tries = implicit_turn_ ? hopeful & (stretch * stiffness < stiff_from) : hopeful;
    state.fallback = tries ? proposal : state.fallback;
    proposal = tries ? stretch * proposal : proposal;
  }
  state.implicit = failed | tries ? 1 - state.implicit : state.implicit;
}

}  // namespace dynasweep::dynamics
