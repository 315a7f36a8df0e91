#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/dynamics/dense_output.hpp"

namespace dynasweep::chaos {

/// A polynomial on [0, 1] by its Bezier control points. It has no more roots than they have changes of sign,
/// which is what lets a search miss none.
class Bezier {
 public:
  static constexpr std::size_t highest_degree = DenseOutput::highest_degree;

  struct Root {
    double place;
    bool rising;
  };

  Bezier() = default;
  explicit Bezier(std::span<const double> controls);

  double operator()(double place) const;
  Bezier derivative() const;
  Bezier operator-(double level) const;
  /// Adds a multiple of one of the same degree.
  void add(double weight, const Bezier& other);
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

/// One lane's part of the dense output, for finding roots.
class StepCurve {
 public:
  /// The lane must have taken a step.
  StepCurve(const Lanes& lanes, DenseOutput& dense, std::size_t lane)
      : lanes_(lanes), dense_(dense), lane_(lane) {}

  /// A variable's change since the step's start.
  Bezier change(std::size_t variable) const;
  /// A variable less a level. At the ends it has the signs that the neighbouring steps have there.
  Bezier above(std::size_t variable, double level) const;
  double time(double fraction) const { return lanes_.previous_time.get(lane_) + fraction * length(); }
  double length() const { return lanes_.taken.get(lane_); }

 private:
  const Lanes& lanes_;
  DenseOutput& dense_;
  std::size_t lane_;
};

}  // namespace dynasweep::chaos
