#include "dynasweep/dynamics/side_steps.hpp"

namespace dynasweep {

SideSteps::SideSteps(const System& system)
    : capacity_(lanes_for(system, 0)),
      stepper_(system),
      constants_(packs_for(capacity_), system.constant_count()),
      time_(packs_for(capacity_), 1),
      step_(time_),
      values_(packs_for(capacity_), system.dimension()),
      slopes_(values_),
      result_(values_) {}

void SideSteps::request(const Lanes& lanes, std::size_t lane, double offset, double* destination) {
  const std::size_t slot = destinations_.size();
  if (slot % pack_width == 0) resize(slot / pack_width + 1);
  constants_.copy_lane(slot, lanes.constants, lane);
  time_.copy_lane(slot, lanes.previous_time, lane);
  values_.copy_lane(slot, lanes.previous_values, lane);
  slopes_.copy_lane(slot, lanes.previous_slopes, lane);
  step_.set(slot, 0, offset);
  destinations_.push_back(destination);
  if (destinations_.size() == capacity_) flush();
}

void SideSteps::flush() {
  if (destinations_.empty()) return;
  const LaneInput start{.packs = packs_for(destinations_.size()),
                        .values = values_[0],
                        .constants = constants_[0],
                        .constants_stride = constants_.width(),
                        .time = time_[0],
                        .scale = step_[0]};
  stepper_.step(start, values_, slopes_, result_);
  for (std::size_t slot = 0; slot < destinations_.size(); ++slot)
    result_.read(slot, {destinations_[slot], result_.width()});
  destinations_.clear();
}

void SideSteps::resize(std::size_t packs) {
  values_.resize(packs);
  result_.resize(packs);
}

}  // namespace dynasweep
