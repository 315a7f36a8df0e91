#include "tangent_frame.hpp"

#include <algorithm>
#include <cmath>

#include <boost/random/linear_congruential.hpp>

#include "dynasweep/core/pack_math.hpp"
#include "dynasweep/dynamics/small_size.hpp"
#include "rough_math.hpp"

namespace dynasweep::dynamics {
namespace {

Pack dot(const Pack* a, const Pack* b, auto size) {
  Pack sum = a[0] * b[0];
  for (std::size_t i = 1; i < size; ++i) sum += a[i] * b[i];
  return sum;
}

/// Modified Gram-Schmidt. Writes the length that was left of each vector.
void orthonormalise(Pack* vectors, std::size_t count, auto size, Pack* lengths) {
  for (std::size_t k = 0; k < count; ++k) {
    Pack* vector = vectors + k * size;
    lengths[k] = math::sqrt(dot(vector, vector, size));
    const Pack reciprocal = 1 / lengths[k];
    for (std::size_t i = 0; i < size; ++i) vector[i] *= reciprocal;
    for (std::size_t later = k + 1; later < count; ++later) {
      Pack* other = vectors + later * size;
      const Pack overlap = dot(vector, other, size);
      for (std::size_t i = 0; i < size; ++i) other[i] -= overlap * vector[i];
    }
  }
}

/// Orthonormal vectors in general position, the same for every orbit: one along an axis could be caught in an
/// invariant subspace.
Numbers generic_tangents(std::size_t count, std::size_t size) {
  boost::random::rand48 random;
  LaneTable vectors(1, count * size), lengths(1, count);
  for (Pack& entry : vectors.all()) {
    const double draw = static_cast<double>(random()) / boost::random::rand48::max() - 0.5;
    entry = broadcast(draw + std::copysign(0.25, draw));
  }
  orthonormalise(vectors[0], count, size, lengths[0]);
  Numbers values(count * size);
  vectors.read(0, values);
  return values;
}

}  // namespace

double tangent_tolerance(double tolerance) {
  constexpr double looser = 100, tightest = 1e-7, loosest = 1e-2;
  return std::clamp(looser * tolerance, tightest, loosest);
}

TangentFrame::TangentFrame(Lanes& lanes)
    : lanes_(lanes),
      dimension_(lanes.dimension),
      count_(lanes.tangents),
      strictness_(1 / tangent_tolerance(lanes.options.tolerance)),
      generic_(generic_tangents(count_, dimension_)),
      lengths_(lanes.packs, count_),
      growth_(lengths_),
      first_rates_(count_),
      last_rates_(count_),
      scratch_(count_ * dimension_) {}

void TangentFrame::begin(std::size_t lane) {
  lanes_.values.write(lane, generic_, dimension_);
  lanes_.growth.fill(lane, 0);
  lanes_.jump_growth.fill(lane, 0);
}

void TangentFrame::normalise(const Stepper& stepper) {
  // So little is left of a fast tangent after an implicit step that one pass leaves it askew.
  const bool repeats = stepper.traits().is_implicit && count_ > 1;
  with_small_size(dimension_, [&](auto dimension) {
    for (std::size_t pack = 0; pack < lanes_.packs; ++pack)
      orthonormalise(lanes_.values[pack] + dimension, count_, dimension, lengths_[pack]);
  });
  for (std::size_t pack = 0; repeats && pack < lanes_.packs; ++pack)
    orthonormalise(lanes_.values[pack] + dimension_, count_, dimension_, scratch_.data());
  std::transform(lengths_[0], lengths_[lanes_.packs], growth_[0], quick_log);
}

/// The rate q' J q at which each tangent grows. Two that turn about each other share their mean, which is the
/// real part of their eigenvalues and does not swing as they turn.
[[gnu::noinline]] void TangentFrame::rates(const Pack* values, const Pack* slopes,
                                           std::vector<Pack>& results) const {
  const auto entry = [&](std::size_t row, std::size_t column) {
    return dot(values + (1 + row) * dimension_, slopes + (1 + column) * dimension_, dimension_);
  };
  for (std::size_t k = 0; k < count_; ++k) results[k] = entry(k, k);
  Mask paired{};
  for (std::size_t k = 0; k + 1 < count_; ++k) {
    const Pack gap = results[k] - results[k + 1], mean = 0.5 * (results[k] + results[k + 1]);
    paired = ~paired & (gap * gap + 4 * entry(k, k + 1) * entry(k + 1, k) < 0);
    results[k] = paired ? mean : results[k];
    results[k + 1] = paired ? mean : results[k + 1];
  }
}

/// Whether the first tangent keeps its direction, or turns only towards the second.
Mask TangentFrame::is_steady(const Pack* values, const Pack* slopes, Pack rate) const {
  constexpr double most_turning = 0.01;
  const Pack* slope = slopes + dimension_;
  Pack turning = dot(slope, slope, dimension_);
  for (std::size_t k = 1; k <= std::min<std::size_t>(count_, 2); ++k) {
    const Pack along = dot(values + k * dimension_, slope, dimension_);
    turning -= along * along;
  }
  return turning < most_turning * rate * rate;
}

/// Where the Jacobian has a pole that the orbit passes, as when a tank runs dry, no step would be short
/// enough. That shows as a step within the rounding of the time, or as a brief one within that of the state.
Mask TangentFrame::is_at_pole(std::size_t pack) const {
  constexpr double instant = 1e-17, brief = 1e-6, rounding = 1e-14;
  const Pack step = *lanes_.taken[pack], time = math::abs(*lanes_.time[pack]);
  Mask is_frozen = step < brief * math::abs(*lanes_.time[pack] - lanes_.clock(lanes_.options.t_start));
  for (std::size_t i = 0; any(is_frozen) && i < dimension_; ++i) {
    const Pack value = lanes_.values[pack][i];
    is_frozen &= math::abs(value - lanes_.previous_values[pack][i]) <= rounding * math::abs(value);
  }
  return is_frozen | (step < instant * time);
}

Pack TangentFrame::ratio(std::size_t pack, const Pack* error, const Stepper& stepper) {
  // An implicit step finds the direction of a tangent that decays within the step, but not by how much. Its
  // rate at the two ends says that, if it is nearly the same at both.
  constexpr double least_decay = 0.1, most_change = 0.1, negligible = 0.1;
  const bool is_implicit = stepper.traits().is_implicit;
  const Pack step = *lanes_.taken[pack];
  if (is_implicit) {
    rates(lanes_.previous_values[pack], lanes_.previous_slopes[pack], first_rates_);
    rates(lanes_.values[pack], lanes_.slopes[pack], last_rates_);
  }
  Pack worst{};
  Mask is_sound = ~Mask{};
  for (std::size_t k = 0; k < count_; ++k) {
    Pack own{};
    for (std::size_t i = (1 + k) * dimension_; !stepper.traits().shortens_steps && i < (2 + k) * dimension_;
         ++i)
      own = math::max(own, math::abs(error[i]));
    Pack& growth = growth_[pack][k];
    is_sound &= (lengths_[pack][k] > 0) & (lengths_[pack][k] < HUGE_VAL);
    if (is_implicit) {
      const Pack rate = 0.5 * (first_rates_[k] + last_rates_[k]);
      Mask fast =
          (step * rate < -least_decay) & (math::abs(last_rates_[k] - first_rates_[k]) < -most_change * rate);
      if (k == 0) fast &= is_steady(lanes_.values[pack], lanes_.slopes[pack], rate);
      growth = fast ? step * rate : growth;
      own = fast ? Pack{} : own / math::min(lengths_[pack][k], broadcast(1));
    }
    worst = math::max(worst, own);
  }
  const Mask limits = worst * strictness_ > negligible;
  if (any(limits)) worst = limits & is_at_pole(pack) ? Pack{} : worst;
  return is_sound ? worst * strictness_ : broadcast(HUGE_VAL);
}

void TangentFrame::accept(std::size_t pack, Mask accepted) {
  for (std::size_t k = 0; k < count_; ++k) lanes_.growth[pack][k] += accepted ? growth_[pack][k] : Pack{};
}

void TangentFrame::restore(std::size_t lane) {
  // Landing on a surface to slide along flattens a direction altogether. This much of it is put back.
  constexpr double remnant = 1e-13;
  const std::size_t pack = lane / pack_width, size = count_ * dimension_;
  const Mask mask = only_lane(lane);
  Pack* vectors = lanes_.values[pack] + dimension_;
  for (std::size_t i = 0; i < size; ++i) scratch_[i] = vectors[i] + remnant * generic_[i];
  orthonormalise(scratch_.data(), count_, dimension_, first_rates_.data());
  orthonormalise(scratch_.data(), count_, dimension_, last_rates_.data());
  copy_where(mask, scratch_.data(), vectors, size);
  for (std::size_t k = 0; k < count_; ++k)
    lanes_.growth[pack][k] += mask ? math::log(first_rates_[k]) : Pack{};
}

}  // namespace dynasweep::dynamics
