#include "dynasweep/optim/firefly.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace dynasweep {
namespace {

/// One member's coordinates, which lie a pack apart.
struct Strided {
  const double* first;
  double operator[](std::size_t index) const { return first[index * pack_width]; }
};

Pack mean_squared_distance(const Pack* x, Strided other, std::size_t size) {
  // Separate sums hide the latency of the additions.
  std::array<Pack, 4> sums{};
  const auto add = [&](Pack& sum, std::size_t index) {
    const Pack difference = other[index] - x[index];
    sum += difference * difference;
  };
  std::size_t index = 0;
  for (; index + sums.size() <= size; index += sums.size()) {
    for (std::size_t part = 0; part < sums.size(); ++part) add(sums[part], index + part);
  }
  for (; index < size; ++index) add(sums[0], index);
  return ((sums[0] + sums[1]) + (sums[2] + sums[3])) * (1 / static_cast<double>(size));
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
  /// Lanes that are as bright as the other firefly take the noise alone (eq. 17).
  void propose(std::size_t pack, std::size_t other) {
    const std::size_t size = candidates_.size();
    const Pack* x = population_.positions().pack(pack);
    const Strided target{reinterpret_cast<const double*>(population_.positions().pack(other / pack_width)) +
                         other % pack_width};
    const Pack pull = firefly_attraction(options_, mean_squared_distance(x, target, size));
    const Pack attraction = population_.cost(other) < population_.costs(pack) ? pull : Pack{};
    search_.lane_random().for_each(
        size, [x, target, attraction, noise = noise_, bound = search_.space().bound,
               candidates = candidates_.data()](std::size_t index, Pack random) {
          candidates[index] =
              within_bound(firefly_move(x[index], target[index], attraction, noise, random), bound);
        });
  }

  Search& search_;
  FireflyOptions options_;
  Population& population_;
  std::vector<Pack> candidates_;
  double noise_;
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

}  // namespace dynasweep
