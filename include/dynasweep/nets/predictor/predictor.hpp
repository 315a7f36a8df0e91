#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "dynasweep/core/stop.hpp"
#include "dynasweep/nets/predictor/dataset.hpp"

namespace dynasweep::nets {

/// All that a forecast may know: the samples since the last gap, up to and including its start, oldest first.
struct Past {
  std::span<const double> times;
  /// State after state, in the variables' own units.
  std::span<const double> states;
};

/// One for each lane of a strip.
using Pasts = std::array<Past, Strip::width>;

/// Of one strip of the examples. The lanes after the last example repeat it.
Pasts pasts_of(const Dataset& data, const Examples& examples, std::size_t strip);

/// Runs a model on its own output, for one forecast in each lane of a strip. It holds whatever the model
/// remembers, and no lane may affect another.
class Forecaster {
 public:
  virtual ~Forecaster() = default;

  /// Forgets any earlier forecasts, and starts each lane at the end of its past, of which it reads as much as
  /// it needs.
  virtual void warm_up(const Pasts& pasts) = 0;
  /// Advances by one sample, from the present time to the next.
  virtual void step(const Strip& time, const Strip& next_time) = 0;
  /// In the variable's own units.
  virtual const Strip& present(std::size_t variable) const = 0;
  /// All the numbers that the next steps depend on, `present` among them. The model's Lyapunov exponent is
  /// measured by moving those of one forecaster towards those of another that has taken as many steps.
  virtual std::span<Strip> memory() = 0;
};

/// Predicts the next sample for one strip of the examples.
void step_once(Forecaster& forecaster, const Dataset& data, const Examples& examples, std::size_t strip);

/// A fitted model of a series. Scores and forecasts need no more of it than this.
class Predictor {
 public:
  virtual ~Predictor() = default;

  /// How many consecutive states `dynasweep predict --from` must give. A past from a dataset has at least
  /// those of its input window.
  virtual std::size_t states_to_start() const = 0;
  /// The predictor must outlive it.
  virtual std::unique_ptr<Forecaster> forecaster() const = 0;
  /// The mean squared error of each variable one sample ahead, in its own units. By default this warms up at
  /// every example, so a model with a long memory should override it.
  virtual std::vector<double> one_step_mse(const Dataset& data, const Examples& examples,
                                           const StopFlag& stop) const;
};

}  // namespace dynasweep::nets
