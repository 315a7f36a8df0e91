#include "nets/lenn/window.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <stdexcept>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep::nets {
namespace {

constexpr double paper_bound = 10;
constexpr std::size_t checks_per_neuron = 3;
/// No network meets a slope more closely than its terms are rounded, which in a stiff system is not close.
constexpr double rounding_share = 8 * std::numeric_limits<double>::epsilon();

Collocation gauss_points(std::size_t count) {
  Collocation rule{std::vector<double>(count), std::vector<double>(count)};
  for (std::size_t index = 0; index < (count + 1) / 2; ++index) {
    // Newton's method doubles the two good digits of this guess each time.
    double root =
        std::cos(std::numbers::pi * (static_cast<double>(index) + 0.75) / (static_cast<double>(count) + 0.5));
    double derivative = 1;
    for (int iteration = 0; iteration < 5; ++iteration) {
      const auto values = legendre_derivatives<1>(count, root);
      derivative = values[1];
      root -= values[0] / derivative;
    }
    rule.points[index] = (1 - root) / 2;
    rule.points[count - 1 - index] = (1 + root) / 2;
    rule.weights[index] = rule.weights[count - 1 - index] = 1 / ((1 - root * root) * derivative * derivative);
  }
  return rule;
}

Collocation even_points(std::size_t count) {
  Collocation rule{{}, std::vector<double>(count, 1 / static_cast<double>(count))};
  for (std::size_t index = 0; index < count; ++index) {
    rule.points.push_back(static_cast<double>(index) / static_cast<double>(count - 1));
  }
  return rule;
}

/// One pack of a run of `count` even points from 0 to 1. Spare lanes repeat the last.
Pack even_pack(std::size_t pack, std::size_t count) {
  Pack s{};
  for (std::size_t lane = 0; lane < pack_width; ++lane)
    s[lane] = static_cast<double>(pack * pack_width + lane);
  return math::min(s / static_cast<double>(count - 1), broadcast(1));
}

/// Where a window is checked, as shares of its length. The first is its start.
std::vector<Pack> check_points(const LennModel& model, const Window& window) {
  const std::size_t count = checks_per_neuron * model.neurons + 2;
  std::vector<Pack> points;
  for (std::size_t pack = 0; pack < packs_for(count); ++pack) points.push_back(even_pack(pack, count));
  const std::vector<double>& checkpoints = model.stretch.checkpoints;
  for (std::size_t index = 0; index < checkpoints.size(); ++index) {
    if (index % pack_width == 0) points.emplace_back();
    points.back()[index % pack_width] = (checkpoints[index] - window.t_start) / window.length();
  }
  return points;
}

/// Infinite if a lane is not a number.
double largest_magnitude(Pack values, double so_far) {
  for (std::size_t lane = 0; lane < pack_width; ++lane) {
    const double size = std::abs(values[lane]);
    so_far = std::isnan(size) ? std::numeric_limits<double>::infinity() : std::max(so_far, size);
  }
  return so_far;
}

}  // namespace

LennModel::LennModel(const System& equations, std::span<const double> parameters, std::size_t neuron_count,
                     LennRecipe chosen_recipe, const StopFlag& stop_flag)
    : system(equations),
      dimension(equations.dimension()),
      neurons(neuron_count),
      recipe(chosen_recipe),
      stop(stop_flag),
      stretch{.field = &equations.flow().field(),
              .constants = equations.flow().shared_constants(parameters)} {
  if (neurons < 2 || neurons > max_neurons) throw std::invalid_argument("a network has 2 to 32 neurons");
  space.size = 3 * searched() * dimension;
  for (std::size_t phi = 0; phi < space.size; phi += 3) space.fitted.push_back(phi);
  if (recipe == LennRecipe::paper) {
    collocation = even_points(neurons + 1);
    radii.assign(neurons, {paper_bound, paper_bound, paper_bound});
    return;
  }
  collocation = gauss_points(neurons + 1);
  space.bound = paper_bound;
  space.origin_is_guess = true;
  // Every argument starts within [-1, 1] and covers most of it, where the polynomials are nearly orthogonal.
  // Their outermost zeros lie about 1 / degree^2 from the ends, and so does the margin.
  const double margin = std::min(0.1, 10 / static_cast<double>(neurons * neurons));
  centre = {0, 2 - margin, margin / 2 - 1};
  for (std::size_t degree = 0; degree < neurons; ++degree) {
    // Higher neurons are steeper, so one step size would be too coarse for them or too fine for the rest.
    radii.push_back({1 / std::sqrt(std::max(1.0, static_cast<double>(degree))), margin / 3, margin / 6});
  }
}

LaneInput LennModel::input(std::span<const Pack> times, const Pack* states, std::size_t tangents) const {
  return {.packs = times.size(),
          .tangents = tangents,
          .values = states,
          .constants = stretch.constants.data(),
          .time = times.data()};
}

