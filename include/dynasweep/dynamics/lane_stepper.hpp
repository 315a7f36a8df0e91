#pragma once

#include <cstddef>
#include <memory>

#include "dynasweep/dynamics/lane_table.hpp"
#include "dynasweep/dynamics/system.hpp"

namespace dynasweep {

/// Sees the state and the slope (times the step) at each inner stage of a step.
class StageObserver {
 public:
  virtual ~StageObserver() = default;
  virtual void on_stage(const LaneInput& stage, const Pack* scaled_slopes) = 0;
};

/// One Runge-Kutta step in every lane, each of its own size. Odeint takes a step of 1 on slopes that are
/// multiplied by the lanes' sizes. It lives behind a pointer, so that it is compiled once.
class LaneStepper {
 public:
  explicit LaneStepper(const System& system);
  LaneStepper(const LaneStepper&) = delete;
  LaneStepper& operator=(const LaneStepper&) = delete;
  ~LaneStepper();

  /// `start.scale` holds the step sizes, and `slopes` the unscaled slopes at `values`, which `start.values`
  /// points to. The error is estimated only if there is a place for it.
  void step(const LaneInput& start, const LaneTable& values, const LaneTable& slopes, LaneTable& result,
            LaneTable* error = nullptr, StageObserver* observer = nullptr);

 private:
  struct Workspace;
  const System& system_;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace dynasweep
