#include "dynasweep/dynamics/dense_output.hpp"

#include <algorithm>
#include <array>

#include "steppers/stepper.hpp"

namespace dynasweep {
namespace {

using Weights = std::array<Pack, DenseOutput::highest_degree + 1>;

Weights bernstein(std::size_t degree, Pack fraction) {
  Weights weights;
  Pack power = broadcast(1);
  for (std::size_t k = 0; k <= degree; ++k) {
    weights[k] = binomials[degree][k] * power;
    power *= fraction;
  }
  power = broadcast(1);
  for (std::size_t k = degree; k-- > 0;) {
    power *= 1 - fraction;
    weights[k] *= power;
  }
  return weights;
}

}  // namespace

DenseOutput::DenseOutput(Lanes& lanes)
    : lanes_(lanes),
      controls_(0, (highest_degree + 1) * lanes.width),
      is_ready_(lanes.packs),
      scratch_(lanes.width) {}

void DenseOutput::reset(dynamics::Stepper& stepper) {
  stepper_ = &stepper;
  degree_ = stepper.traits().degree;
  std::ranges::fill(is_ready_, 0);
}

Pack* DenseOutput::controls(std::size_t pack) {
  if (is_ready_[pack] == 0) {
    controls_.resize(is_ready_.size());
    stepper_->write_controls(pack, controls_[pack]);
    is_ready_[pack] = 1;
  }
  return controls_[pack];
}

// A located switch must see the very state that the cut then gives, so one compiled copy serves both.
[[gnu::noinline]] void DenseOutput::values_at(std::size_t pack, Pack fraction, Pack* values,
                                              std::size_t count) {
  const Pack* points = controls(pack);
  const Weights weights = bernstein(degree_, fraction);
  for (std::size_t i = 0; i < count; ++i) {
    Pack change{};
    for (std::size_t k = 1; k <= degree_; ++k) change += weights[k] * points[k * lanes_.width + i];
    values[i] = lanes_.previous_values[pack][i] + change;
  }
}

void DenseOutput::rises_at(std::size_t pack, Pack fraction, Pack* rises) {
  const Pack* points = controls(pack);
  const Weights weights = bernstein(degree_ - 1, fraction);
  const std::size_t width = lanes_.width;
  for (std::size_t i = 0; i < lanes_.dimension; ++i) {
    Pack sum{};
    for (std::size_t k = 0; k < degree_; ++k)
      sum += weights[k] * (points[(k + 1) * width + i] - points[k * width + i]);
    rises[i] = static_cast<double>(degree_) * sum;
  }
}

void DenseOutput::cut(std::size_t pack, Mask mask, Pack fraction) {
  const std::size_t width = lanes_.width;
  values_at(pack, fraction, scratch_.data(), width);
  copy_where(mask, scratch_.data(), lanes_.values[pack], width);
  values_at(pack, 0.5 * fraction, scratch_.data(), lanes_.dimension);
  *lanes_.taken[pack] = mask ? fraction * *lanes_.taken[pack] : *lanes_.taken[pack];

  // De Casteljau's subdivision, of the state alone: nothing reads the tangents within a step after this.
  const auto degree = static_cast<double>(degree_);
  Pack* rises = lanes_.rises[pack];
  for (std::size_t i = 0; i < lanes_.dimension; ++i) {
    Pack* points = controls(pack) + i;
    Weights left;
    for (std::size_t k = 0; k <= degree_; ++k) left[k] = points[k * width];
    for (std::size_t level = 1; level <= degree_; ++level) {
      for (std::size_t k = degree_; k >= level; --k)
        left[k] = left[k - 1] + fraction * (left[k] - left[k - 1]);
    }
    for (std::size_t k = 1; k <= degree_; ++k) points[k * width] = mask ? left[k] : points[k * width];
    rises[i] = mask ? degree * left[1] : rises[i];
    rises[lanes_.dimension + i] =
        mask ? degree * (left[degree_] - left[degree_ - 1]) : rises[lanes_.dimension + i];
    rises[2 * lanes_.dimension + i] =
        mask ? Outline::bulge_for(left[degree_], rises[i], rises[lanes_.dimension + i],
                                  scratch_[i] - lanes_.previous_values[pack][i])
             : rises[2 * lanes_.dimension + i];
  }
}

}  // namespace dynasweep
