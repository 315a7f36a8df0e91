#include "dynasweep/chaos/step_curve.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <boost/math/tools/toms748_solve.hpp>

namespace dynasweep {
namespace {

constexpr std::size_t degree = Bezier::highest_degree;
using Row = std::array<double, degree + 1>;

/// Chebyshev-Lobatto points, on which interpolation is well conditioned.
const Row fractions = [] {
  Row places;
  for (std::size_t k = 0; k <= degree; ++k)
    places[k] = (1 - std::cos(std::numbers::pi * static_cast<double>(k) / degree)) / 2;
  return places;
}();

/// Row k holds the control points of the polynomial that is 1 at fraction k and 0 at the others.
const std::array<Row, degree + 1> cardinal_controls = [] {
  std::array<Row, degree + 1> rows{};
  for (std::size_t k = 0; k <= degree; ++k) {
    Row& row = rows[k];
    row[0] = 1;
    double order = 0;
    for (std::size_t other = 0; other <= degree; ++other) {
      if (other == k) continue;
      // Multiplies by the line that is 0 at the other fraction, given by its values at 0 and 1.
      const double at_start = -fractions[other] / (fractions[k] - fractions[other]);
      const double at_end = (1 - fractions[other]) / (fractions[k] - fractions[other]);
      ++order;
      for (std::size_t i = degree; i > 0; --i) {
        const double share = static_cast<double>(i) / order;
        row[i] = (1 - share) * at_start * row[i] + share * at_end * row[i - 1];
      }
      row[0] *= at_start;
    }
  }
  return rows;
}();

}  // namespace

Bezier::Bezier(std::span<const double> controls) : size_(controls.size()) {
  std::copy(controls.begin(), controls.end(), controls_.begin());
}

double Bezier::operator()(double place) const {
  // Horner's rule for the Bernstein form.
  double sum = controls_[0], weight = 1;
  for (std::size_t i = 1; i < size_; ++i) {
    weight *= place * (static_cast<double>(size_ - i) / static_cast<double>(i));
    sum = sum * (1 - place) + weight * controls_[i];
  }
  return place == 1 ? controls_[size_ - 1] : sum;
}

Bezier Bezier::derivative() const {
  Bezier result;
  result.size_ = size_ - 1;
  for (std::size_t i = 0; i < result.size_; ++i)
    result.controls_[i] = static_cast<double>(result.size_) * (controls_[i + 1] - controls_[i]);
  return result;
}

Bezier Bezier::operator-(double level) const {
  Bezier result = *this;
  for (double& control : result.controls_) control -= level;
  return result;
}

std::array<Bezier, 2> Bezier::halves() const {
  Bezier left = *this, right = *this;
  for (std::size_t level = 1; level < size_; ++level) {
    for (std::size_t i = 0; i + level < size_; ++i)
      right.controls_[i] = (right.controls_[i] + right.controls_[i + 1]) / 2;
    left.controls_[level] = right.controls_[0];
  }
  return {left, right};
}

std::vector<Bezier::Root> Bezier::roots() const {
  std::vector<Root> found;
  find_roots(0, 1, found);
  return found;
}

void Bezier::find_roots(double from, double width, std::vector<Root>& roots) const {
  constexpr double resolution = 1e-13;
  std::size_t changes = 0;
  for (std::size_t i = 1; i < size_; ++i) changes += (controls_[i] < 0) != (controls_[i - 1] < 0) ? 1 : 0;
  if (changes > 1 && width > resolution) {
    const auto [left, right] = halves();
    left.find_roots(from, width / 2, roots);
    right.find_roots(from + width / 2, width / 2, roots);
  } else if (changes % 2 == 1) {
    std::uintmax_t evaluations = 60;
    const auto narrow = [](double low, double high) { return high - low <= resolution; };
    const auto [low, high] = boost::math::tools::toms748_solve(std::cref(*this), 0.0, 1.0, controls_[0],
                                                               controls_[size_ - 1], narrow, evaluations);
    roots.push_back({from + width * (low + high) / 2, controls_[0] < 0});
  }
}

StepCurve::StepCurve(const System& system)
    : side_steps_(system),
      states_(nodes * system.dimension()),
      controls_(system.dimension()),
      variables_(system.dimension()),
      first_slopes_(system.dimension()),
      last_slopes_(system.dimension()) {}

void StepCurve::fit(const Lanes& lanes, std::size_t lane) {
  const std::size_t dimension = variables_.size();
  start_ = lanes.previous_time.get(lane);
  length_ = lanes.taken.get(lane);
  lanes.previous_values.read(lane, std::span(states_).first(dimension));
  lanes.values.read(lane, std::span(states_).last(dimension));
  lanes.previous_slopes.read(lane, first_slopes_);
  lanes.slopes.read(lane, last_slopes_);
  for (std::size_t k = 1; k < degree; ++k)
    side_steps_.request(lanes, lane, fractions[k] * length_, &states_[k * dimension]);
  side_steps_.flush();

  for (std::size_t i = 0; i < dimension; ++i) {
    // Changes from the start are interpolated, as they round less than the values.
    Controls& controls = controls_[i];
    controls.fill(0);
    for (std::size_t k = 1; k <= degree; ++k) {
      const double change = states_[k * dimension + i] - states_[i];
      for (std::size_t j = 1; j < degree; ++j) controls[j] += change * cardinal_controls[k][j];
    }
    for (double& control : controls) control += states_[i];
    controls.back() = states_[degree * dimension + i];
    variables_[i] = Bezier(controls);
  }
}

Bezier StepCurve::slope(std::size_t index) const {
  Bezier result = variables_[index].derivative();
  result.front() = length_ * first_slopes_[index];
  result.back() = length_ * last_slopes_[index];
  return result;
}

Bezier StepCurve::combination(std::span<const double> weights) const {
  Controls sum{};
  for (std::size_t i = 0; i < weights.size(); ++i) {
    for (std::size_t j = 0; j < nodes; ++j) sum[j] += weights[i] * controls_[i][j];
  }
  return Bezier(sum);
}

}  // namespace dynasweep
