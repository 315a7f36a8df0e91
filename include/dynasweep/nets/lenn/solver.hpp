#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "dynasweep/core/random.hpp"
#include "dynasweep/dynamics/integration.hpp"
#include "dynasweep/dynamics/point.hpp"
#include "dynasweep/equations/system.hpp"
#include "dynasweep/nets/lenn/recipe.hpp"
#include "dynasweep/nets/lenn/solution.hpp"
#include "dynasweep/optim/chain.hpp"

namespace dynasweep::nets {

struct LennOptions {
  double t_end = 1;
  std::size_t neurons = 10;
  LennRecipe recipe = LennRecipe::tuned;
  optim::Chain chain;
  /// Its budget is that of each attempt at a window.
  optim::SearchOptions search;
  /// So many of equal length. Without a count, each is as long as the tolerance allows. Either kind also ends
  /// at a switch.
  std::optional<std::size_t> windows;
  /// On the residual of an adaptive window.
  double tolerance = 1e-11;
  std::size_t max_windows = 20'000;
  double t_start = 0;
  /// Of the integrator that looks ahead for switches and narrow features.
  Method method = Method::automatic;
  /// The largest magnitude that each variable will have, if known. With it, a variable that is far smaller
  /// than the others keeps its digits.
  std::vector<double> expected_peaks;
};

struct LennFit {
  /// `ok` says only that the windows reach `t_end`; `residual` tells how good they are.
  Status status = Status::ok;
  /// When and why, unless the status is `ok`.
  std::string message;
  LennSolution solution;
  /// The worst of any window.
  double fitness = 0;
  /// The largest defect of any window and variable, relative to the variable's size.
  double residual = 0;
  /// Rejected windows included.
  std::size_t evaluations = 0;
  /// Of the first window, as fitness.
  std::vector<optim::Milestone> history;
};

/// Solves the equations from `t_start` with Legendre networks, each window starting where the last one ended.
LennFit solve_lenn(const System& system, const Point& point, const LennOptions& options, Random& random);

}  // namespace dynasweep::nets
