#include "switchboard.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace dynasweep::dynamics {
namespace {

/// The branch of an argument that is exactly zero, and stays so: there `sign` is 0 and `heaviside` is 1.
constexpr double on_surface = 0.5;

}  // namespace

Switchboard::Switchboard(Lanes& lanes, Lookout& lookout)
    : lanes_(lanes),
      lookout_(lookout),
      switches_(lanes.flow.switches()),
      first_branch_(lanes.flow.input_count() - 2 * switches_.size()),
      inputs_(lanes.flow.input_count()),
      constants_(lanes.flow.constant_count()),
      arguments_(switches_.size()),
      slopes_(lanes.dimension),
      packed_constants_(constants_.size()),
      motion_(2 * lanes.dimension + 1),
      watched_(2 * (switches_.size() + lanes.flow.features().size())),
      packed_slopes_(lanes.dimension) {}

double Switchboard::sliding_count() const {
  const auto flags = std::span(inputs_).last(switches_.size());
  return std::accumulate(flags.begin(), flags.end(), 0.0);
}

void Switchboard::load(std::size_t lane) {
  for (std::size_t i = 0; i < lanes_.dimension; ++i) motion_[i] = broadcast(lanes_.values.get(lane, i));
  time_ = broadcast(lanes_.time.get(lane));
  update();
}

void Switchboard::store(std::size_t lane) {
  lanes_.inputs.write(lane, inputs_);
  lanes_.constants.write(lane, constants_);
  lanes_.sliding.set(lane, 0, sliding_count());
  for (std::size_t k = 0; k < switches_.size(); ++k) {
    if (slides(k) > 0) {
      lookout_.set_bounds(lane, k, 0, 1);
    } else if (switches_[k].is_floor) {
      lookout_.set_bounds(lane, k, branch(k), branch(k) + 1);
    } else {
      lookout_.set_bounds(lane, k, branch(k) < on_surface ? -HUGE_VAL : 0,
                          branch(k) > on_surface ? HUGE_VAL : 0);
    }
  }
}

LaneInput Switchboard::input() const {
  return {.values = motion_.data(), .constants = packed_constants_.data(), .time = &time_};
}

void Switchboard::update() {
  lanes_.flow.prepare(inputs_, constants_);
  std::ranges::transform(constants_, packed_constants_.begin(), broadcast);
  lanes_.flow.field().watch(input(), watched_.data());
  for (std::size_t k = 0; k < switches_.size(); ++k) arguments_[k] = watched_[k][0];
}

const Numbers& Switchboard::slopes() {
  const equations::Field& field = sliding_count() > 0 ? lanes_.flow.sliding_field() : lanes_.flow.field();
  field.evaluate(input(), packed_slopes_.data());
  for (std::size_t i = 0; i < slopes_.size(); ++i) slopes_[i] = packed_slopes_[i][0];
  return slopes_;
}

double Switchboard::rate(std::size_t k, std::span<const double> move, double time_move) {
  std::ranges::transform(move, &motion_[lanes_.dimension], broadcast);
  motion_.back() = broadcast(time_move);
  lanes_.flow.field().watch(input(), watched_.data());
  return watched_[watched_.size() / 2 + k][0];
}

/// Takes the branch that the argument's value has.
void Switchboard::follow_argument(std::size_t k) {
  const double argument = arguments_[k];
  const double at_zero = switches_[k].jumps ? on_surface : 1;
  const double wanted = switches_[k].is_floor ? std::floor(argument)
                        : argument > 0        ? 1
                        : argument < 0        ? 0
                                              : at_zero;
  if (wanted == branch(k) && slides(k) == 0) return;
  branch(k) = wanted;
  slides(k) = 0;
  update();
}

/// An argument that contains another switch jumps with it, as t - 24*floor(t/24) does.
void Switchboard::follow_moved_arguments(std::size_t first, const Numbers& before) {
  for (std::size_t k = first; k < switches_.size(); ++k) {
    if (arguments_[k] != before[k]) follow_argument(k);
  }
}

void Switchboard::set_branch(std::size_t k, double value) {
  const Numbers before = arguments_;
  branch(k) = value;
  update();
  follow_moved_arguments(k + 1, before);
}

/// For an orbit on the surface of a barrier: the slopes on its two sides say where it goes.
void Switchboard::choose_side(std::size_t k) {
  const double level = switches_[k].is_floor ? std::round(arguments_[k]) : 0;
  const double lower = switches_[k].is_floor ? level - 1 : 0;
  slides(k) = 0;
  set_branch(k, lower);
  const bool rises_below = rate(k, slopes(), 1) > 0;
  set_branch(k, lower + 1);
  const bool falls_above = rate(k, slopes(), 1) < 0;
  if (falls_above) {
    slides(k) = rises_below ? 1 : 0;
    set_branch(k, lower);
  } else if (!rises_below) {
    const Numbers before = arguments_;
    follow_argument(k);
    follow_moved_arguments(k + 1, before);
  }
}

