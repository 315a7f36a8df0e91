#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "dynasweep/dynamics/reference.hpp"
#include "dynasweep/nets/lenn/solution.hpp"

namespace dynasweep::nets {

/// A solution against the reference, as far as the solution goes.
struct LennErrors {
  /// Over all variables and all steps of the reference.
  double max_error = 0;
  /// The last step of the reference up to which every error is within the limit.
  double t_trusted = 0;
  /// The first variable to pass the limit, if one does.
  std::optional<std::size_t> first_astray;
  /// For each variable, over the requested times.
  std::vector<double> mse;
  /// Theil's inequality coefficient.
  std::vector<double> tic;
  /// Rows of t, the solution, the reference and the absolute error.
  std::vector<double> table;
};

/// `limit` is relative to each variable's own size: its largest magnitude, or less where it has fallen far
/// without changing sign. The table takes every `stride`-th requested time.
LennErrors measure_errors(const System& system, const LennSolution& solution, const ReferenceOrbit& reference,
                          double limit, std::size_t stride);

}  // namespace dynasweep::nets
