#include "dynasweep/dynamics/sampling.hpp"

#include <limits>

namespace dynasweep {
namespace {

class SingleOrbit final : public OrbitObserver {
 public:
  SingleOrbit(const System& system, std::span<const double> times, double t_end)
      : sampler_(system, times), t_end_(t_end) {}

  std::size_t notes() const override { return Sampler::notes; }

  double begin(Lanes& lanes, std::size_t lane) override {
    sampler_.begin(lanes, lane);
    return t_end_;
  }

  void after_step(Lanes& lanes) override { sampler_.after_step(lanes); }

  std::optional<double> at_stop(Lanes& lanes, std::size_t lane, Outcome outcome) override {
    orbit = {outcome, lanes.time.get(lane), {.states = sampler_.take(lanes, lane)}};
    return std::nullopt;
  }

  SampledOrbit orbit;

 private:
  Sampler sampler_;
  double t_end_;
};

}  // namespace

std::vector<double> even_times(double t_end, std::size_t count) {
  std::vector<double> times(count, t_end);
  for (std::size_t i = 0; i + 1 < count; ++i)
    times[i] = t_end * static_cast<double>(i) / static_cast<double>(count - 1);
  return times;
}

std::vector<double> rows_with_times(std::span<const double> times, std::span<const double> states,
                                    std::size_t dimension) {
  const std::size_t count = states.size() / dimension;
  std::vector<double> rows;
  rows.reserve(count + states.size());
  for (std::size_t row = 0; row < count; ++row) {
    const auto state = states.subspan(row * dimension, dimension);
    rows.push_back(times[row]);
    rows.insert(rows.end(), state.begin(), state.end());
  }
  return rows;
}

double Sampler::next_time(const std::vector<double>& states, std::size_t dimension) const {
  const std::size_t next = states.size() / dimension;
  return next < times_.size() ? times_[next] : std::numeric_limits<double>::infinity();
}

void Sampler::begin(Lanes& lanes, std::size_t lane) {
  const std::size_t dimension = lanes.system.dimension();
  std::vector<double>& states = states_[lanes.orbits[lane]];
  // Side steps write into it later, so it must never move.
  states.reserve(times_.size() * dimension);
  while (next_time(states, dimension) <= 0) {
    for (std::size_t i = 0; i < dimension; ++i) states.push_back(lanes.values.get(lane, i));
  }
  lanes.notes.set(lane, 0, next_time(states, dimension));
}

void Sampler::after_step(Lanes& lanes) {
  const std::size_t dimension = lanes.previous_values.width();
  for (std::size_t pack = 0; pack < lanes.packs; ++pack) {
    for_each_lane(pack, (*lanes.notes[pack] <= *lanes.time[pack]) & (*lanes.taken[pack] > 0),
                  [&](std::size_t lane) {
                    std::vector<double>& states = states_.at(lanes.orbits[lane]);
                    const double now = lanes.time.get(lane);
                    double due = lanes.notes.get(lane);
                    for (; due <= now; due = next_time(states, dimension)) {
                      states.resize(states.size() + dimension);
                      const std::span<double> state = std::span(states).last(dimension);
                      if (due == now) {
                        lanes.values.read(lane, state);
                      } else {
                        side_steps_.request(lanes, lane, due - lanes.previous_time.get(lane), state.data());
                      }
                    }
                    lanes.notes.set(lane, 0, due);
                  });
  }
}

std::vector<double> Sampler::take(const Lanes& lanes, std::size_t lane) {
  side_steps_.flush();
  return std::move(states_.extract(lanes.orbits[lane]).mapped());
}

SampledOrbit sample_orbit(const System& system, const Point& point, std::span<const double> times,
                          const IntegrationOptions& options) {
  SingleOrbit observer(system, times, options.t_end);
  integrate_orbits(system, {&point, 1}, options, observer);
  Series& series = observer.orbit.series;
  series.variables = system.info().variables;
  const auto reached = times.first(series.states.size() / system.dimension());
  series.times.assign(reached.begin(), reached.end());
  return std::move(observer.orbit);
}

}  // namespace dynasweep
