#include "dynasweep/chaos/regime.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "orbit_meter.hpp"
#include "return_watch.hpp"

namespace dynasweep {
namespace {

/// An orbit is anchored at the end of these segments, and watched until the next anchor or its end.
constexpr std::array<std::size_t, 2> anchor_marks{8, 12};

/// Halves the number of segments after the transient.
void merge_pairs(std::vector<Segment>& segments) {
  for (std::size_t pair = 1; 2 * pair < segments.size(); ++pair) {
    Segment merged = segments[2 * pair];
    const Segment& earlier = segments[2 * pair - 1];
    for (std::size_t i = 0; i < merged.lowest.size(); ++i) {
      merged.lowest[i] = std::min(merged.lowest[i], earlier.lowest[i]);
      merged.highest[i] = std::max(merged.highest[i], earlier.highest[i]);
    }
    segments[pair] = std::move(merged);
  }
  segments.resize(1 + segments.size() / 2);
}

class RegimeObserver final : public OrbitObserver {
 public:
  RegimeObserver(const System& system, const RegimeOptions& options,
                 const std::function<void(std::size_t, const RegimeResult&)>& deliver)
      : options_(options),
        deliver_(deliver),
        meter_(system, options.exponents),
        watch_(system, meter_.notes(), same_state_distance(options.integration.tolerance)),
        end_(system.dimension()) {}

  std::size_t tangents() const override { return options_.exponents; }
  std::size_t notes() const override { return watch_.notes_end(); }

  double begin(Lanes& lanes, std::size_t lane) override {
    meter_.begin(lanes, lane);
    watch_.clear(lanes, lane);
    Progress& orbit = orbits_[lanes.orbits[lane]];
    orbit.horizon = options_.integration.t_end;
    orbit.history.segments.reserve(1 + segment_count);
    return options_.transient;
  }

  void adjust_tangents(Lanes& lanes) override { meter_.renormalise(lanes); }

  void after_step(Lanes& lanes) override {
    meter_.after_step(lanes);
    watch_.after_step(lanes);
  }

  std::optional<double> at_stop(Lanes& lanes, std::size_t lane, Outcome outcome) override {
    Progress& orbit = orbits_.at(lanes.orbits[lane]);
    OrbitHistory& history = orbit.history;
    meter_.close_segment(lanes, lane, history.segments.emplace_back());
    if (outcome != Outcome::reached_end)
      return finish(lanes, lane, outcome, outcome == Outcome::escaped ? Regime::escaped : Regime::undecided);
    if (history.segments.size() == 1) meter_.restart_averages(lanes, lane);
    if (history.segments.size() > segment_count) {
      history.returns.push_back(watch_.result(lanes, lane));
      meter_.read_averages(lanes, lane, history);
      const Regime regime = judge_regime(history, lanes.system.info().forced, options_.integration.tolerance);
      if (regime != Regime::undecided || orbit.horizon >= options_.t_max)
        return finish(lanes, lane, outcome, regime);
      orbit.horizon = next_horizon(history);
      merge_pairs(history.segments);
      history.returns.clear();
    }
    const std::size_t done = history.segments.size() - 1;
    if (std::find(anchor_marks.begin(), anchor_marks.end(), done) != anchor_marks.end()) {
      if (done != anchor_marks.front()) history.returns.push_back(watch_.result(lanes, lane));
      watch_.anchor(lanes, lane, history);
    }
    return std::lerp(lanes.time.get(lane), orbit.horizon, 1 / static_cast<double>(segment_count - done));
  }

 private:
  struct Progress {
    double horizon = 0;
    OrbitHistory history;
  };

  /// Doubles the time, or goes straight to `t_max` rather than leave a last round too short to judge by.
  double next_horizon(const OrbitHistory& history) const {
    const double now = history.segments.back().t_stop;
    return now + 2 * history.span() >= options_.t_max ? options_.t_max : now + history.span();
  }

  std::nullopt_t finish(const Lanes& lanes, std::size_t lane, Outcome outcome, Regime regime) {
    auto orbit = orbits_.extract(lanes.orbits[lane]);
    meter_.read_averages(lanes, lane, orbit.mapped().history);
    lanes.values.read(lane, end_);
    deliver_(orbit.key(), {outcome, regime, orbit.mapped().history, end_});
    return std::nullopt;
  }

  const RegimeOptions& options_;
  const std::function<void(std::size_t, const RegimeResult&)>& deliver_;
  OrbitMeter meter_;
  ReturnWatch watch_;
  /// By orbit, for those under way.
  std::unordered_map<std::size_t, Progress> orbits_;
  Numbers end_;
};

}  // namespace

void map_regimes(const System& system, std::span<const Point> points, const RegimeOptions& options,
                 const std::function<void(std::size_t point, const RegimeResult& result)>& deliver) {
  RegimeObserver observer(system, options, deliver);
  integrate_orbits(system, points, options.integration, observer);
}

}  // namespace dynasweep
