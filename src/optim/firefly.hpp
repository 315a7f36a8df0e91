#pragma once

#include <optional>

#include "dynasweep/optim/search.hpp"

namespace dynasweep::optim {

struct FireflyOptions {
  /// beta0, the attraction at no distance. At most 1.
  double attraction = 0.5;
  /// gamma, on the mean squared distance in units of the initial range.
  double absorption = 1;
  /// alpha, the half-width of the noise at the start.
  double noise = 0.2;
  /// With a value, the noise falls geometrically to it over the budget, which suits a rugged landscape.
  /// Without, it follows the share of moves that succeed, which converges far faster within one basin.
  std::optional<double> cooled_noise;
};

/// The Firefly algorithm (Yang, 2009). Each firefly tries a move towards every brighter one, and keeps those
/// that lower its cost.
void firefly(Search& search, const FireflyOptions& options = {});

/// The noise of the next generation, after one in which this share of the moves was kept.
double adapted_noise(double noise, double share_kept);

inline Pack firefly_attraction(const FireflyOptions& options, Pack mean_squared_distance) {
  // The initial range is 2 wide.
  return options.attraction * math::exp(-0.25 * options.absorption * mean_squared_distance);
}

/// `random` is in (1, 2). Eq. 16 of the LENN paper prints (z_i - z_j), which repels; its text describes
/// attraction.
inline Pack firefly_move(Pack x, double brighter, Pack attraction, double noise, Pack random) {
  return x + (attraction * (brighter - x) + (2 * noise * random - 3 * noise));
}

}  // namespace dynasweep::optim
