#include "optim/firefly.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "dynasweep/optim/lanes.hpp"

namespace dynasweep::optim {
namespace {

/// One member's coordinates, which lie a pack apart.
struct Strided {
  const double* first;
  double operator[](std::size_t index) const { return first[index * pack_width]; }
};

Pack squared_distance(const Pack* x, Strided other, std::size_t size) {
  return sum_of_squares(size, [&](std::size_t index) { return other[index] - x[index]; });
}

class Fireflies {
 public:
  Fireflies(Search& search, const FireflyOptions& options)
      : search_(search),
        options_(options),
        population_(search.population()),
        candidates_(search.space().size),
        noise_(options.noise) {}

  void generation() {
    population_.sort();
    measure_swarm();
    const std::size_t used_before = search_.used();
    std::size_t moves = 0;
    for (std::size_t pack = 0; pack < population_.packs(); ++pack) {
      if (options_.cooled_noise) {
        noise_ = options_.noise * std::pow(*options_.cooled_noise / options_.noise, search_.progress());
      }
      // In order of cost, only those before a pack's last member can outshine one of its members.
      const std::size_t brighter = std::min((pack + 1) * pack_width, population_.members()) - 1;
      for (std::size_t turn = 0; turn < brighter && search_.remaining() > 0; ++turn) {
        // Visiting the brightest first converges faster; visiting it last keeps the swarm apart for longer.
        propose(pack, options_.cooled_noise ? brighter - 1 - turn : turn);
        moves += search_.offer(pack, candidates_.data());
      }
    }
    noise_ =
        adapted_noise(noise_, static_cast<double>(moves) / static_cast<double>(search_.used() - used_before));
  }

 private:
  /// Just after sorting.
  void measure_swarm() {
    const std::size_t size = candidates_.size();
    const Strided brightest = coordinates_of(0);
    Pack farthest{};
    for (std::size_t pack = 0; pack < population_.packs(); ++pack) {
      const Pack distance = squared_distance(population_.positions().pack(pack), brightest, size);
      farthest =
          math::max(first_lanes(population_.members() - pack * pack_width) ? distance : Pack{}, farthest);
    }
    spread_ = std::sqrt(largest_lane(farthest));
    double largest = 0;
    for (std::size_t index = 0; index < size; ++index)
      largest = std::max(largest, std::abs(brightest[index]));
    centre_size_ = largest;
  }

  Strided coordinates_of(std::size_t member) const {
    return {reinterpret_cast<const double*>(population_.positions().pack(member / pack_width)) +
            member % pack_width};
  }

  /// Lanes that are as bright as the other firefly take the noise alone (eq. 17).
  void propose(std::size_t pack, std::size_t other) {
    const std::size_t size = candidates_.size();
    const Pack* x = population_.positions().pack(pack);
    const Strided target = coordinates_of(other);
    // Most of a search passes in a swarm so tight that distance dims no attraction by a part in 10^5.
    const Pack pull =
        options_.absorption * spread_ * spread_ < 1e-5
            ? broadcast(options_.attraction)
            : firefly_attraction(options_, squared_distance(x, target, size) / static_cast<double>(size));
    const Pack attraction = population_.cost(other) < population_.costs(pack) ? pull : Pack{};
    Pack* candidates = candidates_.data();
    search_.lane_random().for_each(size, [=, noise = noise_](std::size_t index, Pack random) {
      candidates[index] = firefly_move(x[index], target[index], attraction, noise, random);
    });
    // Attraction stays within the swarm, so only the noise widens it.
    spread_ += noise_;
    if (const double bound = search_.space().bound; centre_size_ + spread_ > bound) {
      for (Pack& candidate : candidates_) candidate = within_bound(candidate, bound);
    }
  }

  Search& search_;
  FireflyOptions options_;
  Population& population_;
  std::vector<Pack> candidates_;
  double noise_;
  /// No coordinate of a member is further than `spread_` from a centre, whose largest is `centre_size_`.
  double spread_ = 0;
  double centre_size_ = 0;
};

}  // namespace

double adapted_noise(double noise, double share_kept) {
  constexpr double best_share = 0.35;
  constexpr double gain = 3;
  return std::clamp(noise * std::exp(gain * (share_kept - best_share)), 1e-18, 1.0);
}

void firefly(Search& search, const FireflyOptions& options) {
  Fireflies fireflies(search, options);
  while (search.remaining() > 0) fireflies.generation();
}

}  // namespace dynasweep::optim
