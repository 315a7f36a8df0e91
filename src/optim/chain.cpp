#include "dynasweep/optim/chain.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "optim/archimedes.hpp"
#include "optim/differential_evolution.hpp"
#include "optim/firefly.hpp"
#include "optim/particle_swarm.hpp"
#include "optim/refine.hpp"

namespace dynasweep::optim {
namespace {

void firefly_for_space(Search& search) {
  firefly(search, search.space().origin_is_guess ? FireflyOptions{} : FireflyOptions{.cooled_noise = 1e-6});
}

// Archimedes contracts on the best member, so it polishes well and explores badly.
constexpr std::array<Optimiser, 5> optimisers{{
    {"firefly", 9, firefly_for_space},
    {"archimedes", 1, archimedes},
    {"pso", 9, [](Search& search) { particle_swarm(search); }},
    {"de", 9, [](Search& search) { differential_evolution(search); }},
    {"lm", 0, refine},
}};

/// What the first of these stages may spend.
std::size_t stage_budget(std::span<const Optimiser> stages, std::size_t evaluations, std::size_t fitted) {
  std::size_t shares = 0;
  std::size_t locals = 0;
  for (const Optimiser& stage : stages) {
    shares += stage.share;
    locals += stage.is_local() ? 1 : 0;
  }
  if (shares == 0) return evaluations / locals;
  const std::size_t reserved = std::min(locals * refine_evaluations(fitted), evaluations / 2);
  if (stages.front().is_local()) return reserved / locals;
  return (evaluations - reserved) * stages.front().share / shares;
}

}  // namespace

Words optimiser_names() {
  Words names;
  for (const Optimiser& optimiser : optimisers) names.emplace_back(optimiser.name);
  return names;
}

Chain chain_of(const Words& names) {
  Chain chain;
  for (const std::string& name : names) {
    const auto* found = std::find_if(optimisers.begin(), optimisers.end(),
                                     [&](const Optimiser& optimiser) { return optimiser.name == name; });
    if (found == optimisers.end()) throw std::invalid_argument("unknown optimiser '" + name + "'");
    chain.push_back(*found);
  }
  return chain;
}

void run_chain(std::span<const Optimiser> chain, Search& search) {
  for (std::size_t stage = 0; stage < chain.size(); ++stage) {
    const std::size_t left = search.options().evaluations - search.used();
    search.begin_stage(stage_budget(chain.subspan(stage), left, search.space().fitted.size()));
    if (search.remaining() > 0) chain[stage].run(search);
  }
}

}  // namespace dynasweep::optim
