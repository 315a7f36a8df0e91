#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "dynasweep/dynamics/lanes.hpp"

namespace dynasweep {
namespace dynamics {
class Stepper;
}

/// The orbits within their last step, as polynomials in the step's fraction that are about as accurate as the
/// step. A pack's are computed when they are first asked for, and asking never changes an orbit.
class DenseOutput {
 public:
  static constexpr std::size_t highest_degree = 24;

  explicit DenseOutput(Lanes& lanes);

  std::size_t degree() const { return degree_; }
  /// The Bezier control point `index`, from 0 to the degree, of each value's change since the step's start.
  const Pack* control(std::size_t pack, std::size_t index) { return controls(pack) + index * lanes_.width; }
  /// Writes the first `count` of the values at a fraction of the step.
  void values_at(std::size_t pack, Pack fraction, Pack* values, std::size_t count);
  /// Writes the state's derivative by the fraction.
  void rises_at(std::size_t pack, Pack fraction, Pack* rises);

  /// For the integrator: this stepper has made a new attempt.
  void reset(dynamics::Stepper& stepper);
  /// For the integrator: ends the step at the fraction, in the lanes of the mask. It leaves the clocks alone.
  void cut(std::size_t pack, Mask mask, Pack fraction);

 private:
  Pack* controls(std::size_t pack);

  Lanes& lanes_;
  dynamics::Stepper* stepper_ = nullptr;
  std::size_t degree_ = 0;
  LaneTable controls_;
  std::vector<char> is_ready_;
  std::vector<Pack> scratch_;
};

inline constexpr auto binomials = [] {
  std::array<std::array<double, DenseOutput::highest_degree + 1>, DenseOutput::highest_degree + 1> rows{};
  for (std::size_t n = 0; n < rows.size(); ++n) {
    rows[n][0] = 1;
    for (std::size_t k = 1; k <= n; ++k) rows[n][k] = rows[n - 1][k - 1] + rows[n - 1][k];
  }
  return rows;
}();

}  // namespace dynasweep
