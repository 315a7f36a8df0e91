#include "method_choice.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep::dynamics {
namespace {

/// An explicit step that follows a mode accurately is shorter than this many of the mode's time constants.
constexpr double stiff_from = 1.2;
/// How many times cheaper a stepper must be in its trial.
constexpr double least_gain = 1.5;

Pack as_pack(std::size_t kind) { return broadcast(static_cast<double>(kind)); }

std::optional<TaylorPlan> chosen_taylor_plan(const Lanes& lanes) {
  const Method method = lanes.options.method;
  if (lanes.options.needs_short_steps || (method != Method::automatic && method != Method::taylor))
    return std::nullopt;
  // A switch beside a root is there because the orbit meets the end of its domain.
  if (lanes.flow.has_steep_edges() && !lanes.flow.switches().empty()) return std::nullopt;
  const std::optional<TaylorPlan> plan = plan_taylor(lanes, lanes.flow.field());
  if (!plan && method == Method::taylor)
    throw std::runtime_error("the equations are too long for the Taylor method");
  return plan && (plan->beats_runge_kutta || method == Method::taylor) ? plan : std::nullopt;
}

}  // namespace

MethodChoice::MethodChoice(Lanes& lanes)
    : lanes_(lanes),
      state_(lanes.add_state<State>()),
      taylor_plan_(chosen_taylor_plan(lanes)),
      group_count_(lanes.flow.switches().empty() ? kind_count : 2 * kind_count) {}

void MethodChoice::begin(std::size_t lane) {
  constexpr double first_review = 4;
  const Method method = lanes_.options.method;
  state_.clear(lane);
  state_.set(lane, &State::kind, method == Method::implicit ? implicit : taylor_plan_ ? taylor : runge_kutta);
  state_.set(lane, &State::next_review,
             method == Method::automatic || taylor_plan_ ? first_review : HUGE_VAL);
  state_.set(lane, &State::taylor_from, taylor_plan_ ? 0 : HUGE_VAL);
  if (taylor_plan_) stepper_for(taylor, false)->begin(lane);
}

/// The series is that of the plain equations, and of the variables as they are.
Mask MethodChoice::suits_taylor(std::size_t pack) const {
  return (*lanes_.sliding[pack] == 0) & ~lanes_.is_near_deep(pack);
}

void MethodChoice::check_taylor(std::size_t pack) {
  Pack& kind = state_[pack].kind;
  if (taylor_plan_) kind = (kind == as_pack(taylor)) & ~suits_taylor(pack) ? as_pack(runge_kutta) : kind;
}

[[gnu::noinline]] Stepper* MethodChoice::stepper_for(Kind kind, bool sliding) {
  Group& group = groups_[kind_count * sliding + kind];
  if (!group.is_made) {
    const equations::Field& field = sliding ? lanes_.flow.sliding_field() : lanes_.flow.field();
    group.stepper = kind == implicit ? make_rosenbrock(lanes_, field)
                    : kind == taylor ? make_taylor(lanes_, field, taylor_plan_.value())
                                     : make_runge_kutta(lanes_, field);
    group.is_made = true;
  }
  return group.stepper.get();
}

Mask MethodChoice::members(std::size_t pack, std::size_t group) const {
  if (group_count_ == kind_count) return state_[pack].kind == as_pack(group);
  return state_[pack].kind + (*lanes_.sliding[pack] > 0 ? as_pack(kind_count) : Pack{}) == as_pack(group);
}

Stepper& MethodChoice::next_turn(std::span<Mask> lanes) {
  Mask others{};
  for (std::size_t pack = 0; pack < lanes.size(); ++pack) others |= lanes[pack] & ~members(pack, turn_);
  // The group that has waited most goes next, so a few lanes wait for company and none waits for ever.
  std::size_t most_credit = 0;
  for (std::size_t group = 0; any(others) && group < group_count_; ++group) {
    std::size_t waiting = 0;
    for (std::size_t pack = 0; pack < lanes.size(); ++pack)
      waiting += static_cast<std::size_t>(std::popcount(lane_bits(lanes[pack] & members(pack, group))));
    std::size_t& credit = groups_[group].credit;
    credit = waiting == 0 ? 0 : credit + waiting;
    if (credit <= most_credit) continue;
    most_credit = credit;
    turn_ = group;
  }
  groups_[turn_].credit = 0;
  for (std::size_t pack = 0; any(others) && pack < lanes.size(); ++pack) lanes[pack] &= members(pack, turn_);

  const bool slides = turn_ >= kind_count;
  lanes_.field = slides ? &lanes_.flow.sliding_field() : &plain_field_;
  Stepper* stepper = stepper_for(static_cast<Kind>(turn_ % kind_count), slides);
  if (stepper == nullptr) throw std::runtime_error("the Jacobian is too large for the implicit method");
  return *stepper;
}

