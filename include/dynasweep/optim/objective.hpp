#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "dynasweep/core/pack.hpp"
#include "dynasweep/optim/levenberg_marquardt.hpp"

namespace dynasweep::optim {

/// Coordinates are scaled so that a search starts within [-1, 1] in each.
struct SearchSpace {
  std::size_t size = 0;
  /// A population stays within [-bound, bound].
  double bound = 1;
  /// Whether the origin is a sensible first guess. If not, a local method starts at a random point, and
  /// Firefly searches more widely.
  bool origin_is_guess = false;
  /// The coordinates that least squares moves.
  std::vector<std::size_t> fitted;
};

/// A cost to minimise.
class Objective {
 public:
  virtual ~Objective() = default;

  virtual const SearchSpace& space() const = 0;
  /// The costs of one candidate in each lane; `x` holds a pack for each coordinate.
  virtual Pack evaluate(const Pack* x) = 0;
  /// The same cost as a function of the fitted coordinates, with the others held as in `x`.
  virtual std::unique_ptr<LeastSquaresProblem> least_squares(std::span<const double> x) = 0;
};

}  // namespace dynasweep::optim
