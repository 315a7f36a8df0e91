#pragma once

#include <cstddef>
#include <memory>

#include "dynasweep/dynamics/lanes.hpp"

namespace dynasweep::dynamics {

struct StepperTraits {
  /// The power of the step that its error estimate goes with.
  double error_order;
  /// The share of the longest step that the estimate allows, which keeps rejections rare.
  double safety;
  /// Of the dense output.
  std::size_t degree;
  /// Roughly, in instructions for one attempt.
  double cost;
  /// Whether it can step over modes that decay much faster than the step.
  bool is_implicit;
};

/// One method of stepping, for the lanes and the field that it was made for.
class Stepper {
 public:
  virtual ~Stepper() = default;

  virtual const StepperTraits& traits() const = 0;

  /// Goes from each lane's previous values by `taken`, and writes the values and an estimate of their errors.
  /// A lane with a step of 0 may get any numbers.
  virtual void attempt(LaneTable& error) = 0;

  // These describe that attempt, once the lanes have the slopes at its end.

  /// Writes the lanes' `rises`.
  virtual void write_rises() = 0;
  /// Writes the Bezier control points of the values' changes, as DenseOutput lays them out.
  virtual void write_controls(std::size_t pack, Pack* controls) = 0;
  /// An estimate of the step times the fastest rate in the equations.
  virtual Pack stiffness(std::size_t pack) const = 0;
  /// The share of an error in a variable's slope, times the step, that reaches the variable.
  virtual Pack damping(std::size_t /*pack*/, std::size_t /*variable*/) const { return broadcast(1); }
};

std::unique_ptr<Stepper> make_runge_kutta(Lanes& lanes, const equations::Field& field);
/// Null if the field has no Jacobian.
std::unique_ptr<Stepper> make_rosenbrock(Lanes& lanes, const equations::Field& field);

}  // namespace dynasweep::dynamics
