#include "step_curve.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/tools/toms748_solve.hpp>

namespace dynasweep::chaos {

Bezier::Bezier(std::span<const double> controls) : size_(controls.size()) {
  std::copy(controls.begin(), controls.end(), controls_.begin());
}

double Bezier::operator()(double place) const {
  // Horner's rule for the Bernstein form.
  const auto& binomial = binomials[size_ - 1];
  double sum = controls_[0], power = 1;
  for (std::size_t i = 1; i < size_; ++i) {
    power *= place;
    sum = sum * (1 - place) + binomial[i] * controls_[i] * power;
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

void Bezier::add(double weight, const Bezier& other) {
  size_ = other.size_;
  for (std::size_t i = 0; i < size_; ++i) controls_[i] += weight * other.controls_[i];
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

Bezier StepCurve::change(std::size_t variable) const {
  std::array<double, Bezier::highest_degree + 1> controls;
  const Pack* first = dense_.control(lane_ / pack_width, 0) + variable;
  for (std::size_t k = 0; k <= dense_.degree(); ++k)
    controls[k] = first[k * lanes_.width][lane_ % pack_width];
  return Bezier(std::span(controls).first(dense_.degree() + 1));
}

Bezier StepCurve::above(std::size_t variable, double level) const {
  Bezier result = change(variable) - (level - lanes_.previous_values.get(lane_, variable));
  result.back() = lanes_.values.get(lane_, variable) - level;
  return result;
}

}  // namespace dynasweep::chaos
