#include "dynasweep/chaos/trace.hpp"

#include <memory>
#include <unordered_map>
#include <utility>

#include "dynasweep/dynamics/sampling.hpp"
#include "event_watch.hpp"

namespace dynasweep {
namespace chaos {
namespace {

/// Rising and falling are meant as t increases, whichever way the orbit is followed.
Section by_the_clock(Section section, Heading heading) {
  if (heading == Heading::backward && section.direction != Direction::both)
    section.direction = section.direction == Direction::rising ? Direction::falling : Direction::rising;
  return section;
}

class Tracer final : public OrbitObserver {
 public:
  Tracer(Lanes& lanes, const TraceOptions& options, const std::function<void(std::size_t, Trace)>& deliver)
      : lanes_(lanes), options_(options), deliver_(deliver), sampler_(lanes, options.times) {
    if (options.section) {
      const Section section = by_the_clock(*options.section, options.integration.heading());
      watches_.push_back(std::make_unique<CrossingWatch>(lanes, section, recorder_of(&Trace::crossings)));
    }
    if (options.maxima)
      watches_.push_back(std::make_unique<MaximaWatch>(lanes, *options.maxima, recorder_of(&Trace::maxima)));
  }

  double begin(std::size_t lane) override {
    sampler_.begin(lane);
    for (const auto& watch : watches_) watch->begin(lane);
    return lanes_.clock(options_.integration.t_end);
  }

  void after_step(DenseOutput& dense) override {
    sampler_.after_step(dense);
    for (const auto& watch : watches_) watch->after_step(dense);
  }

  std::optional<double> at_stop(std::size_t lane, Ending ending) override {
    const std::size_t orbit = lanes_.orbits[lane];
    auto started = traces_.extract(orbit);
    Trace trace = started ? std::move(started.mapped()) : Trace();
    trace.outcome = ending.outcome;
    trace.message = std::move(ending.message);
    trace.t_reached = lanes_.clock(lanes_.time.get(lane));
    trace.end.resize(lanes_.dimension);
    lanes_.read_state(lane, trace.end);
    trace.samples = sampler_.take(lane);
    deliver_(orbit, std::move(trace));
    return std::nullopt;
  }

 private:
  EventSink recorder_of(Events Trace::*list) {
    return [this, list](std::size_t lane, std::span<double> event) {
      if (event[0] <= lanes_.clock(options_.integration.t_start) + options_.transient) return;
      Events& events = traces_[lanes_.orbits[lane]].*list;
      if (++events.count > options_.most_events) return;
      event[0] = lanes_.clock(event[0]);
      lanes_.release(event.subspan(1));
      events.rows.insert(events.rows.end(), event.begin(), event.end());
    };
  }

  Lanes& lanes_;
  const TraceOptions& options_;
  const std::function<void(std::size_t, Trace)>& deliver_;
  Sampler sampler_;
  std::vector<std::unique_ptr<EventWatch>> watches_;
  /// By orbit, for those under way that have met an event.
  std::unordered_map<std::size_t, Trace> traces_;
};

}  // namespace
}  // namespace chaos

void trace_orbits(const System& system, std::span<const Point> points, const TraceOptions& options,
                  const std::function<void(std::size_t point, Trace trace)>& deliver) {
  Lanes lanes(system, options.integration, points.size(), 0);
  chaos::Tracer tracer(lanes, options, deliver);
  integrate_orbits(lanes, points, tracer);
}

}  // namespace dynasweep
