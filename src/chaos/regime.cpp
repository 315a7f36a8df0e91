#include "dynasweep/chaos/regime.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "dynasweep/dynamics/lane_integrator.hpp"
#include "orbit_meter.hpp"
#include "return_watch.hpp"

namespace dynasweep {
namespace chaos {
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
  RegimeObserver(Lanes& lanes, const RegimeOptions& options,
                 const std::function<void(std::size_t, const RegimeResult&)>& deliver)
      : lanes_(lanes),
        options_(options),
        deliver_(deliver),
        meter_(lanes),
        watch_(lanes, same_state_distance(options.integration.tolerance)),
        end_(lanes.dimension) {}

  double begin(std::size_t lane) override {
    meter_.begin(lane);
    watch_.clear(lane);
    Progress& orbit = orbits_[lanes_.orbits[lane]];
    orbit.horizon = options_.integration.t_end;
    orbit.history.segments.reserve(1 + segment_count);
    orbit.history.t_start = options_.integration.t_start;
    return options_.integration.t_start + options_.transient;
  }

  void after_step(DenseOutput& dense) override {
    meter_.after_step();
    watch_.after_step(dense);
  }

  std::optional<double> at_stop(std::size_t lane, Ending ending) override {
    Progress& orbit = orbits_.at(lanes_.orbits[lane]);
    OrbitHistory& history = orbit.history;
    meter_.close_segment(lane, history.segments.emplace_back());
    if (ending.outcome != Outcome::reached_end)
      return finish(lane, ending, ending.outcome == Outcome::escaped ? Regime::escaped : Regime::undecided);
    if (history.segments.size() == 1) meter_.restart_averages(lane);
    if (history.segments.size() > segment_count) {
      history.returns.push_back(watch_.result(lane));
      meter_.read_averages(lane, history);
      if (options_.integration.escape_radius >= no_escape_radius && is_running_away(history))
        return finish(lane, {Outcome::escaped}, Regime::escaped);
      const Regime regime =
          judge_regime(history, lanes_.system.info().forced, options_.integration.tolerance);
      if (regime != Regime::undecided || orbit.horizon >= options_.t_max) return finish(lane, ending, regime);
      orbit.horizon = next_horizon(history);
      merge_pairs(history.segments);
      history.returns.clear();
    }
    const std::size_t done = history.segments.size() - 1;
    if (std::find(anchor_marks.begin(), anchor_marks.end(), done) != anchor_marks.end()) {
      if (done != anchor_marks.front()) history.returns.push_back(watch_.result(lane));
      watch_.anchor(lane, history);
    }
    return std::lerp(lanes_.time.get(lane), orbit.horizon, 1 / static_cast<double>(segment_count - done));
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

  std::nullopt_t finish(std::size_t lane, const Ending& ending, Regime regime) {
    auto orbit = orbits_.extract(lanes_.orbits[lane]);
    meter_.read_averages(lane, orbit.mapped().history);
    lanes_.read_state(lane, end_);
    deliver_(orbit.key(), {ending.outcome, regime, orbit.mapped().history, end_, ending.message});
    return std::nullopt;
  }

  Lanes& lanes_;
  const RegimeOptions& options_;
  const std::function<void(std::size_t, const RegimeResult&)>& deliver_;
  OrbitMeter meter_;
  ReturnWatch watch_;
  /// By orbit, for those under way.
  std::unordered_map<std::size_t, Progress> orbits_;
  Numbers end_;
};

}  // namespace
}  // namespace chaos

void map_regimes(const System& system, std::span<const Point> points, const RegimeOptions& options,
                 const std::function<void(std::size_t point, const RegimeResult& result)>& deliver) {
  Lanes lanes(system, options.integration, points.size(), options.exponents);
  chaos::RegimeObserver observer(lanes, options, deliver);
  integrate_orbits(lanes, points, observer);
}

}  // namespace dynasweep
