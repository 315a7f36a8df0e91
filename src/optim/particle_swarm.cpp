#include "optim/particle_swarm.hpp"

#include <vector>

namespace dynasweep::optim {

void particle_swarm(Search& search, const SwarmOptions& options) {
  Population& bests = search.population();
  const std::size_t size = search.space().size;
  const double bound = search.space().bound;
  MemberVectors positions = bests.positions();
  MemberVectors velocities(bests.members(), size);
  std::vector<Pack> random(2 * size);

  while (search.remaining() > 0) {
    for (std::size_t pack = 0; pack < bests.packs(); ++pack) {
      const std::size_t leader = bests.best();
      const Pack* own_best = bests.positions().pack(pack);
      Pack* x = positions.pack(pack);
      Pack* velocity = velocities.pack(pack);
      search.lane_random().fill(random.data(), random.size());
      for (std::size_t index = 0; index < size; ++index) {
        const Pack step =
            swarm_velocity(options, velocity[index], x[index], own_best[index],
                           bests.positions().at(leader, index), random[index], random[size + index]);
        const Pack unbounded = x[index] + step;
        x[index] = within_bound(unbounded, bound);
        // A particle that kept its speed at the bound would stick there.
        velocity[index] = x[index] == unbounded ? step : -0.5 * step;
      }
      search.offer(pack, x);
    }
  }
}

}  // namespace dynasweep::optim
