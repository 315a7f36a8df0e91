#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "dynasweep/core/hash.hpp"
#include "dynasweep/core/value.hpp"
#include "dynasweep/sweep/refine.hpp"

namespace dynasweep::sweep {

enum class SampleMethod { sobol, random };

struct SampledRange {
  std::size_t coordinate = 0;
  double from = 0;
  double to = 1;
  bool logarithmic = false;
};

/// Raising `count` keeps the earlier draws.
struct Sample {
  SampleMethod method = SampleMethod::sobol;
  std::uint64_t count = 0;
  std::uint64_t seed = 0;
  std::vector<SampledRange> ranges;
};

/// The points of a study: the product of its axes, never built in memory. A point's coordinates are its
/// parameters and then its initial state. The axis added last varies fastest, and the sample faster still.
class PointSet {
 public:
  PointSet() = default;
  /// One point, whose coordinates stand wherever no axis sets them.
  explicit PointSet(Numbers defaults) : defaults_(std::move(defaults)) {}

  /// An axis that sets several coordinates together: `values` holds a row for each of its steps.
  void add_axis(std::vector<std::size_t> coordinates, Numbers values);
  /// An axis of one coordinate. If its values rise or fall throughout, `refine` may infer along it.
  void add_grid_axis(std::size_t coordinate, Numbers values);
  void set_sample(Sample sample);
  /// Makes `follower` equal `leader`. Ties apply in the order given.
  void tie(std::size_t follower, std::size_t leader) { ties_.push_back({follower, leader}); }

  /// The caller keeps the product of the axes within the limit on tasks.
  std::uint64_t size() const;
  std::size_t width() const { return defaults_.size(); }
  /// Writes the points from `first` on, one after another, until `coordinates` is full.
  void fill(std::uint64_t first, std::span<double> coordinates) const;
  /// The axes, the slowest first, with the strides that `refine` gives them.
  std::vector<GridAxis> grid() const;
  /// Equal for sets that were built alike.
  Digest fingerprint() const;

 private:
  struct Axis {
    std::vector<std::size_t> coordinates;
    Numbers values;
    bool is_ordered = false;
    std::size_t steps() const { return values.size() / coordinates.size(); }
  };
  struct Tie {
    std::size_t follower;
    std::size_t leader;
  };

  void fill_sample(std::uint64_t first, std::span<double> coordinates) const;

  Numbers defaults_;
  std::vector<Axis> axes_;
  Sample sample_{.count = 1};
  std::vector<Tie> ties_;
};

}  // namespace dynasweep::sweep
