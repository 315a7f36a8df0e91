#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/core/stop.hpp"
#include "dynasweep/optim/strip.hpp"

namespace dynasweep::optim {

/// Solves (A + shift I) x = b for a symmetric A. Unlike Eigen's LLT it stores only the triangle, can be
/// interrupted, and gives the same bits whatever the caches.
class Cholesky {
 public:
  explicit Cholesky(std::size_t size);

  /// `lower` holds element (i, j) of A, i >= j, at i + j * size. False unless A + shift I is positive
  /// definite.
  bool factorise(std::span<const double> lower, double shift, const StopFlag& stop = never_stop);
  /// Replaces b with x.
  void solve(std::span<double> b) const;

 private:
  /// A panel is `Strip::width` rows of the factor, one strip for each column up to the diagonal.
  static std::size_t panel_start(std::size_t panel) { return Strip::width * panel * (panel + 1) / 2; }
  std::size_t rows_of(std::size_t panel) const;
  void load(std::span<const double> lower, double shift);
  bool eliminate(std::size_t panel, std::size_t pivot_panel);

  std::size_t size_;
  std::vector<Strip> panels_;
  std::vector<double> inverse_diagonal_;
};

}  // namespace dynasweep::optim
