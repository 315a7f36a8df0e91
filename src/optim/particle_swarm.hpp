#pragma once

#include "dynasweep/optim/search.hpp"

namespace dynasweep::optim {

/// The defaults are the constriction coefficients of Clerc and Kennedy (2002).
struct SwarmOptions {
  double inertia = 0.7298;
  /// The pull towards a particle's own best place, and that towards the swarm's.
  double pull = 1.49618;
};

/// Particle swarm optimisation with one global best. The population holds each particle's best place.
void particle_swarm(Search& search, const SwarmOptions& options = {});

/// The random numbers are in (0, 1).
inline Pack swarm_velocity(const SwarmOptions& options, Pack velocity, Pack x, Pack own_best,
                           double swarm_best, Pack own_random, Pack swarm_random) {
  return options.inertia * velocity +
         options.pull * (own_random * (own_best - x) + swarm_random * (swarm_best - x));
}

}  // namespace dynasweep::optim
