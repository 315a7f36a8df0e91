#pragma once

#include <cstddef>
#include <vector>

#include "control/error_control.hpp"
#include "control/lookout.hpp"
#include "control/method_choice.hpp"
#include "control/origins.hpp"
#include "control/tangent_frame.hpp"
#include "dynasweep/dynamics/dense_output.hpp"

namespace dynasweep::dynamics {

/// How far each lane's orbit has got, and what it tries next.
struct Progress {
  Pack running, stop_time, proposal, attempts;
  /// What the clock is behind the sum of the steps, which lets steps below its rounding count.
  Pack lag;
  /// The state's maximum norm.
  Pack distance;
};

/// Makes one attempt after another in the running lanes, and keeps those that are accurate.
class Stepping {
 public:
  explicit Stepping(Lanes& lanes);

  /// The lane has a new state and time.
  void begin(std::size_t lane);
  /// Computes the slopes of lanes that have new orbits or branches, and the first step of the former.
  void refresh(std::size_t pack, Mask stale);
  /// No step passes a lane's `stop_time`, a switch or the escape radius.
  void step();
  void drop_last_pack();

  LaneState<Progress> progress;
  DenseOutput dense;
  TangentFrame tangents;
  Lookout lookout;
  /// The estimates of the last attempt.
  LaneTable errors;

 private:
  /// What is known of an attempt before it is judged.
  struct Trial {
    Pack step, ratio, excess;
    Mask reaches_stop, shortened;
  };

  void refresh_slopes(std::size_t pack, Mask stale);
  void attempt();
  Pack first_step(std::size_t pack) const;
  Pack distance(std::size_t pack) const;
  bool is_any_deep() const;
  void choose_step(std::size_t pack);
  void set_clock(std::size_t pack);
  void update_slopes();
  void measure(Stepper& stepper);
  void stop_at_switches();
  void judge(std::size_t pack, const Stepper& stepper);
  void undo(std::size_t pack, Mask mask);

  Lanes& lanes_;
  bool has_switches_, has_steep_edges_ = lanes_.flow.has_steep_edges();
  ErrorControl control_;
  MethodChoice methods_;
  Origins origins_;
  /// For each pack, the lanes that take part in this attempt.
  std::vector<Mask> active_;
  std::vector<Trial> trials_;
  std::vector<Pack> scratch_;
};

}  // namespace dynasweep::dynamics
