#pragma once

#include "dynasweep/optim/search.hpp"

namespace dynasweep::optim {

struct EvolutionOptions {
  /// F, the factor on the difference of two members.
  double weight = 0.5;
  /// CR, the chance that a coordinate comes from the mutant.
  double crossover = 0.9;
};

/// Differential evolution, DE/rand/1/bin (Storn and Price, 1997).
void differential_evolution(Search& search, const EvolutionOptions& options = {});

/// `random` is in (0, 1); in the `forced` lanes the mutant is taken whatever it is.
inline Pack evolution_trial(const EvolutionOptions& options, Pack x, Pack base, Pack plus, Pack minus,
                            Pack random, Mask forced) {
  return (random < options.crossover) | forced ? base + options.weight * (plus - minus) : x;
}

}  // namespace dynasweep::optim
