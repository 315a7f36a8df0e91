#include "optim/archimedes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "dynasweep/optim/lanes.hpp"

namespace dynasweep::optim {
namespace {

struct BestMaterial {
  double density, volume, acceleration;
};

/// Of accelerations, which are positive.
struct Range {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = 0;
};

/// The objects in the fluid: the population, with a density, volume and acceleration for each coordinate.
class Objects {
 public:
  explicit Objects(Search& search)
      : search_(search),
        population_(search.population()),
        size_(search.space().size),
        density_(population_.members(), size_),
        volume_(density_),
        acceleration_(density_),
        raw_acceleration_(density_),
        best_(size_),
        others_(3 * size_),
        random_(size_),
        candidates_(size_) {
    for (MemberVectors* property : {&density_, &volume_, &acceleration_}) {
      search.lane_random().fill(property->all().data(), property->all().size());
    }
  }

  void iterate() {
    const ArchimedesPhase phase(search_.progress());
    const std::size_t best = population_.best();
    accelerate(phase, best);
    const std::vector<double> best_x = population_.positions().get(best);
    for (std::size_t pack = 0; pack < population_.packs() && search_.remaining() > 0; ++pack) {
      propose(phase, pack, best_x);
      search_.offer(pack, candidates_.data());
    }
  }

 private:
  LaneMembers random_members() {
    LaneMembers members{};
    for (std::size_t& member : members) member = search_.random().below(population_.members());
    return members;
  }

  /// Draws densities and volumes towards the best object's (eqs. 25 and 26), and accelerates (29 to 31).
  void accelerate(const ArchimedesPhase& phase, std::size_t best) {
    const double approach = search_.random().uniform();
    for (std::size_t index = 0; index < size_; ++index) {
      best_[index] = {density_.at(best, index), volume_.at(best, index), acceleration_.at(best, index)};
    }
    Range range;
    for (std::size_t pack = 0; pack < population_.packs(); ++pack) {
      if (phase.collides()) {
        const LaneMembers members = random_members();
        density_.gather(members, others_.data());
        volume_.gather(members, others_.data() + size_);
        acceleration_.gather(members, others_.data() + 2 * size_);
      }
      accelerate_pack(pack, approach, phase.collides(), range);
    }
    for (Pack& value : raw_acceleration_.all())
      value = archimedes_normalised(value, range.lowest, range.highest);
    std::swap(acceleration_, raw_acceleration_);
  }

  void accelerate_pack(std::size_t pack, double approach, bool collides, Range& range) {
    const Pack random = search_.lane_random().uniform();
    const Pack* others = others_.data();
    const BestMaterial* best = best_.data();
    Pack* densities = density_.pack(pack);
    Pack* volumes = volume_.pack(pack);
    Pack* accelerations = raw_acceleration_.pack(pack);
    Pack lowest = broadcast(range.lowest);
    Pack highest = broadcast(range.highest);
    for (std::size_t index = 0, size = size_; index < size; ++index) {
      const Material leader{broadcast(best[index].density), broadcast(best[index].volume),
                            broadcast(best[index].acceleration)};
      const Pack density = archimedes_approach(densities[index], leader.density, approach);
      const Pack volume = archimedes_approach(volumes[index], leader.volume, approach);
      const Material other =
          collides ? Material{others[index], others[size + index], others[2 * size + index]} : leader;
      const Pack acceleration = archimedes_acceleration(density, volume, other, random);
      densities[index] = density;
      volumes[index] = volume;
      accelerations[index] = acceleration;
      lowest = math::min(lowest, acceleration);
      highest = math::max(highest, acceleration);
    }
    range = {-largest_lane(-lowest), largest_lane(highest)};
  }

  void propose(ArchimedesPhase phase, std::size_t pack, const std::vector<double>& best_x) {
    const Pack* x = population_.positions().pack(pack);
    const Pack* acceleration = acceleration_.pack(pack);
    const double* best = best_x.data();
    const double bound = search_.space().bound;
    Pack* others = others_.data();
    Pack* candidates = candidates_.data();
    if (phase.explores()) {
      population_.positions().gather(random_members(), others);
      search_.lane_random().for_each(size_, [=](std::size_t index, Pack random) {
        candidates[index] = within_bound(
            archimedes_explore(phase, x[index], others[index], acceleration[index], random - 1), bound);
      });
      return;
    }
    Pack* directions = random_.data();
    search_.lane_random().fill(directions, size_);
    search_.lane_random().for_each(size_, [=](std::size_t index, Pack random) {
      candidates[index] = within_bound(archimedes_exploit(phase, x[index], best[index], acceleration[index],
                                                          random - 1, directions[index]),
                                       bound);
    });
  }

  Search& search_;
  Population& population_;
  std::size_t size_;
  MemberVectors density_, volume_, acceleration_, raw_acceleration_;
  std::vector<BestMaterial> best_;
  std::vector<Pack> others_, random_, candidates_;
};

}  // namespace

// Eq. 28 of the LENN paper, as printed, makes d a constant.
ArchimedesPhase::ArchimedesPhase(double progress)
    : transfer(std::exp(progress - 1)),
      decay(std::exp(1 - progress) - progress),
      aim(std::min(1.0, 2 * transfer)) {}

void archimedes(Search& search) {
  Objects objects(search);
  while (search.remaining() > 0) objects.iterate();
}

}  // namespace dynasweep::optim
