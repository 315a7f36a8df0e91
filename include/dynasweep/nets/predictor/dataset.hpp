#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/core/random.hpp"
#include "dynasweep/core/series.hpp"
#include "dynasweep/nets/predictor/split.hpp"

namespace dynasweep::nets {

enum class InputScaling {
  standard,  ///< to mean 0 and variance 1
  range      ///< to [-1, 1]
};

/// Of one variable over the training part.
struct Spread {
  /// A constant variable has a scale of 1.
  Scaler standard;
  double lowest = 0;
  double highest = 0;
};

/// A series as examples for a one-step predictor. It holds each variable once, whatever the embedding, and
/// its scalers see only the training part.
class Dataset {
 public:
  /// Throws std::invalid_argument if a part has no examples. The series must outlive the dataset.
  Dataset(const Series& series, const InputWindow& window, Target target, InputScaling scaling,
          const SplitRule& rule = {});

  const Series& series() const { return series_; }
  const Encoding& encoding() const { return encoding_; }
  const Split& split() const { return split_; }
  const Gaps& gaps() const { return gaps_; }
  /// The mean time between two samples with no gap between them.
  double time_step() const;
  const Spread& spread(std::size_t variable) const { return spreads_[variable]; }
  std::size_t variables() const { return encoding_.variables(); }

  /// Each fills one row for each input or variable with one strip of the examples.
  void load_inputs(const Examples& examples, std::size_t strip, Strip* rows) const;
  void load_targets(const Examples& examples, std::size_t strip, Strip* rows) const;
  /// One variable, in its own units, at the present sample (0) or the next (1).
  Strip values(std::size_t variable, const Examples& examples, std::size_t strip, std::size_t ahead) const;

  /// About `count` training examples, weighted to stand for all. They are spaced by the distance that the
  /// orbit travels, so that a brief excursion is not missed.
  Examples subsample(std::size_t count, Random& random) const;

 private:
  void fit_scalers(InputScaling scaling);
  void measure_path();

  const Series& series_;
  Encoding encoding_;
  Split split_;
  Gaps gaps_;
  std::vector<Spread> spreads_;
  /// Each variable over time, and then the sine and cosine of the phase.
  std::vector<std::vector<double>> columns_;
  /// The importance of the training examples, summed up to and including each; the last is 1.
  std::vector<double> path_;
};

}  // namespace dynasweep::nets
