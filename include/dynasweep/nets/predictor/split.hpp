#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "dynasweep/nets/predictor/encoding.hpp"

namespace dynasweep::nets {

/// Examples, each named by its present sample: all from `first` on, or only the `picks`, which rise.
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
  /// One of that many consecutive blocks of about equal size, without weights.
  Examples block(std::size_t index, std::size_t blocks) const;
};

/// The samples of a series that follow a gap, rising. Between two gaps lies a stretch.
struct Gaps {
  std::vector<std::size_t> samples;

  std::size_t stretch_start(std::size_t sample) const;
  /// The first sample after the next gap, or `size` if that comes sooner.
  std::size_t stretch_end(std::size_t sample, std::size_t size) const;
};

struct SplitRule {
  /// For training, validation and the test, from the series' start: shares if they are below 1, or else
  /// counts.
  std::array<double, 3> parts{0.7, 0.15, 0.15};
  Gaps gaps;
  /// How many samples after a gap are not scored, so that models that look back by up to this many are scored
  /// alike. By default the gaps decide.
  std::optional<std::size_t> lookback;
};

/// An example's present and next sample are in its own part. Its earlier inputs may reach into the part
/// before, so the targets that are scored do not depend on the window. No example crosses a gap.
struct Split {
  Examples training;
  Examples validation;
  Examples test;
  /// The samples in the training part.
  std::size_t training_samples = 0;

  bool is_usable() const { return training.count > 0 && validation.count > 0 && test.count > 0; }
};

Split split_in_time(std::size_t samples, const InputWindow& window, const SplitRule& rule = {});

}  // namespace dynasweep::nets
