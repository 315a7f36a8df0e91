#include "dynasweep/dynamics/lane_integrator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "control/diagnosis.hpp"
#include "control/error_control.hpp"
#include "control/lookout.hpp"
#include "control/method_choice.hpp"
#include "control/switchboard.hpp"
#include "control/tangent_frame.hpp"
#include "dynasweep/core/pack_math.hpp"

namespace dynasweep {
namespace dynamics {
namespace {

/// An escaped orbit ends within this share of the radius beyond it.
constexpr double escape_margin = 1e-7;
/// An orbit is stuck if its step falls below this share of the time,
constexpr double shortest_step = 1e-21;
/// or if that many attempts take it on by less than that share.
constexpr double attempts_to_progress = 2000, least_progress = 1e-10;

class LaneIntegrator {
 public:
  LaneIntegrator(Lanes& lanes, std::span<const Point> points, OrbitObserver& observer)
      : lanes_(lanes),
        options_(lanes.options),
        points_(points),
        observer_(observer),
        has_switches_(!lanes.flow.switches().empty()),
        has_angles_(lanes.system.has_angles()),
        dense_(lanes),
        errors_(lanes),
        tangents_(lanes),
        lookout_(lanes, dense_),
        switchboard_(lanes, lookout_),
        methods_(lanes),
        progress_(lanes.add_state<Progress>()),
        error_(lanes.packs, lanes.width),
        active_(lanes.packs),
        stale_(lanes.packs),
        trials_(lanes.packs),
        start_(lanes.dimension),
        scratch_(lanes.width) {}

  void run() {
    for (std::size_t lane = 0; lane < lanes_.packs * pack_width; ++lane) {
      // Lanes that stay idle then compute on ordinary numbers.
      if (lane >= points_.size()) lanes_.move_orbit(0, lane);
      progress_.clear(lane);
      refill(lane);
    }
    for (std::size_t pack = 0; pack < lanes_.packs; ++pack) serve(pack);
    while (running_count_ > 0) {
      options_.stop->throw_if_requested();
      step();
      observer_.after_step(dense_);
      for (std::size_t pack = 0; pack < lanes_.packs; ++pack) serve(pack);
      while (lanes_.packs > std::max<std::size_t>(1, packs_for(running_count_))) drop_last_pack();
    }
  }

 private:
  struct Progress {
    Pack running, stop_time, proposal, attempts;
    /// What the clock is behind the sum of the steps, which lets steps below its rounding count.
    Pack lag;
    /// The state's maximum norm.
    Pack distance;
    /// The attempts and the time at the last check of the progress, and 1 if that found none.
    Pack checked_attempts, checked_time, stalled;
    /// The attempts at the last switch.
    Pack switch_attempts;
    /// The tangents' greatest total growth since they were last put on the surfaces that the orbit slides
    /// along.
    Pack tended_growth;
  };
  /// What is known of an attempt before it is judged.
  struct Trial {
    Pack step, ratio, excess;
    Mask reaches_stop;
  };

  void refill(std::size_t lane) {
    if (next_point_ == points_.size()) return;
    const Point& point = points_[next_point_];
    lanes_.orbits[lane] = next_point_++;
    std::ranges::copy(point.initial, start_.begin());
    lanes_.hold(start_);
    lanes_.values.write(lane, start_);
    lanes_.time.set(lane, 0, lanes_.clock(options_.t_start));
    if (has_angles_) {
      Numbers periods = lanes_.system.periods(point.parameters);
      std::ranges::replace(periods, 0.0, HUGE_VAL);
      lanes_.periods.write(lane, periods);
    }
    errors_.begin(lane);
    tangents_.begin(lane);
    methods_.begin(lane);
    progress_.clear(lane);
    progress_.set(lane, &Progress::running, 1);
    observer_.place(lane);
    switchboard_.begin(lane, point.parameters);
    progress_.set(lane, &Progress::checked_time, lanes_.time.get(lane));
    progress_.set(lane, &Progress::stop_time, observer_.begin(lane));
    stale_[lane / pack_width] |= only_lane(lane);
    ++running_count_;
  }

