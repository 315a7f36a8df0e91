#pragma once

#include <span>
#include <vector>

#include "dynasweep/dynamics/integration.hpp"
#include "dynasweep/dynamics/point.hpp"

namespace dynasweep::nets {

/// A stretch of time in which the equations keep one smooth form.
struct Stretch {
  double t_stop = 0;
  /// That form: each switch is held on its branch, or the orbit slides along it.
  const equations::Field* field = nullptr;
  std::vector<Pack> constants;
  /// Times that are dense wherever the equations have a narrow feature.
  std::vector<double> checkpoints;
};

/// Whether the equations have a switch or a narrow feature, which a few fixed points in a window could miss.
bool needs_survey(const System& system);

/// How closely a state is known, and how soon a switch is to be expected.
struct SurveyHints {
  /// For each variable, an error that does not matter.
  std::span<const double> negligible;
  double first_look = 0;
};

/// Integrates ahead of a solution, from its state at `t_start`, and gives the stretch up to the first switch
/// or to `t_end`. A switch that the state has reached but for a negligible error counts as passed.
Stretch survey(const System& system, const Point& point, const IntegrationOptions& options,
               const SurveyHints& hints);

}  // namespace dynasweep::nets
