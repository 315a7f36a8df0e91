#include "orbit_meter.hpp"

#include <cmath>
#include <numbers>

#include <boost/random/linear_congruential.hpp>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep {
namespace {

Pack dot(const Pack* a, const Pack* b, std::size_t size) {
  Pack sum = a[0] * b[0];
  for (std::size_t i = 1; i < size; ++i) sum += a[i] * b[i];
  return sum;
}

/// Modified Gram-Schmidt. Adds the log of each vector's length to `growth`.
void orthonormalise(Pack* vectors, std::size_t count, std::size_t size, Pack* growth) {
  for (std::size_t k = 0; k < count; ++k) {
    Pack* vector = vectors + k * size;
    const Pack squared_length = dot(vector, vector, size);
    const Pack reciprocal = 1 / math::sqrt(squared_length);
    for (std::size_t i = 0; i < size; ++i) vector[i] *= reciprocal;
    for (std::size_t later = k + 1; later < count; ++later) {
      Pack* other = vectors + later * size;
      const Pack overlap = dot(vector, other, size);
      for (std::size_t i = 0; i < size; ++i) other[i] -= overlap * vector[i];
    }
    growth[k] += 0.5 * math::log(squared_length);
  }
}

/// Orthonormal vectors in general position, the same for every orbit: one along an axis could be caught in an
/// invariant subspace.
Numbers generic_tangents(std::size_t count, std::size_t size) {
  boost::random::rand48 random;
  LaneTable vectors(1, count * size), growth(1, count);
  for (Pack& entry : vectors.all()) {
    const double draw = static_cast<double>(random()) / boost::random::rand48::max() - 0.5;
    entry = broadcast(draw + std::copysign(0.25, draw));
  }
  orthonormalise(vectors[0], count, size, growth[0]);
  Numbers values(count * size);
  vectors.read(0, values);
  return values;
}

double current_divergence(const Lanes& lanes, std::size_t lane) {
  const std::size_t pack = lane / pack_width;
  Pack trace{};
  lanes.system.divergence({.values = lanes.values[pack],
                           .constants = lanes.constants[pack],
                           .time = lanes.time[pack],
                           .scale = lanes.ones.data()},
                          &trace);
  return trace[lane % pack_width];
}

/// One variable over one step, as the cubic with its values and slopes at both ends.
struct Cubic {
  Cubic(const Lanes& lanes, std::size_t pack, std::size_t variable)
      : start(lanes.previous_values[pack][variable]),
        end(lanes.values[pack][variable]),
        first_slope(*lanes.taken[pack] * lanes.previous_slopes[pack][variable]),
        last_slope(*lanes.taken[pack] * lanes.slopes[pack][variable]) {}

  template <class Fraction>
  Pack operator()(Fraction s) const {
    const Pack change = end - start;
    return start + s * (change + (1 - s) * ((1 - s) * (first_slope - change) - s * (last_slope - change)));
  }

  /// The value at the turning point if the step holds one, and otherwise at the end.
  Pack extreme() const {
    return first_slope * last_slope < 0 ? (*this)(first_slope / (first_slope - last_slope)) : end;
  }

  /// The trapezoid rule with its end correction, which is of fourth order.
  Pack mean_square() const {
    return start * (0.5 * start + first_slope * (1.0 / 6)) + end * (0.5 * end - last_slope * (1.0 / 6));
  }

  Pack start, end, first_slope, last_slope;
};

}  // namespace

OrbitMeter::OrbitMeter(const System& system, std::size_t tangents)
    : dimension_(system.dimension()),
      tangents_(tangents),
      constant_divergence_(system.has_constant_divergence() && !system.info().jumps),
      first_tangents_(generic_tangents(tangents, dimension_)),
      nodes_(packs_for(lanes_for(system, tangents)), dimension_),
      node_times_(packs_for(lanes_for(system, tangents)), 1),
      traces_(node_times_) {}

void OrbitMeter::begin(Lanes& lanes, std::size_t lane) const {
  lanes.values.write(lane, first_tangents_, dimension_);
  jumps_.begin(lanes, lane);
  for (std::size_t note = 0; note < lowest_; ++note) lanes.notes.set(lane, note, 0);
  for (std::size_t i = 0; i < dimension_; ++i) {
    for (const std::size_t bound : {lowest_, highest_})
      lanes.notes.set(lane, bound + i, lanes.values.get(lane, i));
  }
}

