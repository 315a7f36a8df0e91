#include "stepping.hpp"

#include <cmath>
#include <utility>

#include "dynasweep/core/pack_math.hpp"
#include "dynasweep/dynamics/small_size.hpp"

namespace dynasweep::dynamics {
namespace {

/// An escaped orbit ends within this share of the radius beyond it.
constexpr double escape_margin = 1e-7;

}  // namespace

Stepping::Stepping(Lanes& lanes)
    : progress(lanes.add_state<Progress>()),
      dense(lanes),
      tangents(lanes),
      lookout(lanes, dense),
      errors(lanes.packs, lanes.width),
      lanes_(lanes),
      has_switches_(!lanes.flow.switches().empty()),
      control_(lanes),
      methods_(lanes),
      origins_(lanes),
      active_(lanes.packs),
      trials_(lanes.packs),
      scratch_(lanes.width) {}

void Stepping::begin(std::size_t lane) {
  control_.begin(lane);
  tangents.begin(lane);
  methods_.begin(lane);
  origins_.begin(lane);
  progress.clear(lane);
  progress.set(lane, &Progress::running, 1);
}

void Stepping::drop_last_pack() {
  lanes_.drop_last_pack();
  errors.resize(lanes_.packs);
}

void Stepping::refresh(std::size_t pack, Mask stale) {
  if (!origins_.are_needed()) return refresh_slopes(pack, stale);
  origins_.choose(pack, stale);
  origins_.shift();
  refresh_slopes(pack, stale);
  origins_.unshift();
}

void Stepping::step() {
  if (!origins_.are_needed()) return attempt();
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack) origins_.choose(pack, Mask{});
  origins_.shift();
  attempt();
  origins_.unshift_step();
}

void Stepping::refresh_slopes(std::size_t pack, Mask stale) {
  lanes_.may_be_deep = true;
  methods_.check_taylor(pack);
  for (const bool sliding : {false, true}) {
    const Mask mask = stale & (sliding ? *lanes_.sliding[pack] > 0 : *lanes_.sliding[pack] == 0);
    if (!any(mask)) continue;
    lanes_.field = sliding ? &lanes_.flow.sliding_field() : &lanes_.flow.field();
    lanes_.evaluate(lanes_.input(pack), scratch_.data());
    copy_where(mask, scratch_.data(), lanes_.slopes[pack], lanes_.width);
    if (lookout.is_needed()) lookout.refresh(pack, mask);
  }
  Progress& own = progress[pack];
  const Mask fresh = stale & (own.attempts == 0);
  if (!any(fresh)) return;
  own.proposal = fresh ? first_step(pack) : own.proposal;
  own.distance = fresh ? distance(pack) : own.distance;
}

/// Well within the time in which any variable would change by its own size; 0 if a slope is not finite.
Pack Stepping::first_step(std::size_t pack) const {
  constexpr double share = 0.01;
  const double span = std::abs(lanes_.options.t_end - lanes_.options.t_start);
  Pack shortest = broadcast(span), longest{}, poison{};
  for (std::size_t i = 0; i < lanes_.dimension; ++i) {
    const Pack own = math::abs(lanes_.values[pack][i] / lanes_.slopes[pack][i]);
    shortest = own > 0 ? math::min(own, shortest) : shortest;
    longest = own < HUGE_VAL ? math::max(own, longest) : longest;
    poison += 0 * lanes_.slopes[pack][i];
  }
  // Without any sign of the time scale, the steps find it from here.
  constexpr double guess = 1e-4;
  shortest = shortest < HUGE_VAL ? shortest : broadcast(guess);
  // A variable that starts next to zero says nothing about it either.
  constexpr double least_share = 1e-12;
  const Pack least =
      least_share * ((std::isfinite(span) ? broadcast(span) : longest) + math::abs(*lanes_.time[pack]));
  return poison == 0 ? math::max(share * shortest, least) : Pack{};
}

Pack Stepping::distance(std::size_t pack) const {
  if (origins_.are_needed()) return origins_.distance(pack);
  return with_small_size(lanes_.dimension, [state = lanes_.values[pack]](auto dimension) {
    Pack norm = math::abs(state[0]);
    for (std::size_t i = 1; i < dimension; ++i) norm = math::max(norm, math::abs(state[i]));
    return norm;
  });
}

bool Stepping::is_any_deep() const {
  Mask deep{};
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack) deep |= active_[pack] & lanes_.is_near_deep(pack);
  return any(deep);
}

[[gnu::flatten]] void Stepping::attempt() {
  const std::size_t packs = lanes_.packs;
  for (std::size_t pack = 0; pack < packs; ++pack) active_[pack] = progress[pack].running > 0;
  Stepper& stepper = methods_.next_turn(std::span(active_).first(packs));
  lanes_.may_be_deep = lanes_.has_self_limiting() && is_any_deep();
  std::swap(lanes_.values, lanes_.previous_values);
  std::swap(lanes_.slopes, lanes_.previous_slopes);
  for (std::size_t pack = 0; pack < packs; ++pack) choose_step(pack);
  stepper.attempt(errors);
  for (std::size_t pack = 0; pack < packs; ++pack) set_clock(pack);
  dense.reset(stepper);

  // A step is cut at a switch before its tangents are normalised, which costs one more evaluation.
  if (has_switches_) {
    update_slopes();
    measure(stepper);
    stop_at_switches();
  }
  tangents.normalise(stepper);
  update_slopes();
  if (!has_switches_) measure(stepper);
  for (std::size_t pack = 0; pack < packs; ++pack) judge(pack, stepper);
}

