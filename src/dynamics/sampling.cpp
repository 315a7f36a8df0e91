#include "dynasweep/dynamics/sampling.hpp"

#include <cmath>

namespace dynasweep {
namespace {

class SingleOrbit final : public OrbitObserver {
 public:
  SingleOrbit(Lanes& lanes, std::span<const double> times) : lanes_(lanes), sampler_(lanes, times) {}

  double begin(std::size_t lane) override {
    sampler_.begin(lane);
    return lanes_.clock(lanes_.options.t_end);
  }

  void after_step(DenseOutput& dense) override { sampler_.after_step(dense); }

  std::optional<double> at_stop(std::size_t lane, Ending ending) override {
    orbit = {ending.outcome,
             std::move(ending.message),
             lanes_.clock(lanes_.time.get(lane)),
             {.states = sampler_.take(lane)}};
    return std::nullopt;
  }

  SampledOrbit orbit;

 private:
  Lanes& lanes_;
  Sampler sampler_;
};

}  // namespace

std::vector<double> even_times(double t_start, double t_end, std::size_t count) {
  std::vector<double> times(count, t_end);
  for (std::size_t i = 0; i + 1 < count; ++i)
    times[i] = t_start + (t_end - t_start) * static_cast<double>(i) / static_cast<double>(count - 1);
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

Sampler::Sampler(Lanes& lanes, std::span<const double> times)
    : lanes_(lanes), times_(times), due_(lanes.add_table(1)), state_(lanes.dimension) {}

void Sampler::record(std::size_t lane, const Pack* state) {
  const std::size_t dimension = lanes_.dimension;
  std::vector<double>& states = states_.at(lanes_.orbits[lane]);
  for (std::size_t i = 0; i < dimension; ++i) states.push_back(state[i][lane % pack_width]);
  lanes_.release(std::span(states).last(dimension));
  const std::size_t next = states.size() / dimension;
  due_.set(lane, 0, next < times_.size() ? lanes_.clock(times_[next]) : HUGE_VAL);
}

void Sampler::begin(std::size_t lane) {
  if (times_.empty()) return;
  states_[lanes_.orbits[lane]].reserve(times_.size() * lanes_.dimension);
  due_.set(lane, 0, lanes_.clock(times_.front()));
  while (due_.get(lane) <= lanes_.time.get(lane)) record(lane, lanes_.values[lane / pack_width]);
}

void Sampler::after_step(DenseOutput& dense) {
  for (std::size_t pack = 0; !times_.empty() && pack < lanes_.packs; ++pack) {
    const Pack now = *lanes_.time[pack], step = *lanes_.taken[pack];
    for (Mask within; any(within = (step > 0) & (*due_[pack] < now));) {
      dense.values_at(pack, (*due_[pack] - *lanes_.previous_time[pack]) / step, state_.data(), state_.size());
      for_each_lane(pack, within, [&](std::size_t lane) { record(lane, state_.data()); });
    }
    for (Mask at_end; any(at_end = (step > 0) & (*due_[pack] == now));)
      for_each_lane(pack, at_end, [&](std::size_t lane) { record(lane, lanes_.values[pack]); });
  }
}

std::vector<double> Sampler::take(std::size_t lane) {
  return times_.empty() ? std::vector<double>() : std::move(states_.extract(lanes_.orbits[lane]).mapped());
}

SampledOrbit sample_orbit(const System& system, const Point& point, std::span<const double> times,
                          const IntegrationOptions& options) {
  Lanes lanes(system, options, 1, 0);
  SingleOrbit observer(lanes, times);
  integrate_orbits(lanes, {&point, 1}, observer);
  Series& series = observer.orbit.series;
  series.variables = system.info().variables;
  const auto reached = times.first(series.states.size() / system.dimension());
  series.times.assign(reached.begin(), reached.end());
  return std::move(observer.orbit);
}

}  // namespace dynasweep