  /// Computes the slopes of the lanes that have new orbits or branches.
  void refresh(std::size_t pack) {
    const Mask stale = std::exchange(stale_[pack], Mask{});
    lanes_.may_be_deep = true;
    for (const bool sliding : {false, true}) {
      const Mask mask = stale & (sliding ? *lanes_.sliding[pack] > 0 : *lanes_.sliding[pack] == 0);
      if (!any(mask)) continue;
      lanes_.field = sliding ? &lanes_.flow.sliding_field() : &lanes_.flow.field();
      lanes_.evaluate(lanes_.input(pack), scratch_.data());
      copy_where(mask, scratch_.data(), lanes_.slopes[pack], lanes_.width);
      if (lookout_.is_needed()) lookout_.refresh(pack, mask);
    }
    Progress& progress = progress_[pack];
    const Mask fresh = stale & (progress.attempts == 0);
    if (!any(fresh)) return;
    progress.proposal = fresh ? first_step(pack) : progress.proposal;
    progress.distance = fresh ? distance(pack) : progress.distance;
  }

  /// Well within the time in which any variable would change by its own size; 0 if a slope is not finite.
  Pack first_step(std::size_t pack) const {
    constexpr double share = 0.01;
    const double span = std::abs(options_.t_end - options_.t_start);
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

  Pack distance(std::size_t pack) const {
    Pack norm{};
    for (std::size_t i = 0; i < lanes_.dimension; ++i)
      norm = math::max(norm, math::abs(lanes_.values[pack][i]));
    return norm;
  }

  bool is_any_deep() const {
    // No step takes a variable from here to the size `Lanes::deep`.
    constexpr double near = 1e50 * Lanes::deep;
    Mask deep{};
    for (const std::size_t i : lanes_.flow.self_limiting()) {
      for (std::size_t pack = 0; pack < lanes_.packs; ++pack)
        deep |= active_[pack] & (math::abs(lanes_.values[pack][i]) < near) & (lanes_.values[pack][i] != 0);
    }
    return any(deep);
  }

  [[gnu::flatten]] void step() {
    const std::size_t packs = lanes_.packs;
    for (std::size_t pack = 0; pack < packs; ++pack) active_[pack] = progress_[pack].running > 0;
    Stepper& stepper = methods_.next_turn(std::span(active_).first(packs));
    lanes_.may_be_deep = is_any_deep();
    std::swap(lanes_.values, lanes_.previous_values);
    std::swap(lanes_.slopes, lanes_.previous_slopes);
    for (std::size_t pack = 0; pack < packs; ++pack) choose_step(pack);
    stepper.attempt(error_);
    dense_.reset(stepper);

    // A step is cut at a switch before its tangents are normalised, which costs one more evaluation.
    if (has_switches_) {
      update_slopes();
      measure(stepper);
      for (std::size_t pack = 0; pack < packs; ++pack) {
        Trial& trial = trials_[pack];
        const Mask sound = active_[pack] & (trial.ratio <= 1) & (trial.excess <= 1);
        trial.excess = math::max(lookout_.stop_at_switch(pack, sound, progress_[pack].lag), trial.excess);
      }
    }
    for (std::size_t pack = 0; lanes_.tangents > 0 && pack < packs; ++pack)
      tangents_.normalise(pack, stepper);
    update_slopes();
    if (!has_switches_) measure(stepper);
    for (std::size_t pack = 0; pack < packs; ++pack) judge(pack, stepper);
  }

  void update_slopes() { lanes_.evaluate(lanes_.input(), lanes_.slopes[0]); }

  void choose_step(std::size_t pack) {
    const Progress& progress = progress_[pack];
    Trial& trial = trials_[pack];
    const Pack time = *lanes_.time[pack];
    const Pack left = progress.stop_time - time - progress.lag;
    trial.reaches_stop = active_[pack] & (progress.proposal >= left);
    trial.step = active_[pack] ? math::min(progress.proposal, left) : Pack{};
    *lanes_.taken[pack] = trial.step;
    *lanes_.previous_time[pack] = time;
    *lanes_.time[pack] = trial.reaches_stop ? progress.stop_time : time + (trial.step + progress.lag);
  }

  void measure(Stepper& stepper) {
    stepper.write_rises();
    if (lookout_.is_needed()) lookout_.survey();
    for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
      trials_[pack].ratio = errors_.ratio(pack, active_[pack], error_[pack], stepper);
      trials_[pack].excess = lookout_.is_needed() ? lookout_.excess(pack) : Pack{};
    }
  }

