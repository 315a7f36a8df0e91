#include "orbit_meter.hpp"

#include <numbers>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep::chaos {
namespace {

/// The value at the turning point if the step holds one, and otherwise at the end.
Pack extreme_of(const Outline& outline) {
  const Pack turn = outline.first_rise / (outline.first_rise - outline.last_rise);
  return (turn > 0) & (turn < 1) ? outline(turn) : outline.end;
}

// The trapezoid rule with its end correction, which is of fourth order.

Pack mean_of(const Outline& outline) {
  return 0.5 * (outline.start + outline.end) + (outline.first_rise - outline.last_rise) * (1.0 / 12);
}

Pack mean_square_of(const Outline& outline) {
  return outline.start * (0.5 * outline.start + outline.first_rise * (1.0 / 6)) +
         outline.end * (0.5 * outline.end - outline.last_rise * (1.0 / 6));
}

}  // namespace

OrbitMeter::OrbitMeter(Lanes& lanes)
    : lanes_(lanes),
      constant_divergence_(lanes.flow.has_constant_divergence()),
      sums_(lanes.add_state<Sums>()),
      tallies_(lanes.add_table(lanes.dimension * LaneState<Tally>::width)),
      nodes_(lanes.packs, lanes.dimension),
      node_times_(lanes.packs, 1),
      traces_(node_times_) {}

void OrbitMeter::begin(std::size_t lane) {
  sums_.clear(lane);
  tallies_.fill(lane, 0);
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

void OrbitMeter::after_step() {
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
    const Pack step = *lanes_.taken[pack];
    for (std::size_t i = 0; i < lanes_.dimension; ++i) {
      Tally& tally = tallies(pack)[i];
      const Outline outline(lanes_, pack, i);
      const Pack extreme = extreme_of(outline), change = outline.end - outline.start;
      tally.lowest = math::min(tally.lowest, math::min(extreme, outline.end));
      tally.highest = math::max(tally.highest, math::max(extreme, outline.end));
      tally.sum += step * mean_of(outline);
      tally.squares += step * mean_square_of(outline);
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
  if (!constant_divergence_) add_divergence();
}

/// Two-point Gauss quadrature along the step.
void OrbitMeter::add_divergence() {
  LaneInput input = lanes_.input();
  input.tangents = 0;
  input.values = nodes_[0];
  input.time = node_times_[0];
  for (const double fraction : {0.5 - 0.5 * std::numbers::inv_sqrt3, 0.5 + 0.5 * std::numbers::inv_sqrt3}) {
    for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
      *node_times_[pack] = *lanes_.previous_time[pack] + fraction * *lanes_.taken[pack];
      for (std::size_t i = 0; i < lanes_.dimension; ++i) nodes_[pack][i] = Outline(lanes_, pack, i)(fraction);
    }
    lanes_.field->divergence(input, traces_[0]);
    for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
      const Pack step = *lanes_.taken[pack];
      sums_[pack].log_volume += step > 0 ? 0.5 * step * *traces_[pack] : Pack{};
    }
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
