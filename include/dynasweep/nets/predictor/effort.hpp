#pragma once

namespace dynasweep::nets {

/// What a fit is likely to take on one core.
struct Effort {
  double seconds = 0;
  double bytes = 0;
  /// What the fitted model takes for one step of one forecast.
  double step_seconds = 0;
};

/// Of one multiplication in the matrix products, roughly. `check` measures the real pace.
inline constexpr double seconds_per_product = 2.1e-11;

/// Why a fit ended: all epochs done, no progress on validation, or no better step.
enum class TrainingStop { epochs, patience, converged };

}  // namespace dynasweep::nets
