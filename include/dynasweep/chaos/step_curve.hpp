#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/dynamics/side_steps.hpp"

namespace dynasweep {

/// A polynomial on [0, 1] by its Bezier control points. It has no more roots than they have changes of sign,
/// which is what lets a search miss none.
class Bezier {
 public:
  static constexpr std::size_t highest_degree = 8;

  struct Root {
    double place;
    bool rising;
  };

  Bezier() = default;
  explicit Bezier(std::span<const double> controls);

  double operator()(double place) const;
  Bezier derivative() const;
  Bezier operator-(double level) const;
  double& front() { return controls_[0]; }
  double& back() { return controls_[size_ - 1]; }

  /// Each change of sign, in order. Zero counts as positive, so that a root at the joint of two curves is
  /// found in exactly one.
  std::vector<Root> roots() const;

 private:
  void find_roots(double from, double width, std::vector<Root>& roots) const;
  std::array<Bezier, 2> halves() const;

  std::array<double, highest_degree + 1> controls_{};
  std::size_t size_ = 1;
};

/// The orbit within one step, as polynomials of the integrator's own order in the step's fraction.
class StepCurve {
 public:
  explicit StepCurve(const System& system);

  /// Follows the lane's last step, which must have been accepted.
  void fit(const Lanes& lanes, std::size_t lane);

  const Bezier& variable(std::size_t index) const { return variables_[index]; }
  /// The variable's derivative by the fraction. At the ends it is the system's own, as in the next step.
  Bezier slope(std::size_t index) const;
  /// The sum of the variables with these weights.
  Bezier combination(std::span<const double> weights) const;
  double time(double fraction) const { return start_ + fraction * length_; }
  double length() const { return length_; }

 private:
  static constexpr std::size_t nodes = Bezier::highest_degree + 1;
  using Controls = std::array<double, nodes>;

  SideSteps side_steps_;
  double start_ = 0;
  double length_ = 0;
  std::vector<double> states_;
  std::vector<Controls> controls_;
  std::vector<Bezier> variables_;
  std::vector<double> first_slopes_, last_slopes_;
};

}  // namespace dynasweep
