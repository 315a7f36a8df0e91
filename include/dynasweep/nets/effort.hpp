#pragma once

namespace dynasweep {

/// What a fit is likely to take on one core.
struct Effort {
  double seconds = 0;
  double bytes = 0;
};

/// Of one multiplication in the matrix products, roughly. `check` measures the real pace.
inline constexpr double seconds_per_product = 2.1e-11;

}  // namespace dynasweep