/// Returns the lanes that get one.
[[gnu::noinline]] Mask MethodChoice::begin_trials(std::size_t pack, Mask due, Mask held_by_tangents,
                                                  Pack& proposal) {
  const bool slides = turn_ >= kind_count, is_implicit = turn_ % kind_count == implicit;
  const Stepper& current = *groups_[turn_].stepper;
  const Pack stiffness = current.stiffness(pack);
  const Mask hopeful = is_implicit ? due : due & ((stiffness > stiff_from) | held_by_tangents);
  const Kind other_kind = !is_implicit ? implicit : taylor_plan_ && !slides ? taylor : runge_kutta;
  const Stepper* other = any(hopeful) ? stepper_for(other_kind, slides) : nullptr;
  if (other == nullptr) return Mask{};
  // A stepper that shortens its steps is offered more than it can take.
  const Pack step = current.traits().shortens_steps ? *lanes_.taken[pack] : proposal;
  // A step that is no longer says nothing about stiffness, and lanes that part ways wait for each other.
  const double dearer = other->traits().cost / current.traits().cost;
  const double stretch = least_gain * (is_implicit ? dearer : std::max(dearer, 1.0));
  const Mask tries = is_implicit ? hopeful & (stretch * stiffness < stiff_from) : hopeful;
  state_[pack].fallback = tries ? proposal : state_[pack].fallback;
  proposal = tries ? stretch * step : proposal;
  return tries;
}

void MethodChoice::review(std::size_t pack, const Attempt& attempt, Pack& proposal) {
  // Reviews are frequent at the start, where most stiff orbits show it. Each failure postpones the next try.
  constexpr double shortest_gap = 4, longest_gap = 64, longest_delay = 16384;
  const auto delay_after = [](Pack failures) {
    return math::min(shortest_gap * failures * failures * failures, broadcast(longest_delay));
  };
  State& state = state_[pack];
  const Mask on_trial = attempt.active & (state.fallback > 0);
  const Mask due = attempt.accepted & (attempt.count >= state.next_review) & ~on_trial;
  const Mask set_back = turn_ == taylor ? attempt.troubled : Mask{};
  if (!any(on_trial | due | set_back)) return;

  const Mask failed = on_trial & (~attempt.accepted | attempt.shortened);
  proposal = failed ? state.fallback : proposal;
  state.fallback = on_trial ? Pack{} : state.fallback;
  state.failed_trials = failed ? state.failed_trials + 1 : on_trial ? Pack{} : state.failed_trials;
  const Pack gap =
      math::min(math::max(attempt.count * (1.0 / 16), broadcast(shortest_gap)), broadcast(longest_gap));
  const Pack delay = failed ? delay_after(state.failed_trials) : Pack{};
  state.next_review = on_trial | due ? attempt.count + gap + delay : state.next_review;
  state.setbacks = set_back ? state.setbacks + 1 : state.setbacks;
  state.taylor_from = set_back ? attempt.count + delay_after(1 + state.setbacks) : state.taylor_from;

  const bool may_try = lanes_.options.method == Method::automatic;
  const Mask changes =
      failed | (may_try ? begin_trials(pack, due, attempt.held_by_tangents, proposal) : Mask{});
  const Mask is_implicit = (state.kind == as_pack(implicit)) ^ changes;
  const Mask is_taylor = (attempt.count >= state.taylor_from) & suits_taylor(pack) & ~attempt.troubled;
  const Pack kind = is_implicit ? as_pack(implicit) : is_taylor ? as_pack(taylor) : as_pack(runge_kutta);
  state.kind = on_trial | due | set_back ? kind : state.kind;
}

}  // namespace dynasweep::dynamics
