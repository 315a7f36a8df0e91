#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

#include "dynasweep/chaos/verdict.hpp"
#include "dynasweep/dynamics/integration.hpp"
#include "dynasweep/dynamics/point.hpp"
#include "dynasweep/equations/system.hpp"

namespace dynasweep {

struct RegimeOptions {
  IntegrationOptions integration;
  std::size_t exponents = 1;
  /// How long the averages leave out at the start.
  double transient = 0;
  /// An orbit that is undecided at `t_end` doubles its time until it is decided or reaches this.
  double t_max = 0;
};

struct RegimeResult {
  Outcome outcome = Outcome::reached_end;
  Regime regime = Regime::undecided;
  const OrbitHistory& history;
  std::span<const double> end;
  /// When and why, unless the orbit reached its end.
  std::string_view message;
};

/// Follows each point with its tangents, and hands over its result as soon as it ends. The result is valid
/// during that call.
void map_regimes(const System& system, std::span<const Point> points, const RegimeOptions& options,
                 const std::function<void(std::size_t point, const RegimeResult& result)>& deliver);

}  // namespace dynasweep
