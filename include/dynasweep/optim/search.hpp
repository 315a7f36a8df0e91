#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "dynasweep/core/pack_math.hpp"
#include "dynasweep/core/random.hpp"
#include "dynasweep/core/stop.hpp"
#include "dynasweep/optim/lane_random.hpp"
#include "dynasweep/optim/objective.hpp"
#include "dynasweep/optim/population.hpp"

namespace dynasweep::optim {

struct SearchOptions {
  /// At least 4.
  std::size_t members = 40;
  /// The budget of a whole chain of optimisers.
  std::size_t evaluations = 300'000;
  const StopFlag* stop = &never_stop;
};

struct Candidate {
  std::vector<double> x;
  double cost = std::numeric_limits<double>::infinity();
};

/// The lowest cost after so many evaluations.
struct Milestone {
  std::size_t evaluations = 0;
  double cost = 0;
};

/// What optimisers hand on to each other: the population, the random streams, the budget and the history.
/// Every evaluation goes through it, so that all of them count alike.
class Search {
 public:
  /// A population leaves this many milestones, evenly spread over the budget.
  static constexpr std::size_t milestones = 100;

  /// The first stage may spend the whole budget.
  Search(Objective& objective, Random& random, const SearchOptions& options);

  Objective& objective() { return objective_; }
  const SearchSpace& space() const { return objective_.space(); }
  const SearchOptions& options() const { return options_; }
  Random& random() { return random_; }
  LaneRandom& lane_random() { return lane_random_; }

  /// Lets the next optimiser spend this many evaluations.
  void begin_stage(std::size_t evaluations);
  std::size_t used() const { return used_; }
  std::size_t remaining() const { return stage_end_ - used_; }
  /// From 0 to 1 over the stage.
  double progress() const {
    return static_cast<double>(used_ - stage_start_) / static_cast<double>(stage_end_ - stage_start_);
  }

  /// Drawn and evaluated when it is first asked for. It includes what a local method has found before.
  Population& population();
  /// Evaluates a candidate for each member of a pack, as far as the budget goes, and moves the members whose
  /// candidate is better. Returns how many those are.
  std::size_t offer(std::size_t pack, const Pack* candidates);

  /// Before any evaluation this is a first guess, with an infinite cost.
  const Candidate& best();
  /// Takes what a local method made of `best()` for so many evaluations.
  void improve(const Candidate& candidate, std::size_t evaluations);

  /// Ends with the present state.
  std::vector<Milestone> history() const;

 private:
  double lowest_cost() const;

  Objective& objective_;
  Random& random_;
  LaneRandom lane_random_;
  SearchOptions options_;
  std::optional<Population> population_;
  Candidate best_;
  std::size_t used_ = 0;
  std::size_t stage_start_ = 0;
  std::size_t stage_end_;
  std::size_t next_milestone_ = 0;
  std::vector<Milestone> history_;
};

inline Pack within_bound(Pack x, double bound) {
  return math::min(math::max(x, broadcast(-bound)), broadcast(bound));
}

}  // namespace dynasweep::optim
