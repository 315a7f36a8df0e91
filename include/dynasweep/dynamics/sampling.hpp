#pragma once

#include <cstddef>
#include <span>
#include <unordered_map>
#include <vector>

#include "dynasweep/core/series.hpp"
#include "dynasweep/dynamics/integration.hpp"
#include "dynasweep/dynamics/point.hpp"
#include "dynasweep/dynamics/side_steps.hpp"

namespace dynasweep {

/// `count` times from 0 to `t_end`, both included. A single one is `t_end`.
std::vector<double> even_times(double t_end, std::size_t count);

/// Rows of a time and its state, for as many states as there are.
std::vector<double> rows_with_times(std::span<const double> times, std::span<const double> states,
                                    std::size_t dimension);

/// Records orbits at given increasing times, as part of an observer.
class Sampler {
 public:
  /// How many of the lanes' notes it uses, from the first on.
  static constexpr std::size_t notes = 1;

  Sampler(const System& system, std::span<const double> times) : times_(times), side_steps_(system) {}

  void begin(Lanes& lanes, std::size_t lane);
  void after_step(Lanes& lanes);
  /// The states at the times that the lane's orbit has reached, one after another.
  std::vector<double> take(const Lanes& lanes, std::size_t lane);

 private:
  double next_time(const std::vector<double>& states, std::size_t dimension) const;

  std::span<const double> times_;
  SideSteps side_steps_;
  /// By orbit, for those under way.
  std::unordered_map<std::size_t, std::vector<double>> states_;
};

struct SampledOrbit {
  Outcome outcome = Outcome::reached_end;
  double t_reached = 0;
  /// The requested times up to `t_reached`.
  Series series;
};

/// One orbit at the given increasing times, to the integrator's accuracy. The orbit itself does not depend on
/// which times are asked for.
SampledOrbit sample_orbit(const System& system, const Point& point, std::span<const double> times,
                          const IntegrationOptions& options);

}  // namespace dynasweep
