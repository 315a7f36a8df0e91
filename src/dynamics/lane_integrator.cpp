#include "dynasweep/dynamics/lane_integrator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "control/diagnosis.hpp"
#include "control/switchboard.hpp"
#include "dynasweep/core/pack_math.hpp"
#include "stepping.hpp"

namespace dynasweep {
namespace dynamics {
namespace {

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
        stepping_(lanes),
        progress_(stepping_.progress),
        switchboard_(lanes, stepping_.lookout),
        records_(lanes.add_state<Record>()),
        stale_(lanes.packs),
        start_(lanes.dimension) {}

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
      stepping_.step();
      observer_.after_step(stepping_.dense);
      for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
        if (has_switches_ || any(stops(pack).all() | is_check_due(pack))) serve(pack);
      }
      while (lanes_.packs > std::max<std::size_t>(1, packs_for(running_count_))) drop_last_pack();
    }
  }

 private:
  struct Record {
    /// The attempts and the time at the last check of the progress, and 1 if that found none.
    Pack checked_attempts, checked_time, stalled;
    /// How often a landing on zero has ended such a stall.
    Pack stalls_landed;
    /// The attempts at the last switch.
    Pack switch_attempts;
    /// The tangents' greatest total growth since they were last put on the surfaces that the orbit slides
    /// along.
    Pack tended_growth;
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
    stepping_.begin(lane);
    records_.clear(lane);
    observer_.place(lane);
    switchboard_.begin(lane, point.parameters);
    records_.set(lane, &Record::checked_time, lanes_.time.get(lane));
    progress_.set(lane, &Progress::stop_time, observer_.begin(lane));
    stale_[lane / pack_width] |= only_lane(lane);
    ++running_count_;
  }

  /// Takes the lanes over their switches, and hands those that have stopped to the observer.
  [[gnu::noinline]] void serve(std::size_t pack) {
    const Progress& progress = progress_[pack];
    Record& record = records_[pack];
    if (const Mask switched = *lanes_.switched[pack] > 0; any(switched)) {
      for_each_lane(pack, switched, [&](std::size_t lane) {
        if (switchboard_.cross(lane)) stepping_.tangents.restore(lane);
      });
      record.switch_attempts = switched ? progress.attempts : record.switch_attempts;
      stale_[pack] |= switched;
    }
    if (has_switches_ && lanes_.tangents > 0) tend_sliding_tangents(pack);
    if (const Mask due = is_check_due(pack); any(due)) {
      const Pack time = *lanes_.time[pack];
      record.stalled = due & (time - record.checked_time <= least_progress * math::abs(time))
                           ? broadcast(1)
                           : record.stalled;
      record.checked_attempts = due ? progress.attempts : record.checked_attempts;
      record.checked_time = due ? time : record.checked_time;
    }
    do {
      if (any(stale_[pack])) stepping_.refresh(pack, std::exchange(stale_[pack], Mask{}));
    } while (serve_stopped(pack));
  }

  void tend_sliding_tangents(std::size_t pack) {
    // In logs. Within this, what rounding has added stays negligible.
    constexpr double most_shrinkage = 5;
    const Progress& progress = progress_[pack];
    Record& record = records_[pack];
    Pack growth{};
    for (std::size_t k = 0; k < lanes_.tangents; ++k) growth += lanes_.growth[pack][k];
    const Mask slides = (*lanes_.sliding[pack] > 0) & (progress.running > 0);
    const Mask due = slides & (growth < record.tended_growth - most_shrinkage);
    record.tended_growth = slides & ~due ? math::max(record.tended_growth, growth) : growth;
    for_each_lane(pack, due, [&](std::size_t lane) { switchboard_.keep_tangents_on_surfaces(lane); });
    stale_[pack] |= due;
  }

  Mask is_check_due(std::size_t pack) const {
    return progress_[pack].attempts - records_[pack].checked_attempts >= attempts_to_progress;
  }

  /// Why lanes cannot go on.
  struct Stops {
    Mask running, escaped, arrived, stuck, spent;

    Mask all() const { return running & (escaped | arrived | stuck | spent); }
  };

  [[gnu::always_inline]] Stops stops(std::size_t pack) const {
    const Mask is_wished = observer_.wants_stop(pack);
    const Progress& progress = progress_[pack];
    const Pack time = *lanes_.time[pack];
    return {.running = progress.running > 0,
            .escaped = progress.distance > options_.escape_radius,
            .arrived = (time >= progress.stop_time) | is_wished,
            .stuck = (progress.proposal <= shortest_step * math::abs(time) + 1e-300) |
                     (records_[pack].stalled > 0),
            .spent = progress.attempts >= most_attempts_};
  }

  /// Returns whether there were any.
  bool serve_stopped(std::size_t pack) {
    const Stops why = stops(pack);
    const Mask stopped = why.all();
    for_each_lane(pack, stopped, [&](std::size_t lane) {
      const std::size_t i = lane % pack_width;
      if (why.arrived[i] != 0 && why.escaped[i] == 0) return hand_over(lane, {});
      if (why.stuck[i] != 0 && why.escaped[i] == 0 && why.spent[i] == 0 && land_on_zero(lane)) return;
      hand_over(lane, explain(lane, why.escaped[i] != 0 ? Obstacle::radius
                                    : why.stuck[i] != 0 ? Obstacle::no_progress
                                                        : Obstacle::budget));
    });
    return any(stopped);
  }

  /// Steps only ever approach the moment at which x' = -sqrt(x) reaches zero, as their stages would leave the
  /// domain. Sets the variables that are within the time's rounding of zero to zero, and says whether there
  /// were any.
  bool land_on_zero(std::size_t lane) {
    const double instant = std::numeric_limits<double>::epsilon() * std::abs(lanes_.time.get(lane));
    // One that rattles about zero stalls first. If landing does not end that, nothing will.
    const double stalls = records_.get(lane, &Record::stalls_landed) + records_.get(lane, &Record::stalled);
    if (stalls > static_cast<double>(lanes_.dimension)) return false;
    bool landed = false;
    for (std::size_t i = 0; i < lanes_.dimension; ++i) {
      const double time_left = -lanes_.values.get(lane, i) / lanes_.slopes.get(lane, i);
      if (!(time_left > 0 && time_left < instant)) continue;
      lanes_.values.set(lane, i, 0);
      landed = true;
    }
    if (landed) {
      records_.set(lane, &Record::stalls_landed, stalls);
      records_.set(lane, &Record::stalled, 0);
      progress_.set(lane, &Progress::proposal, instant);
      stale_[lane / pack_width] |= only_lane(lane);
    }
    return landed;
  }

  Ending explain(std::size_t lane, Obstacle obstacle) const {
    constexpr double lately = 5;
    const double attempts = progress_.get(lane, &Progress::attempts);
    const double at_switch = records_.get(lane, &Record::switch_attempts);
    return diagnose(lanes_, lane, points_[lanes_.orbits[lane]], obstacle,
                    {.step = progress_.get(lane, &Progress::proposal),
                     .was_switching = at_switch > 0 && attempts - at_switch < lately &&
                                      progress_.get(lane, &Progress::proposal) > 0,
                     .errors = attempts > 0 ? &stepping_.errors : nullptr});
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
    stepping_.drop_last_pack();
  }

  Lanes& lanes_;
  const IntegrationOptions& options_;
  std::span<const Point> points_;
  OrbitObserver& observer_;
  bool has_switches_, has_angles_;
  double most_attempts_ = static_cast<double>(options_.max_steps);
  Stepping stepping_;
  LaneState<Progress> progress_;
  Switchboard switchboard_;
  LaneState<Record> records_;
  /// For each pack, the lanes whose slopes are out of date.
  std::vector<Mask> stale_;
  Numbers start_;
  std::size_t next_point_ = 0;
  std::size_t running_count_ = 0;
};

}  // namespace
}  // namespace dynamics

void integrate_orbits(Lanes& lanes, std::span<const Point> points, OrbitObserver& observer) {
  if (!points.empty()) dynamics::LaneIntegrator(lanes, points, observer).run();
}

}  // namespace dynasweep
