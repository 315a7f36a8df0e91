#include "dynasweep/optim/search.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "dynasweep/optim/lanes.hpp"

namespace dynasweep::optim {

Search::Search(Objective& objective, Random& random, const SearchOptions& options)
    : objective_(objective),
      random_(random),
      lane_random_(random),
      options_(options),
      stage_end_(options.evaluations) {
  if (options.members < 4) throw std::invalid_argument("a population needs at least 4 members");
}

void Search::begin_stage(std::size_t evaluations) {
  stage_start_ = used_;
  stage_end_ = std::min(used_ + evaluations, options_.evaluations);
}

Population& Search::population() {
  if (population_) return *population_;
  const std::size_t size = space().size;
  Population& drawn = population_.emplace(options_.members, size);
  for (std::size_t pack = 0; pack < drawn.packs(); ++pack) {
    Pack* x = drawn.positions().pack(pack);
    lane_random_.for_each(size, [x](std::size_t index, Pack random) { x[index] = 2 * random - 3; });
  }
  if (!best_.x.empty()) drawn.set(0, best_.x, best_.cost);
  for (std::size_t pack = 0; pack < drawn.packs(); ++pack) offer(pack, drawn.positions().pack(pack));
  return drawn;
}

std::size_t Search::offer(std::size_t pack, const Pack* candidates) {
  options_.stop->throw_if_requested();
  const std::size_t lanes = std::min({pack_width, options_.members - pack * pack_width, remaining()});
  if (lanes == 0) return 0;
  used_ += lanes;

  const Pack costs = objective_.evaluate(candidates);
  Pack& held = population_->costs(pack);
  const Mask better = (costs < held) & first_lanes(lanes);
  const unsigned moved = lane_bits(better);
  if (moved != 0) {
    held = better ? costs : held;
    Pack* x = population_->positions().pack(pack);
    for (std::size_t index = 0, size = space().size; index < size; ++index) {
      x[index] = better ? candidates[index] : x[index];
    }
  }
  if (used_ >= next_milestone_) {
    history_.push_back({used_, lowest_cost()});
    const std::size_t stride = (options_.evaluations + milestones - 1) / milestones;
    next_milestone_ = (used_ / stride + 1) * stride;
  }
  return static_cast<std::size_t>(std::popcount(moved));
}

const Candidate& Search::best() {
  if (population_) {
    const std::size_t member = population_->best();
    best_ = {population_->positions().get(member), population_->cost(member)};
  } else if (best_.x.empty()) {
    best_.x.resize(space().size);
    if (!space().origin_is_guess) {
      for (double& x : best_.x) x = random_.uniform(-1, 1);
    }
  }
  return best_;
}

void Search::improve(const Candidate& candidate, std::size_t evaluations) {
  used_ += evaluations;
  if (candidate.cost < lowest_cost()) {
    best_ = candidate;
    if (population_) population_->set(population_->best(), candidate.x, candidate.cost);
  }
  if (evaluations > 0) history_.push_back({used_, lowest_cost()});
}

std::vector<Milestone> Search::history() const {
  std::vector<Milestone> history = history_;
  if (!history.empty() && history.back().evaluations < used_) history.push_back({used_, lowest_cost()});
  return history;
}

double Search::lowest_cost() const {
  return population_ ? population_->cost(population_->best()) : best_.cost;
}

}  // namespace dynasweep::optim
