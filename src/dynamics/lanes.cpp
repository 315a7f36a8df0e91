#include "dynasweep/dynamics/lanes.hpp"

#include <algorithm>
#include <cmath>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep {

std::size_t lanes_for(const System& system, std::size_t tangents) {
  // More packs hide the latency of a stage, until the thirteen stages no longer fit the first-level cache.
  const std::size_t fitting = 1792 / (system.dimension() * (1 + tangents) * sizeof(Pack));
  return std::max(system.flow().field().preferred_packs(), std::clamp<std::size_t>(fitting, 2, 4)) *
         pack_width;
}

Lanes::Lanes(const System& equations, const IntegrationOptions& chosen, std::size_t orbit_count,
             std::size_t tangent_count)
    : system(equations),
      options(chosen),
      flow(system.flow(options.heading())),
      dimension(system.dimension()),
      tangents(tangent_count),
      width(dimension * (1 + tangents)),
      packs(packs_for(std::clamp<std::size_t>(orbit_count, 1, lanes_for(system, tangents)))),
      orbits(packs * pack_width),
      inputs(add_table(flow.switches().empty() && flow.ceilings().empty() ? 0 : flow.input_count())),
      constants(add_table(flow.constant_count())),
      periods(add_table(dimension)),
      time(add_table(1)),
      values(add_table(width)),
      slopes(add_table(width)),
      gaps(add_table(flow.ceilings().empty() ? 0 : dimension)),
      growth(add_table(tangents)),
      jump_growth(add_table(1)),
      sliding(add_table(1)),
      taken(packs, 1),
      switched(packs, 1),
      previous_time(packs, 1),
      previous_values(packs, width),
      previous_slopes(packs, width),
      rises(packs, 3 * dimension),
      allowed(packs, dimension),
      field(&flow.field()),
      self_limiting_(flow.self_limiting()) {
  std::ranges::fill(periods.all(), broadcast(HUGE_VAL));
}

void Lanes::move_orbit(std::size_t from, std::size_t to) {
  for (LaneTable& table : tables_) table.copy_lane(to, table, from);
  orbits[to] = orbits[from];
}

void Lanes::drop_last_pack() {
  --packs;
  for (LaneTable* table : {&values, &slopes, &previous_values, &previous_slopes}) table->resize(packs);
}

LaneInput Lanes::input() const {
  LaneInput all = input(0);
  all.packs = packs;
  return all;
}

LaneInput Lanes::input(std::size_t pack) const {
  return {.tangents = tangents,
          .values = values[pack],
          .constants = constants[pack],
          .constants_stride = constants.width(),
          .time = time[pack]};
}

void Lanes::evaluate(const LaneInput& at, Pack* results) const {
  field->evaluate(at, results);
  if (!may_be_deep) return;
  const std::size_t stride = dimension * (1 + at.tangents);
  for (std::size_t first = 0; first < at.packs * stride; first += stride) {
    for (const std::size_t i : self_limiting_)
      results[first + i] *= math::min(math::abs(at.values[first + i]) * (1 / deep), broadcast(1));
  }
}

Mask Lanes::is_near_deep(std::size_t pack) const {
  // No step takes a variable from here to the size `deep`.
  constexpr double near = 1e50 * deep;
  Mask found{};
  for (const std::size_t i : self_limiting_)
    found |= (math::abs(values[pack][i]) < near) & (values[pack][i] != 0);
  return found;
}

void Lanes::hold(std::span<double> state) const {
  for (const std::size_t i : self_limiting_) {
    const double size = std::abs(state[i]);
    if (size < deep && size > 0) state[i] = std::copysign(deep / (1 + std::log(deep / size)), state[i]);
  }
}

void Lanes::release(std::span<double> state) const {
  for (const std::size_t i : self_limiting_) {
    const double size = std::abs(state[i]);
    if (size < deep && size > 0) state[i] = std::copysign(deep * std::exp(1 - deep / size), state[i]);
  }
}

void Lanes::read_state(std::size_t lane, std::span<double> state) const {
  values.read(lane, state);
  release(state);
}

}  // namespace dynasweep
