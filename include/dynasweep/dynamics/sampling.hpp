#pragma once

#include <cstddef>
#include <span>
#include <unordered_map>
#include <vector>

#include "dynasweep/core/series.hpp"
#include "dynasweep/dynamics/lane_integrator.hpp"

namespace dynasweep {

/// `count` times from `t_start` to `t_end`, both included. A single one is `t_end`.
std::vector<double> even_times(double t_start, double t_end, std::size_t count);
inline std::vector<double> even_times(double t_end, std::size_t count) { return even_times(0, t_end, count); }

/// Rows of a time and its state, for as many states as there are.
std::vector<double> rows_with_times(std::span<const double> times, std::span<const double> states,
                                    std::size_t dimension);

/// Records orbits at given times, in the order that they reach them, as part of an observer.
class Sampler {
 public:
  Sampler(Lanes& lanes, std::span<const double> times);

  void begin(std::size_t lane);
  void after_step(DenseOutput& dense);
  /// The states at the times that the lane's orbit has reached, one after another.
  std::vector<double> take(std::size_t lane);

 private:
  void record(std::size_t lane, const Pack* state);

  Lanes& lanes_;
  std::span<const double> times_;
  /// The clock's reading at each lane's next sample.
  LaneTable& due_;
  /// By orbit, for those under way.
  std::unordered_map<std::size_t, std::vector<double>> states_;
  std::vector<Pack> state_;
};

struct SampledOrbit {
  Outcome outcome = Outcome::reached_end;
  /// When and why, unless the orbit reached its end.
  std::string message;
  double t_reached = 0;
  /// The requested times up to `t_reached`.
  Series series;
};

/// One orbit at the given times, to the integrator's accuracy. The orbit itself does not depend on which
/// times are asked for.
SampledOrbit sample_orbit(const System& system, const Point& point, std::span<const double> times,
                          const IntegrationOptions& options);

}  // namespace dynasweep
