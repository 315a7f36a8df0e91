#pragma once

#include <cstddef>

#include "dynasweep/core/schema.hpp"
#include "dynasweep/core/stop.hpp"

namespace dynasweep {

struct IntegrationOptions {
  double t_end = 1;
  /// Absolute and relative, on the error of one step.
  double tolerance = 1e-11;
  /// In the maximum norm.
  double escape_radius = 1e6;
  /// Rejected steps count too.
  std::size_t max_steps = 10'000'000;
  const StopFlag* stop = &never_stop;
};

enum class Outcome { reached_end, escaped, non_finite, step_limit };

constexpr Status status_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::reached_end:
      return Status::ok;
    case Outcome::escaped:
      return Status::escaped;
    case Outcome::non_finite:
      return Status::non_finite;
    case Outcome::step_limit:
      return Status::step_limit;
  }
  return Status::error;
}

}  // namespace dynasweep
