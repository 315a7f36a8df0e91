#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "dynasweep/dynamics/lanes.hpp"

namespace dynasweep::dynamics {

struct StepperTraits {
  /// The power of the step that its error estimate goes with.
  double error_order;
  /// The share of the longest step that the estimate allows, which keeps rejections rare.
  double safety;
  /// Of the dense output.
  std::size_t degree;
  /// Of one attempt, roughly, in the time of a multiplication.
  double cost;
  /// Whether it can step over modes that decay much faster than the step.
  bool is_implicit = false;
  /// Whether it takes only as much of a step as it can do accurately. It then makes no estimate of
  /// the tangents' errors.
  bool shortens_steps = false;
  /// Whether its estimate is now and then far too small, as it passes through zero. The step then follows the
  /// more cautious of the last two, which allows a smaller margin of safety.
  bool estimate_dips = false;
};

/// One method of stepping, for the lanes and the field that it was made for.
class Stepper {
 public:
  explicit Stepper(const StepperTraits& traits) : traits_(traits) {}
  virtual ~Stepper() = default;

  const StepperTraits& traits() const { return traits_; }

  /// An orbit has entered the lane.
  virtual void begin(std::size_t /*lane*/) {}
  /// Goes from each lane's previous values and time by `taken`, which it may shorten, and writes the values.
  /// A lane with a step of 0 may get any numbers.
  virtual void attempt(LaneTable& error) = 0;

  // These describe that attempt, once the lanes have the slopes at its end.

  /// After this and `attempt`, the table holds an estimate of each value's error, and the lanes their
  /// `rises`.
  virtual void complete(LaneTable& error) = 0;
  /// Writes the Bezier control points of the values' changes, as DenseOutput lays them out.
  virtual void write_controls(std::size_t pack, Pack* controls) = 0;
  /// An estimate of the step times the fastest rate in the equations.
  virtual Pack stiffness(std::size_t pack) const = 0;
  /// The share of an error in a variable's slope, times the step, that reaches the variable.
  virtual Pack damping(std::size_t /*pack*/, std::size_t /*variable*/) const { return broadcast(1); }

 protected:
  StepperTraits traits_;
};

/// What each attempt costs with any stepper: judging it, and observing it.
inline double cost_of_control(const Lanes& lanes) {
  return static_cast<double>(300 + (lanes.tangents > 0 ? 130 : 30) * lanes.dimension);
}

double cost_of_runge_kutta(const Lanes& lanes, const equations::Field& field);
std::unique_ptr<Stepper> make_runge_kutta(Lanes& lanes, const equations::Field& field);
/// Null if the field has no Jacobian.
std::unique_ptr<Stepper> make_rosenbrock(Lanes& lanes, const equations::Field& field);

struct TaylorPlan {
  std::size_t order;
  /// As in StepperTraits.
  double cost;
  bool beats_runge_kutta;
};
/// Nothing if the equations are too long.
std::optional<TaylorPlan> plan_taylor(const Lanes& lanes, const equations::Field& field);
std::unique_ptr<Stepper> make_taylor(Lanes& lanes, const equations::Field& field, const TaylorPlan& plan);

}  // namespace dynasweep::dynamics
