#pragma once

#include <cstddef>
#include <vector>

#include "dynasweep/dynamics/lane_integrator.hpp"

namespace dynasweep {

/// States between the ends of a step. Each is a shorter step from the same start, so it is as accurate as
/// the orbit and leaves it undisturbed. Requests are gathered until they fill the lanes.
class SideSteps {
 public:
  explicit SideSteps(const System& system);

  /// Asks for the state at `offset` into the lane's last step. It is in `destination` after `flush`.
  void request(const Lanes& lanes, std::size_t lane, double offset, double* destination);
  void flush();

 private:
  void resize(std::size_t packs);

  std::size_t capacity_;
  LaneStepper stepper_;
  LaneTable constants_, time_, step_, values_, slopes_, result_;
  std::vector<double*> destinations_;
};

}  // namespace dynasweep
