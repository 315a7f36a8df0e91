#include "origins.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep::dynamics {
namespace {

/// Another origin is taken once it is this many times nearer.
constexpr double nearer = 4;

}  // namespace

Origins::Origins(Lanes& lanes)
    : lanes_(lanes),
      variables_(lanes.flow.ceilings()),
      shifted_(variables_.begin(), variables_.end()),
      levels_(lanes.add_table(variables_.size())),
      origins_(lanes.add_table(are_needed() ? lanes.dimension : 0)),
      other_constants_(lanes.add_table(are_needed() ? lanes.constants.width() : 0)) {
  std::ranges::sort(shifted_);
  shifted_.erase(std::unique(shifted_.begin(), shifted_.end()), shifted_.end());
}

[[gnu::noinline]] void Origins::renew(std::size_t lane) {
  Numbers inputs(lanes_.inputs.width()), origins(lanes_.dimension), constants(other_constants_.width());
  lanes_.inputs.read(lane, inputs);
  origins_.read(lane, origins);
  const Numbers levels = lanes_.flow.ceiling_levels(inputs);
  levels_.write(lane, levels);
  for (std::size_t k = 0; k < levels.size(); ++k) {
    const std::size_t i = variables_[k];
    const double value = lanes_.values.get(lane, i);
    for (const double origin : {0.0, levels[k]}) {
      if (!(nearer * std::abs(value - origin) < std::abs(value - origins[i]))) continue;
      origins[i] = origin;
      lanes_.gaps.set(lane, i, origin == 0 ? 0 : value - origin);
    }
  }
  origins_.write(lane, origins);
  lanes_.flow.set_origins(origins, inputs);
  lanes_.flow.prepare(inputs, constants);
  other_constants_.write(lane, constants);
}

void Origins::choose(std::size_t pack, Mask stale) {
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    const Pack value = lanes_.values[pack][variables_[k]];
    const Pack nearest = math::min(math::abs(value - levels_[pack][k]), math::abs(value));
    stale |= nearer * nearest < math::abs(value - origins_[pack][variables_[k]]);
  }
  for_each_lane(pack, stale, [this](std::size_t lane) { renew(lane); });
}

void Origins::shift() {
  std::swap(lanes_.constants, other_constants_);
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
    for (const std::size_t i : shifted_)
      copy_where(origins_[pack][i] != 0, &lanes_.gaps[pack][i], &lanes_.values[pack][i], 1);
  }
}

void Origins::unshift() {
  std::swap(lanes_.constants, other_constants_);
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
    for (const std::size_t i : shifted_) {
      lanes_.gaps[pack][i] = origins_[pack][i] != 0 ? lanes_.values[pack][i] : Pack{};
      lanes_.values[pack][i] += origins_[pack][i];
    }
  }
}

void Origins::unshift_step() {
  unshift();
  for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
    for (const std::size_t i : shifted_) {
      lanes_.previous_values[pack][i] += origins_[pack][i];
      lanes_.allowed[pack][i] += std::numeric_limits<double>::epsilon() * math::abs(origins_[pack][i]);
    }
  }
}

Pack Origins::distance(std::size_t pack) const {
  Pack norm{};
  for (std::size_t i = 0; i < lanes_.dimension; ++i)
    norm = math::max(norm, math::abs(lanes_.values[pack][i] + origins_[pack][i]));
  return norm;
}

}  // namespace dynasweep::dynamics