/// A neighbouring orbit meets the barrier a little earlier or later, which no Jacobian shows. The correction
/// to the tangents is the saltation matrix.
void Switchboard::cross_barrier(std::size_t lane, std::size_t k) {
  const std::size_t dimension = lanes_.dimension;
  const Numbers before = slopes();
  const double speed = rate(k, before, 1);
  choose_side(k);
  // An orbit that only touches the surface has no neighbours on one side.
  if (speed == 0) return;
  Numbers jump = slopes();
  for (std::size_t i = 0; i < dimension; ++i) jump[i] -= before[i];
  Numbers tangent(dimension);
  for (std::size_t first = dimension; first < lanes_.width; first += dimension) {
    lanes_.values.read(lane, tangent, first);
    const double lead = rate(k, tangent, 0) / speed;
    for (std::size_t i = 0; i < dimension; ++i) tangent[i] += lead * jump[i];
    lanes_.values.write(lane, tangent, first);
  }
  // Sliding takes the whole volume, which `Lanes::sliding` shows.
  const double volume = 1 + rate(k, jump, 0) / speed;
  if (slides(k) == 0 && volume > 0)
    lanes_.jump_growth.set(lane, 0, lanes_.jump_growth.get(lane) + std::log(volume));
}

/// A jump of the force at one switch can tear the orbit from the surface of another.
void Switchboard::leave_surfaces_that_repel() {
  for (std::size_t round = 0; round < 2 * switches_.size() && sliding_count() > 0; ++round) {
    lanes_.flow.sliding_field().watch(input(), watched_.data());
    std::size_t k = 0;
    while (k < switches_.size() && (slides(k) == 0 || (watched_[k][0] >= 0 && watched_[k][0] <= 1))) ++k;
    if (k == switches_.size()) return;
    choose_side(k);
  }
}

void Switchboard::keep_tangents_on_surfaces(std::size_t lane) {
  const std::size_t dimension = lanes_.dimension;
  lanes_.inputs.read(lane, inputs_);
  const Numbers own_inputs = inputs_;
  // The last tangents of a full set stand for the directions that sliding has flattened.
  const std::size_t count =
      std::min(lanes_.tangents, dimension - std::min(dimension, static_cast<std::size_t>(sliding_count())));
  Numbers tangent(dimension);
  for (std::size_t k = 0; k < switches_.size(); ++k) {
    inputs_ = own_inputs;
    if (slides(k) == 0) continue;
    slides(k) = 0;
    load(lane);
    const Numbers below = slopes();
    set_branch(k, branch(k) + 1);
    Numbers jump = slopes();
    for (std::size_t i = 0; i < dimension; ++i) jump[i] -= below[i];
    const double across = rate(k, jump, 0);
    for (std::size_t first = dimension; across != 0 && first <= count * dimension; first += dimension) {
      lanes_.values.read(lane, tangent, first);
      const double share = rate(k, tangent, 0) / across;
      for (std::size_t i = 0; i < dimension; ++i) tangent[i] -= share * jump[i];
      lanes_.values.write(lane, tangent, first);
    }
  }
}

void Switchboard::begin(std::size_t lane, std::span<const double> parameters) {
  lanes_.flow.write_inputs(parameters, inputs_);
  if (switches_.empty()) {
    lanes_.flow.prepare(inputs_, constants_);
    lanes_.inputs.write(lane, std::span(inputs_).first(lanes_.inputs.width()));
    return lanes_.constants.write(lane, constants_);
  }
  load(lane);
  for (std::size_t k = 0; k < switches_.size(); ++k) follow_argument(k);
  for (std::size_t k = 0; k < switches_.size(); ++k) {
    if (is_barrier(k) && arguments_[k] == (switches_[k].is_floor ? branch(k) : 0)) choose_side(k);
  }
  leave_surfaces_that_repel();
  store(lane);
}

bool Switchboard::cross(std::size_t lane) {
  lanes_.inputs.read(lane, inputs_);
  load(lane);
  const Numbers arrived = arguments_;
  bool tangents_changed = false;
  for (std::size_t k = 0; k < switches_.size(); ++k) {
    // One that an earlier switch has moved has its branch already.
    if (!lookout_.has_crossed(lane, k) || arguments_[k] != arrived[k]) continue;
    if (!is_barrier(k)) {
      const Numbers before = arguments_;
      follow_argument(k);
      follow_moved_arguments(k + 1, before);
    } else if (lanes_.tangents > 0 && slides(k) == 0 && branch(k) != on_surface) {
      cross_barrier(lane, k);
      tangents_changed = true;
    } else {
      choose_side(k);
    }
  }
  leave_surfaces_that_repel();
  store(lane);
  return tangents_changed;
}

}  // namespace dynasweep::dynamics
