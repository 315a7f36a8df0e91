#include "error_control.hpp"

#include <limits>

#include "dynasweep/core/pack_math.hpp"
#include "dynasweep/dynamics/small_size.hpp"
#include "rough_math.hpp"

namespace dynasweep::dynamics {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();
/// A variable's size includes this many of the step's changes, so one that swings through zero is measured by
/// about its amplitude.
constexpr double changes_in_size = 6;
/// An error that equals a shift of the time by this share of it is far below the time's own rounding.
/// Allowing it lets a variable reach zero in a finite time, as the level of a draining tank does.
constexpr double clock_noise = 1e-19;
/// How far the steppers' error estimates magnify the rounding of the slopes.
constexpr double noise_gain = 16;
/// Rounding is costly to bound and rarely matters. When it does, attempts soon fail or this many go by.
constexpr double attempts_between_checks = 512;

}  // namespace

ErrorControl::ErrorControl(Lanes& lanes)
    : lanes_(lanes), state_(lanes.add_state<State>()), bounds_(lanes.dimension) {}

Pack ErrorControl::ratio(std::size_t pack, Mask active, const Pack* error, const Stepper& stepper) {
  return with_small_size(lanes_.dimension,
                         [&](auto dimension) { return ratio(pack, active, error, stepper, dimension); });
}

template <class Size>
Pack ErrorControl::ratio(std::size_t pack, Mask active, const Pack* error, const Stepper& stepper,
                         Size dimension) {
  const Pack *start = lanes_.previous_values[pack], *end = lanes_.values[pack],
             *periods = lanes_.periods[pack];
  const Pack *first_slopes = lanes_.previous_slopes[pack], *last_slopes = lanes_.slopes[pack];
  Pack* allowed = lanes_.allowed[pack];
  const Pack clock = clock_noise * math::abs(*lanes_.previous_time[pack]);
  const double tolerance = lanes_.options.tolerance;
  for (std::size_t i = 0; i < dimension; ++i) {
    const Pack size = math::abs(end[i]) + changes_in_size * math::abs(end[i] - start[i]);
    allowed[i] = tolerance * math::min(size, periods[i]) + (clock * math::abs(first_slopes[i]) + least_error);
  }

  State& state = state_[pack];
  state.unchecked += active ? broadcast(1) : Pack{};
  const Mask troubled = active & (state.noisy + state.failures + *lanes_.sliding[pack] > 0);
  if (any(troubled | (state.unchecked >= attempts_between_checks)))
    allow_for_trouble(pack, active, error, stepper);

  Pack ratio{}, poison{};
  for (std::size_t i = 0; i < dimension; ++i) {
    const Pack share = math::abs(error[i]) / allowed[i];
    ratio = math::max(ratio, share);
    poison += share + 0 * (last_slopes[i] + end[i]);
  }
  ratio = poison < HUGE_VAL ? ratio : broadcast(HUGE_VAL);
  if (any(troubled | (ratio > 1))) count_failures(state, active, ratio);
  return ratio;
}

[[gnu::noinline]] void ErrorControl::allow_for_trouble(std::size_t pack, Mask active, const Pack* error,
                                                       const Stepper& stepper) {
  State& state = state_[pack];
  const Mask checked = active & ((state.noisy > 0) | (state.failures >= 2) | (*lanes_.sliding[pack] > 0) |
                                 (state.unchecked >= attempts_between_checks));
  state.unchecked = checked ? Pack{} : state.unchecked;
  if (any(checked)) add_rounding(pack, checked, stepper);
  if (const Mask stalled = active & (state.stalls >= 2); any(stalled))
    excuse_departures(pack, stalled, error);
}

void ErrorControl::count_failures(State& state, Mask active, Pack ratio) {
  constexpr double no_better = 0.02;
  const Mask failed = ratio > 1;
  const Mask stalls =
      failed & (state.failures > 0) & (math::abs(ratio - state.last_ratio) < no_better * ratio);
  state.failures = active ? (failed ? state.failures + 1 : Pack{}) : state.failures;
  state.stalls = active ? (stalls ? state.stalls + 1 : Pack{}) : state.stalls;
  state.last_ratio = active ? ratio : state.last_ratio;
}

/// A variable whose slope is a small difference of large terms, such as a velocity near rest, has no more
/// digits than those terms leave it.
void ErrorControl::add_rounding(std::size_t pack, Mask checked, const Stepper& stepper) {
  // An implicit step damps the noise of a fast variable, but passes some on to the slow ones.
  constexpr double most_undamped = 1e-9;
  constexpr double negligible = 0.01;
  LaneInput input = lanes_.input(pack);
  input.values = lanes_.previous_values[pack];
  input.time = lanes_.previous_time[pack];
  input.scale = lanes_.taken[pack];
  lanes_.field->rounding(input, bounds_.data());
  Mask matters{};
  for (std::size_t i = 0; i < lanes_.dimension; ++i) {
    const Pack size = math::abs(input.values[i]);
    const Pack undamped = noise_gain * epsilon * bounds_[i];
    Pack noise = math::max(undamped * stepper.damping(pack, i), math::min(undamped, most_undamped * size));
    if (stepper.traits().is_implicit) noise += noise_gain * epsilon * size;
    // The bound is that of the true variable, which a deep one is not.
    noise = (size < Lanes::deep) & (size > 0) & (undamped < size) ? Pack{} : noise;
    Pack& allowed = lanes_.allowed[pack][i];
    matters |= noise > negligible * allowed;
    allowed = checked ? allowed + noise : allowed;
  }
  state_[pack].noisy = checked ? (matters ? broadcast(1) : Pack{}) : state_[pack].noisy;
}

/// A variable that leaves zero as a high or fractional power of the time has the same relative error in a
/// step of any length. Once shorter steps have shown that, the step is short enough for what follows to swamp
/// the error.
void ErrorControl::excuse_departures(std::size_t pack, Mask stalled, const Pack* error) {
  for (std::size_t i = 0; i < lanes_.dimension; ++i) {
    const Pack end = lanes_.values[pack][i], slope = lanes_.slopes[pack][i];
    const Mask unstable = ((end > 0) & (slope < 0)) | ((end < 0) & (slope > 0));
    const Mask departs =
        (lanes_.previous_values[pack][i] == 0) & (lanes_.previous_slopes[pack][i] == 0) & ~unstable;
    Pack& allowed = lanes_.allowed[pack][i];
    allowed = stalled & departs ? allowed + 10 * math::abs(error[i]) : allowed;
  }
}

Pack ErrorControl::next_factor(std::size_t pack, const Attempt& attempt, const StepperTraits& traits) {
  constexpr double most_growth = 5, most_shrinkage = 0.1, usual_offer = 2;
  const auto& [step, ratio, active, is_typical, shortened] = attempt;
  const Pack offer = shortened ? broadcast(usual_offer) : broadcast(most_growth);
  if (traits.shortens_steps && !any(ratio > 1)) return offer;
  Pack allowance = rough_exp2(rough_log2(ratio) * (-1 / traits.error_order));
  if (traits.estimate_dips) {
    Pack& last = state_[pack].last_allowance;
    // An estimate far below what is allowed is mostly rounding.
    const Pack own = allowance < most_growth ? allowance * step : Pack{};
    allowance = last > 0 ? math::min(allowance, last / step) : allowance;
    last = active ? (is_typical ? own : Pack{}) : last;
  }
  const Pack factor =
      math::max(math::min(traits.safety * allowance, broadcast(most_growth)), broadcast(most_shrinkage));
  return traits.shortens_steps ? (ratio > 1 ? factor : offer) : factor;
}

}  // namespace dynasweep::dynamics
