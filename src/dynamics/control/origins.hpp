#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/dynamics/lanes.hpp"

namespace dynasweep::dynamics {

/// While steps are made, a variable near one of its ceilings counts from there. Its gap then keeps its sign
/// and its digits as any small variable does, and the variable comes back from where it rounds to the
/// ceiling. Between the steps the lanes hold the plain values.
class Origins {
 public:
  explicit Origins(Lanes& lanes);

  bool are_needed() const { return !variables_.empty(); }
  void begin(std::size_t lane) { origins_.fill(lane, 0); }
  /// Takes the origin that is nearest by far, in these lanes and in any that have neared another.
  void choose(std::size_t pack, Mask stale);

  /// Make the lanes' values and constants count from the origins, and from zero again.
  void shift();
  void unshift();
  /// Does that for the step's start too.
  void unshift_step();
  /// The maximum norm of the plain state, while it is shifted.
  Pack distance(std::size_t pack) const;

 private:
  void renew(std::size_t lane);

  Lanes& lanes_;
  /// One for each ceiling, and each of those once.
  std::span<const std::size_t> variables_;
  std::vector<std::size_t> shifted_;
  LaneTable &levels_, &origins_;
  /// Those that the lanes do not hold at present.
  LaneTable& other_constants_;
};

}  // namespace dynasweep::dynamics
