#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/core/value.hpp"
#include "graph.hpp"

namespace dynasweep::equations {

/// The other levels than zero that a self-limiting variable can near but never pass: 1 for p' = p (1 - p) g,
/// or K for N' = N (1 - N/K) g. Near one, the variable has too few digits to say how near.
class Ceilings {
 public:
  Ceilings() = default;
  /// Rewrites the slopes, so that each such variable counts from an origin that an input gives. The new
  /// inputs are the parameters from `first_input` on.
  Ceilings(Graph& written, NodeIds& slopes, std::size_t first_input);

  /// One for each ceiling.
  std::span<const std::size_t> variables() const { return variables_; }
  std::size_t input_count() const { return 2 * variables_.size(); }
  /// As the methods of `Flow`.
  Numbers levels(std::span<const double> inputs) const;
  void set_origins(std::span<const double> origins, std::span<double> inputs) const;

 private:
  /// For each ceiling, a and b of its factor a + b x.
  Numbers coefficients(std::span<const double> inputs) const;

  std::size_t dimension_ = 0, first_input_ = 0;
  std::vector<std::size_t> variables_;
  ScalarProgram coefficients_;
};

}  // namespace dynasweep::equations
