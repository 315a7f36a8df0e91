#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dynasweep/dynamics/integration.hpp"
#include "dynasweep/dynamics/point.hpp"
#include "dynasweep/equations/system.hpp"

namespace dynasweep {

enum class Direction { rising, falling, both };

/// The plane on which one variable has a given value.
struct Section {
  std::size_t variable = 0;
  double value = 0;
  Direction direction = Direction::rising;
};

struct TraceOptions {
  IntegrationOptions integration;
  /// Where to sample the orbit, in the order that it gets there.
  std::span<const double> times;
  /// Crossings and maxima count only once this much time has passed.
  double transient = 0;
  std::optional<Section> section;
  /// The variable whose local maxima to find.
  std::optional<std::size_t> maxima;
  /// How many crossings, and how many maxima, to keep. All are counted.
  std::size_t most_events = 0;
};

struct Events {
  std::size_t count = 0;
  /// Rows of the time and the state.
  std::vector<double> rows;
};

struct Trace {
  Outcome outcome = Outcome::reached_end;
  double t_reached = 0;
  Numbers end;
  /// The states at the sampling times that the orbit reached, one after another.
  std::vector<double> samples;
  Events crossings;
  Events maxima;
  /// When and why, unless the orbit reached its end.
  std::string message;
};

/// Integrates the points, and hands over each one's trace as soon as it ends.
void trace_orbits(const System& system, std::span<const Point> points, const TraceOptions& options,
                  const std::function<void(std::size_t point, Trace trace)>& deliver);

}  // namespace dynasweep
