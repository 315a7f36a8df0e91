#pragma once

#include <cstddef>
#include <string>

#include "dynasweep/core/schema.hpp"
#include "dynasweep/core/stop.hpp"
#include "dynasweep/equations/system.hpp"

namespace dynasweep {

enum class Method { automatic, taylor, runge_kutta, implicit };

/// The escape radius that only an overflow passes.
inline constexpr double no_escape_radius = 1e300;

struct IntegrationOptions {
  /// Below `t_start`, the orbit is followed backwards.
  double t_end = 1;
  /// On the error of one step, relative to each variable.
  double tolerance = 1e-11;
  /// In the maximum norm. An orbit that blows up has escaped, whatever this is.
  double escape_radius = no_escape_radius;
  /// Rejected steps count too.
  std::size_t max_steps = 10'000'000;
  const StopFlag* stop = &never_stop;
  double t_start = 0;
  Method method = Method::automatic;
  /// For a caller that uses the steps themselves as a grid. The explicit ones are then never Taylor's, which
  /// are two or three times as long.
  bool needs_short_steps = false;

  Heading heading() const { return t_end < t_start ? Heading::backward : Heading::forward; }
};

enum class Outcome { reached_end, escaped, non_finite, step_limit };

struct Ending {
  Outcome outcome = Outcome::reached_end;
  /// When and why, unless the orbit reached its end.
  std::string message;
};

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
