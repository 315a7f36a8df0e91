#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/core/random.hpp"
#include "dynasweep/core/series.hpp"
#include "dynasweep/nets/predictor/encoding.hpp"

namespace dynasweep::nets {

/// Examples, each named by its present sample: all from `first` on, or only the `picks`.
struct Examples {
  std::size_t first = 0;
  std::size_t count = 0;
  std::vector<std::size_t> picks;
  /// For each pick, the number of examples that it stands for.
  std::vector<double> weights;

  std::size_t strips() const { return optim::strips_for(count); }
  std::size_t sample(std::size_t index) const { return picks.empty() ? first + index : picks[index]; }
  /// 0 in the lanes after the last example, which repeat it.
  Strip weights_of(std::size_t strip) const;
};

/// The first 70% of a series, the next 15% and the rest. No example uses samples from two parts.
struct Split {
  Examples training;
  Examples validation;
  Examples test;
};

/// A part that is too short for the window has no examples.
Split split_in_time(std::size_t samples, const InputWindow& window);

/// The shortest series that gives each part an example.
std::size_t fewest_samples(const InputWindow& window);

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
  Dataset(const Series& series, const InputWindow& window, Target target, InputScaling scaling);

  const Series& series() const { return series_; }
  const Encoding& encoding() const { return encoding_; }
  const Split& split() const { return split_; }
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
  std::vector<Spread> spreads_;
  /// Each variable over time, and then the sine and cosine of the phase.
  std::vector<std::vector<double>> columns_;
  /// The importance of the training examples, summed up to and including each; the last is 1.
  std::vector<double> path_;
};

}  // namespace dynasweep::nets