  /// Accepts or rejects the attempt in each lane, and proposes the next.
  void judge(std::size_t pack, const Stepper& stepper) {
    constexpr double feature_safety = 0.9, most_shrinkage = 0.1, far_smaller = 0.01;
    Progress& progress = progress_[pack];
    const Trial& trial = trials_[pack];
    const Mask active = active_[pack];
    const Pack tangent_ratio = lanes_.tangents > 0 ? tangents_.ratio(pack, error_[pack], stepper) : Pack{};
    const Pack ratio = math::max(trial.ratio, tangent_ratio);
    const Pack norm = distance(pack);
    const Mask accurate = active & (ratio <= 1) & (trial.excess <= 1);
    const Mask overshot = accurate & (norm > options_.escape_radius * (1 + escape_margin));
    const Mask accepted = accurate & ~overshot;

    Pack factor = step_factor(ratio, stepper.traits());
    if (lookout_.is_needed())
      factor = math::max(math::min(feature_safety / math::abs(math::max(trial.excess, Pack{})), factor),
                         broadcast(most_shrinkage));
    Pack next = trial.step * factor;
    // A step that was cut short to reach the stop says little about the next.
    next = accepted & trial.reaches_stop ? math::max(next, progress.proposal) : next;
    if (any(overshot)) {
      const Pack share =
          (options_.escape_radius * (1 + escape_margin / 2) - progress.distance) / (norm - progress.distance);
      next = overshot ? *lanes_.taken[pack] * math::max(share, broadcast(1e-3)) : next;
    }
    progress.proposal = active ? next : progress.proposal;
    progress.attempts += active ? broadcast(1) : Pack{};
    progress.distance = accepted ? norm : progress.distance;
    const Pack advance = *lanes_.time[pack] - *lanes_.previous_time[pack];
    progress.lag = accepted ? (*lanes_.taken[pack] + progress.lag) - advance : progress.lag;

    tangents_.accept(pack, accepted);
    lookout_.accept(pack, accepted);
    if (any(~accepted)) undo(pack, ~accepted);
    methods_.review(pack, {active, accepted, trial.ratio < far_smaller * tangent_ratio, progress.attempts},
                    progress.proposal);
  }

  void undo(std::size_t pack, Mask mask) {
    copy_where(mask, lanes_.previous_values[pack], lanes_.values[pack], lanes_.width);
    copy_where(mask, lanes_.previous_slopes[pack], lanes_.slopes[pack], lanes_.width);
    copy_where(mask, lanes_.previous_time[pack], lanes_.time[pack], 1);
    for (Pack& rise : std::span(lanes_.rises[pack], lanes_.rises.width())) rise = mask ? Pack{} : rise;
    *lanes_.taken[pack] = mask ? Pack{} : *lanes_.taken[pack];
    *lanes_.switched[pack] = mask ? Pack{} : *lanes_.switched[pack];
  }

  /// Takes the lanes over their switches, and hands those that have stopped to the observer.
  void serve(std::size_t pack) {
    Progress& progress = progress_[pack];
    if (const Mask switched = *lanes_.switched[pack] > 0; any(switched)) {
      for_each_lane(pack, switched, [&](std::size_t lane) {
        if (switchboard_.cross(lane)) tangents_.restore(lane);
      });
      progress.switch_attempts = switched ? progress.attempts : progress.switch_attempts;
      stale_[pack] |= switched;
    }
    if (has_switches_ && lanes_.tangents > 0) tend_sliding_tangents(pack);
    if (const Mask due = progress.attempts - progress.checked_attempts >= attempts_to_progress; any(due)) {
      const Pack time = *lanes_.time[pack];
      progress.stalled = due & (time - progress.checked_time <= least_progress * math::abs(time))
                             ? broadcast(1)
                             : progress.stalled;
      progress.checked_attempts = due ? progress.attempts : progress.checked_attempts;
      progress.checked_time = due ? time : progress.checked_time;
    }
    do {
      if (any(stale_[pack])) refresh(pack);
    } while (serve_stopped(pack));
  }

  void tend_sliding_tangents(std::size_t pack) {
    // In logs. Within this, what rounding has added stays negligible.
    constexpr double most_shrinkage = 5;
    Progress& progress = progress_[pack];
    Pack growth{};
    for (std::size_t k = 0; k < lanes_.tangents; ++k) growth += lanes_.growth[pack][k];
    const Mask slides = (*lanes_.sliding[pack] > 0) & (progress.running > 0);
    const Mask due = slides & (growth < progress.tended_growth - most_shrinkage);
    progress.tended_growth = slides & ~due ? math::max(progress.tended_growth, growth) : growth;
    for_each_lane(pack, due, [&](std::size_t lane) { switchboard_.keep_tangents_on_surfaces(lane); });
    stale_[pack] |= due;
  }

