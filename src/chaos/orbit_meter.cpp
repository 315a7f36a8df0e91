#include "orbit_meter.hpp"

#include "dynasweep/core/pack_math.hpp"
#include "dynasweep/dynamics/small_size.hpp"

namespace dynasweep::chaos {
namespace {

/// The value at the turning point if the step holds one, and otherwise at the end.
[[gnu::always_inline]] inline Pack extreme_of(const Outline& outline) {
  const auto& [start, end, first_rise, last_rise, bulge] = outline;
  // The coefficients of the second and third powers.
  const Pack second = 3 * (end - start) - 2 * first_rise - last_rise + bulge;
  const Pack third = (end - start) - first_rise - bulge - second;
  // The secant of the rises only comes near the turning point, so a step of Newton's method follows.
  const Pack reach = 1 / (first_rise - last_rise), near = first_rise * reach;
  const Pack s = near + reach * (first_rise + near * (2 * second + near * (3 * third + near * (4 * bulge))));
  const Pack turn = start + s * (first_rise + s * (second + s * (third + s * bulge)));
  return (s > 0) & (s < 1) ? turn : end;
}

/// The mean over the step, by a rule of sixth order.
Pack mean_of(Pack ends, Pack middle, Pack fall_of_rise) {
  return (7.0 / 30) * ends + (16.0 / 30) * middle + (1.0 / 60) * fall_of_rise;
}

}  // namespace

OrbitMeter::OrbitMeter(Lanes& lanes)
    : lanes_(lanes),
      constant_divergence_(lanes.flow.has_constant_divergence()),
      sums_(lanes.add_state<Sums>()),
      tallies_(lanes.add_table(lanes.dimension * LaneState<Tally>::width)),
      middles_(lanes.packs, lanes.dimension),
      middle_times_(lanes.packs, 1),
      traces_(3, middle_times_) {}

void OrbitMeter::begin(std::size_t lane) {
  sums_.clear(lane);
  tallies_.fill(lane, 0);
  if (!constant_divergence_) sums_.set(lane, &Sums::divergence, current_divergence(lane));
  start_segment(lane);
}

void OrbitMeter::start_segment(std::size_t lane) {
  const std::size_t own = lane % pack_width;
  for (std::size_t i = 0; i < lanes_.dimension; ++i) {
    Tally& tally = tallies(lane / pack_width)[i];
    tally.lowest[own] = tally.highest[own] = lanes_.values.get(lane, i);
    tally.sum[own] = tally.squares[own] = tally.maxima[own] = 0;
  }
  Sums& sums = sums_[lane / pack_width];
  sums.t_segment[own] = lanes_.time.get(lane);
  sums.earlier_growth_integral[own] = sums.growth_integral[own];
  sums.log_volume[own] = -lanes_.jump_growth.get(lane);
  sums.lost_dimensions[own] = 0;
}

[[gnu::flatten]] void OrbitMeter::after_step() {
  with_small_size(lanes_.dimension, [this](auto dimension) { add_step(dimension); });
  if (!constant_divergence_) add_divergence();
}

template <class Size>
void OrbitMeter::add_step(Size dimension) {
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
    const Pack step = *lanes_.taken[pack];
    const PackOutlines outlines(lanes_, pack, dimension);
    Tally* const own = tallies(pack);
    Pack* const middles = middles_[pack];
    for (std::size_t i = 0; i < dimension; ++i) {
      Tally& tally = own[i];
      const Outline outline = outlines[i];
      const Pack extreme = extreme_of(outline), change = outline.end - outline.start;
      tally.lowest = math::min(tally.lowest, math::min(extreme, outline.end));
      tally.highest = math::max(tally.highest, math::max(extreme, outline.end));
      const auto& [start, end, first_rise, last_rise, bulge] = outline;
      const Pack middle = middles[i] = outline.middle();
      tally.sum += step * mean_of(start + end, middle, first_rise - last_rise);
      tally.squares += step * mean_of(start * start + end * end, middle * middle,
                                      2 * (start * first_rise - end * last_rise));
      tally.maxima = (tally.change > 0) & (change < 0) ? tally.maxima + 1 : tally.maxima;
      tally.change = change != 0 ? change : tally.change;
    }
    // By parts, MEGNO is twice the excess of the log growth over its own mean so far.
    Sums& sums = sums_[pack];
    const Mask moved = step > 0;
    const Pack growth = *lanes_.growth[pack];
    const Pack elapsed = *lanes_.time[pack] - lanes_.options.t_start;
    sums.growth_integral += 0.5 * step * (sums.previous_growth + growth);
    const Pack megno = moved & (elapsed > 0) ? 2 * (growth - sums.growth_integral / elapsed) : sums.megno;
    sums.megno_integral += 0.5 * step * (sums.megno + megno);
    sums.megno = megno;
    sums.previous_growth = moved ? growth : sums.previous_growth;
    sums.lost_dimensions = math::max(sums.lost_dimensions, moved ? *lanes_.sliding[pack] : Pack{});
    sums.steps = moved ? sums.steps + 1 : sums.steps;
  }
}

