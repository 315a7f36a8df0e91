#include "optim/differential_evolution.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace dynasweep::optim {
namespace {

/// For each member of a pack, three others that differ from it and from each other.
std::array<LaneMembers, 3> draw_donors(Random& random, std::size_t pack, std::size_t members) {
  std::array<LaneMembers, 3> donors{};
  for (std::size_t lane = 0; lane < pack_width; ++lane) {
    std::array<std::size_t, 4> taken{pack * pack_width + lane};
    for (std::size_t count = 1; count < taken.size(); ++count) {
      do {
        taken[count] = random.below(members);
      } while (std::count(taken.begin(), taken.begin() + count, taken[count]) > 0);
      donors[count - 1][lane] = taken[count];
    }
  }
  return donors;
}

}  // namespace

void differential_evolution(Search& search, const EvolutionOptions& options) {
  Population& population = search.population();
  const std::size_t size = search.space().size;
  const double bound = search.space().bound;
  std::vector<Pack> base(size);
  std::vector<Pack> plus(size);
  std::vector<Pack> minus(size);
  std::vector<Pack> trial(size);

  while (search.remaining() > 0) {
    for (std::size_t pack = 0; pack < population.packs(); ++pack) {
      const auto donors = draw_donors(search.random(), pack, population.members());
      population.positions().gather(donors[0], base.data());
      population.positions().gather(donors[1], plus.data());
      population.positions().gather(donors[2], minus.data());
      Mask forced{};
      for (std::size_t lane = 0; lane < pack_width; ++lane) {
        forced[lane] = static_cast<std::int64_t>(search.random().below(size));
      }
      const Pack* x = population.positions().pack(pack);
      search.lane_random().for_each(size, [&](std::size_t index, Pack random) {
        trial[index] = within_bound(evolution_trial(options, x[index], base[index], plus[index], minus[index],
                                                    random - 1, forced == static_cast<std::int64_t>(index)),
                                    bound);
      });
      search.offer(pack, trial.data());
    }
  }
}

}  // namespace dynasweep::optim
