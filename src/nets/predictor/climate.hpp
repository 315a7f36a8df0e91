#pragma once

// What the truth does in the long run, for free runs to be held against.

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/nets/predictor/dataset.hpp"
#include "dynasweep/nets/predictor/truth.hpp"

namespace dynasweep::nets {

/// Bins over one variable's true range, and as far again on either side. A run that leaves them has diverged.
struct Bins {
  static constexpr std::size_t in_range = 192, count = 3 * in_range;

  Bins(double lowest, double highest);

  /// From 0 to `count` within the bins.
  double place(double value) const { return (value - start) * inverse_width; }
  static bool holds(double place) { return place >= 0 && place < count; }
  static bool is_in_range(double place) { return place >= in_range - 1 && place <= 2 * in_range + 1; }

  double width;
  double inverse_width;
  double start;
};

/// How often a variable fell into each bin.
using Histogram = std::vector<double>;

struct Climate {
  /// For runs of that many steps from the validation part. An orbit is followed as far as they go.
  /// Measurements count in full.
  Climate(const Dataset& data, Truth& truth, std::size_t steps);

  std::vector<Bins> bins;
  std::vector<Histogram> histograms;
  /// The root mean square over the variables of their standard deviation late on, over that of the training
  /// part.
  double late_spread = 0;
  /// The sample after the last that counts.
  std::size_t end = 0;
};

/// In the variable's own units.
double wasserstein_distance(const Histogram& first, const Histogram& second, const Bins& bins);

/// Whether the series fails to repeat itself after any lag, by more than its noise explains. `noise` is a
/// bound on the noise's variance, as a share of the series' own.
bool is_irregular(const Dataset& data, double noise);

}  // namespace dynasweep::nets
