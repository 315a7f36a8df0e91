#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "dynasweep/core/schema.hpp"
#include "dynasweep/core/stop.hpp"
#include "dynasweep/nets/predictor/predictor.hpp"
#include "dynasweep/nets/predictor/truth.hpp"

namespace dynasweep::nets {

/// What a model does when it runs on its own output. Archives store these numbers.
enum class Fate { chaotic, regular, collapses, diverges };

/// A model is stable if at least this share of its free runs neither diverge nor collapse.
inline constexpr double least_stable_share = 0.9;
/// The rows of `LongRun::densities`.
inline constexpr std::size_t density_bins = 48;

struct LongRunOptions {
  std::size_t steps = 10'000;
  /// The truth's largest Lyapunov exponent, if it is known to be chaotic.
  std::optional<double> true_exponent;
  /// The most rows of `LongRun::excerpt`.
  std::size_t excerpt_rows = 0;
  const StopFlag* stop = &never_stop;
};

struct LongRun {
  double stable_share = 0;
  /// The commoner fate of the stable runs for a stable model, and else of the others.
  Fate fate = Fate::diverges;
  /// The largest exponent, as the mean over the runs that did not diverge.
  double lyapunov = missing;
  /// The Wasserstein distance between those runs' values and the truth's, in standard deviations, as the mean
  /// over the variables. It is infinite if all diverged.
  double climate_error = missing;
  /// The end of a run of that fate. Rows of the time since its start, a true state, and the run's state.
  std::vector<double> excerpt;
  /// Rows of a value of each variable, the truth's densities there, and the runs' densities.
  std::vector<double> densities;
};

/// Runs the model freely from starts in the validation part.
LongRun run_freely(const Predictor& model, const Dataset& data, Truth& truth, const LongRunOptions& options);

}  // namespace dynasweep::nets