  /// Returns whether there were any.
  bool serve_stopped(std::size_t pack) {
    const Progress& progress = progress_[pack];
    const Pack time = *lanes_.time[pack];
    const Mask escaped = progress.distance > options_.escape_radius;
    const Mask arrived = (time >= progress.stop_time) | observer_.wants_stop(pack);
    const Mask stuck =
        (progress.proposal <= shortest_step * math::abs(time) + 1e-300) | (progress.stalled > 0);
    const Mask spent = progress.attempts >= static_cast<double>(options_.max_steps);
    const Mask stopped = (escaped | arrived | stuck | spent) & (progress.running > 0);
    for_each_lane(pack, stopped, [&](std::size_t lane) {
      const std::size_t i = lane % pack_width;
      if (arrived[i] != 0 && escaped[i] == 0) return hand_over(lane, {});
      if (stuck[i] != 0 && escaped[i] == 0 && spent[i] == 0 && land_on_zero(lane)) return;
      hand_over(lane, explain(lane, escaped[i] != 0 ? Obstacle::radius
                                    : stuck[i] != 0 ? Obstacle::no_progress
                                                    : Obstacle::budget));
    });
    return any(stopped);
  }

  /// Steps only ever approach the moment at which x' = -sqrt(x) reaches zero, as their stages would leave the
  /// domain. Sets the variables that are within the time's rounding of zero to zero, and says whether there
  /// were any.
  bool land_on_zero(std::size_t lane) {
    const double instant = std::numeric_limits<double>::epsilon() * std::abs(lanes_.time.get(lane));
    if (progress_.get(lane, &Progress::stalled) > 0) return false;
    bool landed = false;
    for (std::size_t i = 0; i < lanes_.dimension; ++i) {
      const double time_left = -lanes_.values.get(lane, i) / lanes_.slopes.get(lane, i);
      if (!(time_left > 0 && time_left < instant)) continue;
      lanes_.values.set(lane, i, 0);
      landed = true;
    }
    if (landed) {
      progress_.set(lane, &Progress::proposal, instant);
      stale_[lane / pack_width] |= only_lane(lane);
    }
    return landed;
  }

  Ending explain(std::size_t lane, Obstacle obstacle) const {
    constexpr double lately = 5;
    const double attempts = progress_.get(lane, &Progress::attempts);
    const double at_switch = progress_.get(lane, &Progress::switch_attempts);
    return diagnose(lanes_, lane, points_[lanes_.orbits[lane]], obstacle,
                    {.step = progress_.get(lane, &Progress::proposal),
                     .was_switching = at_switch > 0 && attempts - at_switch < lately &&
                                      progress_.get(lane, &Progress::proposal) > 0,
                     .errors = attempts > 0 ? &error_ : nullptr});
  }

  void hand_over(std::size_t lane, Ending ending) {
    const bool may_go_on = ending.outcome == Outcome::reached_end;
    const std::optional<double> next_stop = observer_.at_stop(lane, std::move(ending));
    if (next_stop && may_go_on) return progress_.set(lane, &Progress::stop_time, *next_stop);
    progress_.set(lane, &Progress::running, 0);
    --running_count_;
    refill(lane);
  }

  /// At the end of a batch, gathers the orbits that are left into fewer packs.
  void drop_last_pack() {
    const std::size_t last = lanes_.packs - 1;
    std::size_t vacant = 0;
    for_each_lane(last, progress_[last].running > 0, [&](std::size_t lane) {
      while (progress_.get(vacant, &Progress::running) > 0) ++vacant;
      lanes_.move_orbit(lane, vacant);
    });
    lanes_.drop_last_pack();
    error_.resize(lanes_.packs);
  }

  Lanes& lanes_;
  const IntegrationOptions& options_;
  std::span<const Point> points_;
  OrbitObserver& observer_;
  bool has_switches_, has_angles_;
  DenseOutput dense_;
  ErrorControl errors_;
  TangentFrame tangents_;
  Lookout lookout_;
  Switchboard switchboard_;
  MethodChoice methods_;
  LaneState<Progress> progress_;
  LaneTable error_;
  /// For each pack: the lanes that take part in this attempt, and those whose slopes are out of date.
  std::vector<Mask> active_, stale_;
  std::vector<Trial> trials_;
  Numbers start_;
  std::vector<Pack> scratch_;
  std::size_t next_point_ = 0;
  std::size_t running_count_ = 0;
};

}  // namespace
}  // namespace dynamics

void integrate_orbits(Lanes& lanes, std::span<const Point> points, OrbitObserver& observer) {
  if (!points.empty()) dynamics::LaneIntegrator(lanes, points, observer).run();
}

}  // namespace dynasweep