void Stepping::stop_at_switches() {
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
    Trial& trial = trials_[pack];
    const Mask sound = active_[pack] & (trial.ratio <= 1) & (trial.excess <= 1);
    trial.excess = math::max(lookout.stop_at_switch(pack, sound, progress[pack].lag), trial.excess);
  }
}

void Stepping::update_slopes() { lanes_.evaluate(lanes_.input(), lanes_.slopes[0]); }

void Stepping::choose_step(std::size_t pack) {
  const Progress& own = progress[pack];
  Trial& trial = trials_[pack];
  const Pack time = *lanes_.time[pack];
  const Pack left = own.stop_time - time - own.lag;
  trial.reaches_stop = active_[pack] & (own.proposal >= left);
  trial.step = active_[pack] ? math::min(own.proposal, left) : Pack{};
  *lanes_.taken[pack] = trial.step;
  *lanes_.previous_time[pack] = time;
}

void Stepping::set_clock(std::size_t pack) {
  const Progress& own = progress[pack];
  Trial& trial = trials_[pack];
  trial.shortened = *lanes_.taken[pack] < trial.step;
  trial.reaches_stop &= ~trial.shortened;
  trial.step = *lanes_.taken[pack];
  *lanes_.time[pack] =
      trial.reaches_stop ? own.stop_time : *lanes_.previous_time[pack] + (trial.step + own.lag);
}

void Stepping::measure(Stepper& stepper) {
  stepper.complete(errors);
  if (lookout.is_needed()) lookout.survey();
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
    trials_[pack].ratio = control_.ratio(pack, active_[pack], errors[pack], stepper);
    trials_[pack].excess = lookout.is_needed() ? lookout.excess(pack) : Pack{};
  }
}

/// Accepts or rejects the attempt in each lane, and proposes the next.
void Stepping::judge(std::size_t pack, const Stepper& stepper) {
  constexpr double feature_safety = 0.9, most_shrinkage = 0.1, far_smaller = 0.01;
  Progress& own = progress[pack];
  const Trial& trial = trials_[pack];
  const Mask active = active_[pack];
  const Pack tangent_ratio = lanes_.tangents > 0 ? tangents.ratio(pack, errors[pack], stepper) : Pack{};
  const Pack ratio = math::max(trial.ratio, tangent_ratio);
  const Pack norm = distance(pack);
  const Mask accurate = active & (ratio <= 1) & (trial.excess <= 1);
  const Mask overshot = accurate & (norm > lanes_.options.escape_radius * (1 + escape_margin));
  const Mask accepted = accurate & ~overshot;

  Pack factor = control_.next_factor(
      pack, {trial.step, ratio, active, accepted & ~trial.reaches_stop, trial.shortened}, stepper.traits());
  if (lookout.is_needed())
    factor = math::max(math::min(feature_safety / math::abs(math::max(trial.excess, Pack{})), factor),
                       broadcast(most_shrinkage));
  Pack next = trial.step * factor;
  // A step that was cut short to reach the stop says little about the next.
  next = accepted & trial.reaches_stop ? math::max(next, own.proposal) : next;
  if (any(overshot)) {
    const Pack share =
        (lanes_.options.escape_radius * (1 + escape_margin / 2) - own.distance) / (norm - own.distance);
    next = overshot ? *lanes_.taken[pack] * math::max(share, broadcast(1e-3)) : next;
  }
  own.proposal = active ? next : own.proposal;
  own.attempts += active ? broadcast(1) : Pack{};
  own.distance = accepted ? norm : own.distance;
  const Pack advance = *lanes_.time[pack] - *lanes_.previous_time[pack];
  own.lag = accepted ? (*lanes_.taken[pack] + own.lag) - advance : own.lag;

  tangents.accept(pack, accepted);
  if (lookout.is_needed()) lookout.accept(pack, accepted);
  if (any(~accepted)) undo(pack, ~accepted);
  constexpr double crawl = 1e-12;
  const Mask is_crawling = trial.shortened & (trial.step < crawl * math::abs(*lanes_.time[pack]));
  // The series of a root of rounding noise is that of another function.
  const Mask is_erratic = has_steep_edges_ ? control_.is_noisy(pack) : Mask{};
  methods_.review(
      pack,
      {.active = active,
       .accepted = accepted,
       .shortened = trial.shortened,
       .held_by_tangents = trial.ratio < far_smaller * tangent_ratio,
       .troubled = active & (control_.keeps_failing(pack) | (ratio == HUGE_VAL) | is_crawling | is_erratic),
       .count = own.attempts},
      own.proposal);
  if (lanes_.has_self_limiting()) methods_.check_taylor(pack);
}

void Stepping::undo(std::size_t pack, Mask mask) {
  copy_where(mask, lanes_.previous_values[pack], lanes_.values[pack], lanes_.width);
  copy_where(mask, lanes_.previous_slopes[pack], lanes_.slopes[pack], lanes_.width);
  copy_where(mask, lanes_.previous_time[pack], lanes_.time[pack], 1);
  for (Pack& rise : std::span(lanes_.rises[pack], lanes_.rises.width())) rise = mask ? Pack{} : rise;
  *lanes_.taken[pack] = mask ? Pack{} : *lanes_.taken[pack];
  *lanes_.switched[pack] = mask ? Pack{} : *lanes_.switched[pack];
}

}  // namespace dynasweep::dynamics
