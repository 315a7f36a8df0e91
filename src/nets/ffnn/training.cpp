#include "dynasweep/nets/ffnn/training.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "dynasweep/nets/predictor/scores.hpp"
#include "nets/ffnn/normal_matrix.hpp"
#include "nets/ffnn/problem.hpp"

namespace dynasweep::nets {
namespace {

/// Units without a bias extrapolate best. But they are odd functions, and only the others can form products.
double bias_spread_of(const Architecture& architecture, const Layer& layer, std::size_t unit) {
  constexpr double slight = 0.03;
  if (&layer == &architecture.output()) return slight;
  // A state of many variables has a use for every unit.
  if (architecture.output().units > 8) return 0.4;
  return unit % 4 == 3 ? 0.7 : slight;
}

/// `weights` are one unit's, with the bias last.
void initialise_small(std::span<double> weights, double gain, double bias_spread, Random& random) {
  const double spread = gain / std::sqrt(static_cast<double>(weights.size() - 1));
  for (double& weight : weights) weight = spread * random.normal();
  weights.back() = bias_spread * random.normal();
}

void initialise_nguyen_widrow(std::span<double> weights, std::size_t units, Random& random) {
  const double length =
      0.7 * std::pow(static_cast<double>(units), 1 / static_cast<double>(weights.size() - 1));
  for (double& weight : weights) weight = random.uniform(-1, 1);
  const double norm = std::sqrt(std::inner_product(weights.begin(), weights.end() - 1, weights.begin(), 0.0));
  for (double& weight : weights) weight *= length / norm;
  weights.back() = random.uniform(-length, length);
}

TrainingStop reason_of(optim::LmStop stop) {
  if (stop == optim::LmStop::epochs) return TrainingStop::epochs;
  return stop == optim::LmStop::observer ? TrainingStop::patience : TrainingStop::converged;
}

Solver solver_for(const Architecture& architecture, const TrainingOptions& options) {
  return options.solver.value_or(architecture.weight_count() <= most_weights_to_factorise
                                     ? Solver::cholesky
                                     : Solver::conjugate_gradient);
}

std::size_t steering_examples_for(const Architecture& architecture, const TrainingOptions& options) {
  if (options.steering_examples) return *options.steering_examples;
  // An example tells as much about the weights as the narrowest layer lets through.
  std::size_t narrowest = architecture.output().units;
  for (const Layer& layer : architecture.layers()) narrowest = std::min(narrowest, layer.units);
  // Beyond this size more weights add hardly any directions that the damping does not hide.
  const std::size_t weights = std::min(architecture.weight_count(), most_weights_to_factorise);
  constexpr std::size_t errors_per_weight = 4;
  constexpr std::size_t examples_per_input = 64;
  constexpr std::size_t fewest = 576;
  return std::max({fewest, errors_per_weight * weights / narrowest,
                   examples_per_input * architecture.layers().front().inputs});
}

}  // namespace

std::vector<double> initial_weights(const Architecture& architecture, Initialisation method, Random& random) {
  std::vector<double> all(architecture.weight_count());
  for (const Layer& layer : architecture.layers()) {
    const bool output = &layer == &architecture.output();
    for (std::size_t unit = 0; unit < layer.units; ++unit) {
      const auto weights = std::span(all).subspan(layer.first_weight + unit * layer.inputs, layer.inputs);
      if (method == Initialisation::small) {
        initialise_small(weights,
                         output                 ? 0.1
                         : layer.input_row == 0 ? 0.5
                                                : 1,
                         bias_spread_of(architecture, layer, unit), random);
      } else if (output) {
        for (double& weight : weights) weight = random.uniform(-1, 1);
      } else {
        initialise_nguyen_widrow(weights, layer.units, random);
      }
    }
  }
  return all;
}

Training train_ffnn(const Architecture& architecture, const Dataset& data, Random& random,
                    const TrainingOptions& options) {
  const Split& split = data.split();
  const auto examples = static_cast<double>(split.training.count);
  std::vector<double> weights = initial_weights(architecture, options.initialisation, random);
  FfnnProblem problem(architecture, data, random,
                      {.steering_examples = steering_examples_for(architecture, options),
                       .solver = solver_for(architecture, options),
                       .decay = options.weight_decay * examples,
                       .stop = options.stop});

  Training training{.network = Ffnn(architecture, weights)};
  Ffnn latest = training.network;
  double best = std::numeric_limits<double>::infinity();
  double milestone = best;
  std::size_t milestone_epoch = 0;
  const auto observe = [&](std::size_t epoch, std::span<const double> reached, double /*cost*/) {
    latest.weights.assign(reached.begin(), reached.end());
    const double validation = mse(latest, data, split.validation, *options.stop);
    if (validation < (1 - options.min_improvement) * milestone) {
      milestone = validation;
      milestone_epoch = epoch;
    }
    if (validation < best) {
      best = validation;
      training.network.weights = latest.weights;
      training.best_epoch = epoch;
    }
    if (options.keep_history) {
      training.history.insert(training.history.end(),
                              {static_cast<double>(epoch), problem.training_mse(), validation,
                               mse(latest, data, split.test, *options.stop)});
    }
    return options.patience == 0 || epoch - milestone_epoch < options.patience;
  };
  observe(0, weights, problem.cost(weights));
  const optim::LmSummary summary =
      optim::levenberg_marquardt(problem, weights,
                                 {.max_epochs = options.epochs,
                                  .damping = options.damping.value_or(1e-4 * examples),
                                  .damping_decrease = 1 / options.damping_decrease,
                                  .damping_increase = options.damping_increase,
                                  .geodesic_acceleration = options.geodesic_acceleration,
                                  .after_epoch = observe,
                                  .stop = options.stop});
  training.stop = reason_of(summary.stop);
  training.epochs_run = summary.epochs;
  return training;
}

Effort training_effort(const Architecture& architecture, std::size_t examples,
                       const TrainingOptions& options) {
  const auto weights = static_cast<double>(architecture.weight_count());
  const auto all = static_cast<double>(examples);
  const auto steering = static_cast<double>(std::min(examples, steering_examples_for(architecture, options)));
  const auto rows = static_cast<double>(architecture.rows());
  // In multiplications. An activation costs about as much as 15.
  const double forward = weights + 15 * rows;
  const double trials = 1 + std::log(options.damping_decrease) / std::log(options.damping_increase);
  double epoch =
      (2 + trials) * all * forward + (options.geodesic_acceleration ? 4 * trials * steering * forward : 0);
  double values = 1000 * rows;
  if (solver_for(architecture, options) == Solver::cholesky) {
    epoch += steering * NormalMatrix::products_per_example(architecture) +
             trials * weights * weights * (weights / 6 + 20);
    values += 1.5 * weights * weights;
  } else {
    epoch += trials * most_solver_iterations * 2 * steering * weights;
    values += steering * rows + 400 * rows + 20 * weights;
  }
  return {.seconds = static_cast<double>(options.epochs + 1) * epoch * seconds_per_product,
          .bytes = values * sizeof(double),
          .step_seconds = forward * seconds_per_product};
}

}  // namespace dynasweep::nets
