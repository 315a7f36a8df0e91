#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/equations/system.hpp"
#include "dynasweep/nets/lenn/network.hpp"
#include "dynasweep/nets/lenn/recipe.hpp"
#include "dynasweep/optim/objective.hpp"
#include "nets/lenn/stretch.hpp"

namespace dynasweep::nets {

/// Points in [0, 1], rising and symmetric about 1/2, with weights that sum to 1.
struct Collocation {
  std::vector<double> points;
  std::vector<double> weights;
};

/// What all windows of one solution share: the equations, the points, and how the coordinates of a search map
/// to weights. Those are (phi, omega, beta) for each searched neuron of each variable in turn.
struct LennModel {
  LennModel(const System& equations, std::span<const double> parameters, std::size_t neuron_count,
            LennRecipe chosen_recipe, const StopFlag& stop_flag = never_stop);

  /// 1 where the constant neuron follows from the initial state, and is not searched; otherwise 0.
  std::size_t first_searched() const { return recipe == LennRecipe::tuned ? 1 : 0; }
  std::size_t searched() const { return neurons - first_searched(); }
  /// The neuron of this degree at its three coordinates.
  Neuron neuron_at(std::size_t degree, const double* x) const {
    const Neuron& radius = radii[degree];
    return {radius.phi * x[0], centre.omega + radius.omega * x[1], centre.beta + radius.beta * x[2]};
  }

  /// Writes f for each pack of states. With tangents, each state is followed by its tangent vectors.
  void evaluate(std::span<const Pack> times, const Pack* states, Pack* slopes,
                std::size_t tangents = 0) const;
  /// Writes a bound on the rounding of each of those slopes, in units of the machine's epsilon.
  void rounding(std::span<const Pack> times, const Pack* states, Pack* bounds) const;

  const System& system;
  std::size_t dimension;
  std::size_t neurons;
  LennRecipe recipe;
  const StopFlag& stop;
  /// One point more than there are neurons: with fewer, a perfect fitness would say nothing of the error.
  Collocation collocation;
  optim::SearchSpace space;
  /// A weight is centre + radius * coordinate.
  Neuron centre;
  /// For each neuron.
  std::vector<Neuron> radii;
  /// The form that the equations have in the window at hand.
  Stretch stretch;

 private:
  LaneInput input(std::span<const Pack> times, const Pack* states, std::size_t tangents) const;
};

/// The initial-value problem of one window, scaled so that weights and residuals are about 1 at the start.
/// With x = offset + length * speed * network(s), a residual is network'(s) - f / speed.
struct WindowProblem {
  /// `units` are those of `Sizes`.
  WindowProblem(const LennModel& shared, double from, double to, std::span<const double> state,
                std::span<const double> units);

  double length() const { return t_stop - t_start; }
  /// The networks at these coordinates of the search.
  Window window_at(std::span<const double> x) const;

  const LennModel& model;
  double t_start;
  double t_stop;
  std::vector<double> initial;
  /// For each variable.
  std::vector<double> offsets;
  std::vector<double> speeds;
  /// Turns the scaled cost into the fitness.
  double fitness_scale = 1;
  /// The weight of the squared errors of the initial state in the cost.
  double penalty = 0;
  /// Whether f vanishes at the start, so that constants may be the exact solution.
  bool starts_at_rest = false;
};

/// How fast the state changes at the start of a stretch of time: the largest |f| / unit.
double relative_speed(const LennModel& model, double t_start, double t_stop, std::span<const double> state,
                      std::span<const double> units);

/// How well a window meets the equations between and beyond the collocation points: at even points, its ends
/// included, and at the stretch's checkpoints.
struct WindowCheck {
  /// For each variable, the length times its largest residual beyond rounding, plus its error at the start.
  /// It bounds the error that the window adds, to first order. Infinite where a value is not finite.
  std::vector<double> defects;
  /// The largest magnitude of each variable.
  std::vector<double> peaks;
};

WindowCheck check_window(const WindowProblem& problem, const Window& window);

}  // namespace dynasweep::nets