void LennModel::evaluate(std::span<const Pack> times, const Pack* states, Pack* slopes,
                         std::size_t tangents) const {
  stretch.field->evaluate(input(times, states, tangents), slopes);
}

void LennModel::rounding(std::span<const Pack> times, const Pack* states, Pack* bounds) const {
  stretch.field->rounding(input(times, states, 0), bounds);
}

double relative_speed(const LennModel& model, double t_start, double t_stop, std::span<const double> state,
                      std::span<const double> units) {
  // A forced system may be at rest at the start, and not later.
  constexpr std::size_t probes = 8;
  std::vector<Pack> states(model.dimension);
  std::vector<Pack> slopes(model.dimension);
  std::transform(state.begin(), state.end(), states.begin(), broadcast);
  double speed = 0;
  for (std::size_t pack = 0; pack < packs_for(probes); ++pack) {
    const Pack time = t_start + (t_stop - t_start) * even_pack(pack, probes);
    model.evaluate({&time, 1}, states.data(), slopes.data());
    for (std::size_t variable = 0; variable < model.dimension; ++variable) {
      speed = largest_magnitude(slopes[variable] / units[variable], speed);
    }
  }
  return speed;
}

WindowProblem::WindowProblem(const LennModel& shared, double from, double to, std::span<const double> state,
                             std::span<const double> units)
    : model(shared), t_start(from), t_stop(to), initial(state.begin(), state.end()) {
  if (model.recipe == LennRecipe::paper) {
    offsets.assign(model.dimension, 0);
    speeds.assign(model.dimension, 1 / length());
    fitness_scale = 1 / (length() * length());
    penalty = 1 / (fitness_scale * static_cast<double>(model.dimension));
    return;
  }
  double speed = relative_speed(model, from, to, state, units);
  starts_at_rest = speed == 0;
  if (starts_at_rest) speed = 1 / length();
  offsets = initial;
  // The lower bound keeps the inverse finite.
  for (const double unit : units) speeds.push_back(std::max(speed * unit, 1e-300));
  fitness_scale = speed * speed;
}

Window WindowProblem::window_at(std::span<const double> x) const {
  Window window{t_start, t_stop};
  const double* next = x.data();
  for (std::size_t variable = 0; variable < model.dimension; ++variable) {
    std::vector<Neuron> neurons(model.neurons, model.centre);
    for (std::size_t degree = model.first_searched(); degree < model.neurons; ++degree, next += 3) {
      neurons[degree] = model.neuron_at(degree, next);
    }
    if (model.first_searched() > 0) neurons[0].phi = -network_derivatives<0>(neurons, 0.0)[0];
    window.networks.push_back({offsets[variable], length() * speeds[variable], std::move(neurons)});
  }
  // Such a variable stays at zero, from where the optimiser's noise would grow.
  for (const std::size_t variable : model.system.flow().self_limiting()) {
    if (initial[variable] == 0 && model.recipe == LennRecipe::tuned) window.networks[variable].scale = 0;
  }
  return window;
}

WindowCheck check_window(const WindowProblem& problem, const Window& window) {
  const std::size_t dimension = problem.model.dimension;
  const std::vector<Pack> points = check_points(problem.model, window);
  std::vector<Pack> times(points.size());
  std::vector<Pack> states(times.size() * dimension);
  std::vector<Pack> rates(states.size());
  std::vector<Pack> slopes(states.size());
  for (std::size_t pack = 0; pack < times.size(); ++pack) {
    const Pack s = points[pack];
    times[pack] = window.t_start + window.length() * s;
    for (std::size_t variable = 0; variable < dimension; ++variable) {
      const auto values = window.derivatives<1>(variable, s);
      states[pack * dimension + variable] = values[0];
      rates[pack * dimension + variable] = values[1];
    }
  }
  problem.model.evaluate(times, states.data(), slopes.data());
  std::vector<Pack> noise(states.size());
  problem.model.rounding(times, states.data(), noise.data());

  WindowCheck check{std::vector<double>(dimension), std::vector<double>(dimension)};
  for (std::size_t variable = 0; variable < dimension; ++variable) {
    double residual = 0;
    for (std::size_t index = variable; index < states.size(); index += dimension) {
      const Pack miss = math::abs(rates[index] - slopes[index]), excused = rounding_share * noise[index];
      const Mask is_noise = (miss < excused) & (excused < HUGE_VAL);
      residual = largest_magnitude(is_noise ? Pack{} : miss, residual);
      check.peaks[variable] = largest_magnitude(states[index], check.peaks[variable]);
    }
    const double jump = problem.penalty > 0 ? std::abs(states[variable][0] - problem.initial[variable]) : 0;
    check.defects[variable] = window.length() * residual + jump;
  }
  return check;
}

}  // namespace dynasweep::nets