void OrbitMeter::renormalise(Lanes& lanes) const {
  for (std::size_t pack = 0; pack < lanes.packs; ++pack) {
    orthonormalise(lanes.values[pack] + dimension_, tangents_, dimension_, lanes.notes[pack] + growth_);
  }
}

void OrbitMeter::after_step(Lanes& lanes) {
  for (std::size_t pack = 0; pack < lanes.packs; ++pack) {
    Pack* notes = lanes.notes[pack];
    const Pack step = *lanes.taken[pack];
    for (std::size_t i = 0; i < dimension_; ++i) {
      const Cubic cubic(lanes, pack, i);
      const Pack extreme = cubic.extreme();
      notes[lowest_ + i] = math::min(notes[lowest_ + i], math::min(extreme, cubic.end));
      notes[highest_ + i] = math::max(notes[highest_ + i], math::max(extreme, cubic.end));
      notes[square_integrals_ + i] += step * cubic.mean_square();
    }
    // By parts, MEGNO is twice the excess of the log growth over its own mean so far.
    const Pack growth = notes[growth_];
    notes[growth_integral] += 0.5 * step * (notes[previous_growth] + growth);
    const Pack current = step > 0 ? 2 * (growth - notes[growth_integral] / *lanes.time[pack]) : notes[megno];
    notes[megno_integral] += 0.5 * step * (notes[megno] + current);
    notes[megno] = current;
    notes[previous_growth] = growth;
  }
  if (!constant_divergence_) add_divergence(lanes);
  if (lanes.system.info().jumps) jumps_.after_step(lanes, divergence_integral);
}

/// Two-point Gauss quadrature along the step.
void OrbitMeter::add_divergence(Lanes& lanes) {
  LaneInput input = lanes.input();
  input.tangents = 0;
  input.values = nodes_[0];
  input.time = node_times_[0];
  for (const double fraction : {0.5 - 0.5 * std::numbers::inv_sqrt3, 0.5 + 0.5 * std::numbers::inv_sqrt3}) {
    for (std::size_t pack = 0; pack < lanes.packs; ++pack) {
      *node_times_[pack] = *lanes.previous_time[pack] + fraction * *lanes.taken[pack];
      for (std::size_t i = 0; i < dimension_; ++i) nodes_[pack][i] = Cubic(lanes, pack, i)(fraction);
    }
    lanes.system.divergence(input, traces_[0]);
    for (std::size_t pack = 0; pack < lanes.packs; ++pack)
      lanes.notes[pack][divergence_integral] += 0.5 * *lanes.taken[pack] * *traces_[pack];
  }
}

void OrbitMeter::close_segment(Lanes& lanes, std::size_t lane, Segment& segment) const {
  segment.t_stop = lanes.time.get(lane);
  segment.growth.resize(tangents_);
  lanes.notes.read(lane, segment.growth, growth_);
  for (const auto& [values, bound] :
       {std::pair(&segment.lowest, lowest_), std::pair(&segment.highest, highest_)}) {
    values->resize(dimension_);
    lanes.notes.read(lane, *values, bound);
    for (std::size_t i = 0; i < dimension_; ++i) lanes.notes.set(lane, bound + i, lanes.values.get(lane, i));
  }
}

void OrbitMeter::restart_averages(Lanes& lanes, std::size_t lane) const {
  lanes.notes.set(lane, divergence_integral, 0);
  for (std::size_t i = 0; i < dimension_; ++i) lanes.notes.set(lane, square_integrals_ + i, 0);
}

void OrbitMeter::read_averages(const Lanes& lanes, std::size_t lane, OrbitHistory& history) const {
  history.megno = lanes.notes.get(lane, megno_integral) / lanes.time.get(lane);
  history.divergence = constant_divergence_ ? current_divergence(lanes, lane)
                                            : lanes.notes.get(lane, divergence_integral) / history.span();
  history.mean_squares.resize(dimension_);
  lanes.notes.read(lane, history.mean_squares, square_integrals_);
  for (double& integral : history.mean_squares) integral /= history.span();
}

}  // namespace dynasweep
