#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "dynasweep/core/random.hpp"
#include "dynasweep/core/stop.hpp"
#include "dynasweep/nets/ffnn/network.hpp"
#include "dynasweep/nets/predictor/dataset.hpp"
#include "dynasweep/nets/predictor/effort.hpp"

namespace dynasweep::nets {

enum class Initialisation {
  /// Small random weights, so that every unit starts near the steep middle of its activation.
  small,
  /// Nguyen and Widrow (1990), as in MATLAB: the units' middles are spread over the inputs' range.
  nguyen_widrow
};

enum class Solver { cholesky, conjugate_gradient };

/// Up to here an exact step repays its cost.
inline constexpr std::size_t most_weights_to_factorise = 1600;

/// The defaults are the tuned recipe.
struct TrainingOptions {
  std::size_t epochs = 150;
  /// Stops after this many epochs in which the validation error has not fallen by the share
  /// `min_improvement`; 0 never does.
  std::size_t patience = 40;
  double min_improvement = 0.1;
  Initialisation initialisation = Initialisation::small;
  /// The examples behind J'J; by default they give a few errors for each weight.
  std::optional<std::size_t> steering_examples;
  /// By default Cholesky for up to `most_weights_to_factorise`.
  std::optional<Solver> solver;
  bool geodesic_acceleration = true;
  /// Of the first epoch; by default in proportion to the examples.
  std::optional<double> damping;
  double damping_decrease = 2;
  double damping_increase = 4;
  /// The cost gains this times the number of examples times the sum of the squared weights.
  double weight_decay = 0;
  bool keep_history = true;
  const StopFlag* stop = &never_stop;
};

struct Training {
  /// As it was after the epoch with the lowest validation error.
  Ffnn network;
  TrainingStop stop = TrainingStop::epochs;
  std::size_t epochs_run = 0;
  std::size_t best_epoch = 0;
  /// Rows of epoch and the training, validation and test errors, from epoch 0.
  std::vector<double> history;
};

std::vector<double> initial_weights(const Architecture& architecture, Initialisation method, Random& random);

Training train_ffnn(const Architecture& architecture, const Dataset& data, Random& random,
                    const TrainingOptions& options);

Effort training_effort(const Architecture& architecture, std::size_t examples,
                       const TrainingOptions& options);

}  // namespace dynasweep::nets
