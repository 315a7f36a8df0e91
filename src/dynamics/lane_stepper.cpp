#include "dynasweep/dynamics/lane_stepper.hpp"

#include "dynasweep/dynamics/prince_dormand.hpp"

namespace dynasweep {

using State = std::vector<Pack>;

struct LaneStepper::Workspace {
  PrinceDormand87<State> method;
  State scaled_slopes;
  State stage_time;
};

LaneStepper::LaneStepper(const System& system) : system_(system), workspace_(std::make_unique<Workspace>()) {}
LaneStepper::~LaneStepper() = default;

// Flattened, Odeint's loops keep their coefficients in registers.
[[gnu::flatten]] void LaneStepper::step(const LaneInput& start, const LaneTable& values,
                                        const LaneTable& slopes, LaneTable& result, LaneTable* error,
                                        StageObserver* observer) {
  Workspace& work = *workspace_;
  if (work.scaled_slopes.size() != values.all().size()) {
    work.scaled_slopes.resize(values.all().size());
    work.stage_time.resize(start.packs);
    work.method.adjust_size(values.all());
  }
  const std::size_t width = values.width();
  for (std::size_t pack = 0; pack < start.packs; ++pack) {
    for (std::size_t i = 0; i < width; ++i)
      work.scaled_slopes[pack * width + i] = start.scale[pack] * slopes[pack][i];
  }

  LaneInput stage = start;
  stage.time = work.stage_time.data();
  const auto scaled_system = [&](const State& state, State& slope, double fraction) {
    for (std::size_t pack = 0; pack < start.packs; ++pack) {
      work.stage_time[pack] = start.time[pack] + fraction * start.scale[pack];
    }
    stage.values = state.data();
    system_.evaluate(stage, slope.data());
    if (observer != nullptr) observer->on_stage(stage, slope.data());
  };
  if (error != nullptr) {
    work.method.do_step(scaled_system, values.all(), work.scaled_slopes, 0.0, result.all(), 1.0,
                        error->all());
  } else {
    work.method.do_step_impl(scaled_system, values.all(), work.scaled_slopes, 0.0, result.all(), 1.0);
  }
}

}  // namespace dynasweep