/// By Simpson's rule.
void OrbitMeter::add_divergence() {
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack)
    *middle_times_[pack] = *lanes_.previous_time[pack] + 0.5 * *lanes_.taken[pack];
  LaneInput input = lanes_.input();
  lanes_.field->divergence(input, traces_[0][0]);
  // Without switches, a step starts with the divergence that the last one ended with.
  const bool may_have_jumped = !lanes_.flow.switches().empty();
  input.values = lanes_.previous_values[0];
  input.time = lanes_.previous_time[0];
  if (may_have_jumped) lanes_.field->divergence(input, traces_[1][0]);
  input.tangents = 0;
  input.values = middles_[0];
  input.time = middle_times_[0];
  lanes_.field->divergence(input, traces_[2][0]);
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
    Sums& sums = sums_[pack];
    const Pack step = *lanes_.taken[pack], first = may_have_jumped ? *traces_[1][pack] : sums.divergence;
    sums.log_volume +=
        step > 0 ? (1.0 / 6) * step * (first + 4 * *traces_[2][pack] + *traces_[0][pack]) : Pack{};
    sums.divergence = step > 0 ? *traces_[0][pack] : sums.divergence;
  }
}

double OrbitMeter::current_divergence(std::size_t lane) const {
  Pack trace{};
  lanes_.flow.field().divergence(lanes_.input(lane / pack_width), &trace);
  return trace[lane % pack_width];
}

void OrbitMeter::close_segment(std::size_t lane, Segment& segment) {
  const std::size_t own = lane % pack_width;
  const Sums& sums = sums_[lane / pack_width];
  segment.t_stop = lanes_.time.get(lane);
  segment.growth.resize(lanes_.tangents);
  lanes_.growth.read(lane, segment.growth);
  segment.growth_integral = sums.growth_integral[own] - sums.earlier_growth_integral[own];
  segment.log_volume = constant_divergence_
                           ? current_divergence(lane) * (segment.t_stop - sums.t_segment[own])
                           : sums.log_volume[own] + lanes_.jump_growth.get(lane);
  segment.lost_dimensions = static_cast<std::size_t>(sums.lost_dimensions[own]);
  segment.variables.resize(lanes_.dimension);
  for (std::size_t i = 0; i < lanes_.dimension; ++i) {
    const Tally& tally = tallies(lane / pack_width)[i];
    // Before its first step, a lane shows what its last orbit was allowed.
    const double noise = sums.steps[own] > 0 && lanes_.taken.get(lane) > 0 ? lanes_.allowed.get(lane, i) : 0;
    segment.variables[i] = {tally.lowest[own], tally.highest[own],         tally.sum[own], tally.squares[own],
                            tally.maxima[own], lanes_.values.get(lane, i), noise};
  }
  start_segment(lane);
}

double OrbitMeter::megno(std::size_t lane) const {
  return sums_.get(lane, &Sums::megno_integral) / (lanes_.time.get(lane) - lanes_.options.t_start);
}

}  // namespace dynasweep::chaos
