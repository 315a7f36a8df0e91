#pragma once

#include "dynasweep/optim/search.hpp"

namespace dynasweep::optim {

/// The Archimedes optimisation algorithm (Hashim et al., 2021), in the form of its widely used MATLAB
/// implementation. Only moves that lower the cost are kept.
void archimedes(Search& search);

/// What follows from the share of the budget that is spent.
struct ArchimedesPhase {
  explicit ArchimedesPhase(double progress);

  /// TF, rising from 1/e to 1.
  double transfer;
  /// d, falling from e to 0.
  double decay;
  /// T, the share of the best position that a move aims at.
  double aim;

  /// Whether accelerations come from collisions with random objects, and not from the best one.
  bool collides() const { return transfer < 0.45; }
  bool explores() const { return transfer < 0.4; }
};

/// One coordinate of a pack of objects.
struct Material {
  Pack density;
  Pack volume;
  Pack acceleration;
};

// Every `random` below is in (0, 1).

inline Pack archimedes_approach(Pack own, Pack best, double random) { return own + random * (best - own); }

/// Before normalisation. Eqs. 29 and 30 of the LENN paper lack the random factor.
inline Pack archimedes_acceleration(Pack density, Pack volume, const Material& other, Pack random) {
  return (other.density + other.volume * other.acceleration) / (random * density * volume);
}

/// Maps [lowest, highest] to [0.1, 1].
inline Pack archimedes_normalised(Pack acceleration, double lowest, double highest) {
  return (acceleration - lowest) * (highest > lowest ? 0.9 / (highest - lowest) : 0) + 0.1;
}

inline Pack archimedes_explore(const ArchimedesPhase& phase, Pack x, Pack other, Pack acceleration,
                               Pack random) {
  constexpr double c1 = 2;
  return x + c1 * phase.decay * random * acceleration * (other - x);
}

inline Pack archimedes_exploit(const ArchimedesPhase& phase, Pack x, double best, Pack acceleration,
                               Pack random, Pack random_direction) {
  constexpr double c2 = 6;
  constexpr double c4 = 0.5;
  const Pack step = c2 * phase.decay * random * acceleration * (phase.aim * best - x);
  return 2 * random_direction - c4 <= 0.5 ? best + step : best - step;
}

}  // namespace dynasweep::optim
