#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/optim/strip.hpp"

namespace dynasweep::nets {

/// One layer's part of J'J, taken to be the Kronecker product of the second moments of its signals and of its
/// inputs. In the eigenvectors of the two it is diagonal, so it is cheap to invert for any damping.
class KroneckerProduct {
 public:
  /// Both matrices are symmetric, and given in full.
  KroneckerProduct(std::size_t units, std::span<const double> signal_moments, std::size_t inputs,
                   std::span<const double> input_moments);

  /// Adds (product + damping I)^-1 b to the result. In both, one unit's inputs lie `stride` after the last's.
  void add_solution(const double* b, std::size_t stride, double damping, double* result);

 private:
  std::size_t units_;
  std::size_t inputs_;
  /// The signals' eigenvectors, one after another.
  std::vector<double> unit_basis_;
  std::vector<double> unit_values_;
  /// The inputs' eigenvectors lie across the lanes: strip after strip, a row for each input.
  std::vector<optim::Strip> input_basis_;
  std::vector<optim::Strip> input_values_;
  std::vector<optim::Strip> outer_;
  std::vector<optim::Strip> inner_;
};

}  // namespace dynasweep::nets
