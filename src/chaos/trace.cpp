#include "dynasweep/chaos/trace.hpp"

#include <unordered_map>
#include <utility>

#include "dynasweep/chaos/step_curve.hpp"
#include "dynasweep/core/pack_math.hpp"
#include "dynasweep/dynamics/sampling.hpp"

namespace dynasweep {
namespace {

/// The values that a quantity took at the stages of a step. They lie all along the step, so they show a pair
/// of roots that its two ends would hide.
struct StageRange {
  Pack lowest = broadcast(std::numeric_limits<double>::infinity());
  Pack highest = -lowest;

  void include(Pack value) {
    lowest = math::min(lowest, value);
    highest = math::max(highest, value);
  }

  /// The margin covers the gaps between the stages, and their low order.
  Mask may_reach(double level) const {
    const Pack margin = 0.4 * (highest - lowest);
    return (lowest - margin < level) & (level <= highest + margin);
  }
};

/// Tells when an orbit has come to rest. Its steps then grow until it jitters by about the tolerance, and the
/// crossings and maxima of that jitter are not the orbit's.
class RestWatch {
 public:
  RestWatch(std::size_t first_note, std::size_t dimension) : since_(first_note), dimension_(dimension) {}

  std::size_t notes_end() const { return place_ + dimension_; }

  void begin(Lanes& lanes, std::size_t lane) const {
    lanes.notes.set(lane, since_, 0);
    for (std::size_t i = 0; i < dimension_; ++i) lanes.notes.set(lane, place_ + i, lanes.values.get(lane, i));
  }

  /// The lanes that have stayed in one place for the last hundredth of their time, or longer.
  Mask resting_after_step(Lanes& lanes, std::size_t pack) const {
    Pack* notes = lanes.notes[pack];
    const Pack* values = lanes.values[pack];
    Mask moved{};
    for (std::size_t i = 0; i < dimension_; ++i)
      moved |= math::abs(values[i] - notes[place_ + i]) > jitter * lanes.allowed_error(pack, i);
    moved &= *lanes.taken[pack] > 0;
    for (std::size_t i = 0; i < dimension_; ++i) notes[place_ + i] = moved ? values[i] : notes[place_ + i];
    notes[since_] = moved ? *lanes.time[pack] : notes[since_];
    return notes[since_] < 0.99 * *lanes.previous_time[pack];
  }

 private:
  static constexpr double jitter = 30;

  std::size_t since_;
  std::size_t place_ = since_ + 1;
  std::size_t dimension_;
};

class Tracer final : public OrbitObserver, StageObserver {
 public:
  Tracer(const System& system, const TraceOptions& options,
         const std::function<void(std::size_t, Trace)>& deliver)
      : options_(options),
        deliver_(deliver),
        dimension_(system.dimension()),
        sampler_(system, options.times),
        rest_(Sampler::notes, dimension_),
        curve_(system),
        section_ranges_(packs_for(lanes_for(system, 0))),
        slope_ranges_(section_ranges_) {}

  std::size_t notes() const override { return rest_.notes_end(); }
  StageObserver* stage_observer() override { return has_events() ? this : nullptr; }

  double begin(Lanes& lanes, std::size_t lane) override {
    sampler_.begin(lanes, lane);
    rest_.begin(lanes, lane);
    return options_.integration.t_end;
  }

  void on_stage(const LaneInput& stage, const Pack* scaled_slopes) override {
    for (std::size_t pack = 0; pack < stage.packs; ++pack) {
      if (options_.section)
        section_ranges_[pack].include(stage.values[pack * dimension_ + options_.section->variable]);
      if (options_.maxima) slope_ranges_[pack].include(scaled_slopes[pack * dimension_ + *options_.maxima]);
    }
  }

  void after_step(Lanes& lanes) override {
    sampler_.after_step(lanes);
    if (!has_events()) return;
    for (std::size_t pack = 0; pack < lanes.packs; ++pack) {
      const Mask counted = (*lanes.taken[pack] > 0) & (*lanes.time[pack] > options_.transient) &
                           ~rest_.resting_after_step(lanes, pack);
      for_each_lane(pack, counted & may_hold_event(lanes, pack), [&](std::size_t lane) {
        curve_.fit(lanes, lane);
        Trace& trace = traces_[lanes.orbits[lane]];
        if (options_.section) find_crossings(trace.crossings);
        if (options_.maxima) find_maxima(trace.maxima);
      });
    }
  }

  std::optional<double> at_stop(Lanes& lanes, std::size_t lane, Outcome outcome) override {
    const std::size_t orbit = lanes.orbits[lane];
    auto started = traces_.extract(orbit);
    Trace trace = started ? std::move(started.mapped()) : Trace();
    trace.outcome = outcome;
    trace.t_reached = lanes.time.get(lane);
    trace.end.resize(dimension_);
    lanes.values.read(lane, trace.end);
    trace.samples = sampler_.take(lanes, lane);
    deliver_(orbit, std::move(trace));
    return std::nullopt;
  }

 private:
  bool has_events() const { return options_.section || options_.maxima; }

  /// Also clears the ranges for the next step.
  Mask may_hold_event(const Lanes& lanes, std::size_t pack) {
    Mask suspect{};
    if (options_.section) {
      StageRange range = std::exchange(section_ranges_[pack], {});
      range.include(lanes.previous_values[pack][options_.section->variable]);
      range.include(lanes.values[pack][options_.section->variable]);
      suspect |= range.may_reach(options_.section->value);
    }
    if (options_.maxima) {
      StageRange range = std::exchange(slope_ranges_[pack], {});
      range.include(*lanes.taken[pack] * lanes.previous_slopes[pack][*options_.maxima]);
      range.include(*lanes.taken[pack] * lanes.slopes[pack][*options_.maxima]);
      suspect |= range.may_reach(0);
    }
    return suspect;
  }

  void find_crossings(Events& events) const {
    const Section& section = *options_.section;
    for (const Bezier::Root& root : (curve_.variable(section.variable) - section.value).roots()) {
      if (section.direction == Direction::both || root.rising == (section.direction == Direction::rising))
        record(root.place, events);
    }
  }

  void find_maxima(Events& events) const {
    for (const Bezier::Root& root : curve_.slope(*options_.maxima).roots()) {
      if (!root.rising) record(root.place, events);
    }
  }

  void record(double fraction, Events& events) const {
    const double time = curve_.time(fraction);
    if (time <= options_.transient || ++events.count > options_.most_events) return;
    events.rows.push_back(time);
    for (std::size_t i = 0; i < dimension_; ++i) events.rows.push_back(curve_.variable(i)(fraction));
  }

  const TraceOptions& options_;
  const std::function<void(std::size_t, Trace)>& deliver_;
  std::size_t dimension_;
  Sampler sampler_;
  RestWatch rest_;
  StepCurve curve_;
  std::vector<StageRange> section_ranges_, slope_ranges_;
  /// By orbit, for those under way that have met an event.
  std::unordered_map<std::size_t, Trace> traces_;
};

}  // namespace

void trace_orbits(const System& system, std::span<const Point> points, const TraceOptions& options,
                  const std::function<void(std::size_t point, Trace trace)>& deliver) {
  Tracer tracer(system, options, deliver);
  integrate_orbits(system, points, options.integration, tracer);
}

}  // namespace dynasweep
