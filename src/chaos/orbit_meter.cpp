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

/// The trapezoid rule with its end correction, which is of fourth order.
Pack mean_square_of(const Outline& outline) {
  return outline.start * (0.5 * outline.start + outline.first_rise * (1.0 / 6)) +
         outline.end * (0.5 * outline.end - outline.last_rise * (1.0 / 6));
}

}  // namespace

OrbitMeter::OrbitMeter(Lanes& lanes)
    : lanes_(lanes),
      constant_divergence_(lanes.flow.has_constant_divergence()),
      sums_(lanes.add_state<Sums>()),
      square_integrals_(lanes.add_table(lanes.dimension)),
      lowest_(lanes.add_table(lanes.dimension)),
      highest_(lanes.add_table(lanes.dimension)),
      nodes_(lanes.packs, lanes.dimension),
      node_times_(lanes.packs, 1),
      traces_(node_times_) {}

void OrbitMeter::begin(std::size_t lane) {
  sums_.clear(lane);
  square_integrals_.fill(lane, 0);
  restart_ranges(lane);
}

void OrbitMeter::restart_ranges(std::size_t lane) {
  lowest_.copy_lane(lane, lanes_.values, lane);
  highest_.copy_lane(lane, lanes_.values, lane);
}

void OrbitMeter::after_step() {
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
    const Pack step = *lanes_.taken[pack];
    Pack *lowest = lowest_[pack], *highest = highest_[pack], *square_integrals = square_integrals_[pack];
    for (std::size_t i = 0; i < lanes_.dimension; ++i) {
      const Outline outline(lanes_, pack, i);
      const Pack extreme = extreme_of(outline);
      lowest[i] = math::min(lowest[i], math::min(extreme, outline.end));
      highest[i] = math::max(highest[i], math::max(extreme, outline.end));
      square_integrals[i] += step * mean_square_of(outline);
    }
    // By parts, MEGNO is twice the excess of the log growth over its own mean so far.
    Sums& sums = sums_[pack];
    const Pack growth = *lanes_.growth[pack];
    const Pack elapsed = *lanes_.time[pack] - lanes_.options.t_start;
    sums.growth_integral += 0.5 * step * (sums.previous_growth + growth);
    const Pack megno =
        (step > 0) & (elapsed > 0) ? 2 * (growth - sums.growth_integral / elapsed) : sums.megno;
    sums.megno_integral += 0.5 * step * (sums.megno + megno);
    sums.megno = megno;
    sums.previous_growth = step > 0 ? growth : sums.previous_growth;
    sums.lost_dimensions = math::max(sums.lost_dimensions, step > 0 ? *lanes_.sliding[pack] : Pack{});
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
      sums_[pack].divergence_integral += step > 0 ? 0.5 * step * *traces_[pack] : Pack{};
    }
  }
}

double OrbitMeter::current_divergence(std::size_t lane) const {
  Pack trace{};
  lanes_.flow.field().divergence(lanes_.input(lane / pack_width), &trace);
  return trace[lane % pack_width];
}

void OrbitMeter::close_segment(std::size_t lane, Segment& segment) {
  segment.t_stop = lanes_.time.get(lane);
  segment.growth.resize(lanes_.tangents);
  lanes_.growth.read(lane, segment.growth);
  for (const auto& [values, table] :
       {std::pair(&segment.lowest, &lowest_), std::pair(&segment.highest, &highest_)}) {
    values->resize(lanes_.dimension);
    table->read(lane, *values);
    lanes_.release(*values);
  }
  restart_ranges(lane);
}

void OrbitMeter::restart_averages(std::size_t lane) {
  sums_.set(lane, &Sums::divergence_integral, -lanes_.jump_growth.get(lane));
  sums_.set(lane, &Sums::lost_dimensions, 0);
  square_integrals_.fill(lane, 0);
}

void OrbitMeter::read_averages(std::size_t lane, OrbitHistory& history) const {
  history.megno = sums_.get(lane, &Sums::megno_integral) / (lanes_.time.get(lane) - lanes_.options.t_start);
  const double log_volume = sums_.get(lane, &Sums::divergence_integral) + lanes_.jump_growth.get(lane);
  history.divergence = constant_divergence_ ? current_divergence(lane) : log_volume / history.span();
  history.lost_dimensions = static_cast<std::size_t>(sums_.get(lane, &Sums::lost_dimensions));
  if (history.lost_dimensions > 0) history.divergence = -HUGE_VAL;
  history.mean_squares.resize(lanes_.dimension);
  square_integrals_.read(lane, history.mean_squares);
  for (double& integral : history.mean_squares) integral /= history.span();
}

}  // namespace dynasweep::chaos
