#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "dynasweep/dynamics/lane_table.hpp"
#include "dynasweep/equations/field.hpp"

namespace dynasweep::dynamics {

/// Solves (I - A) x = b in every lane, for matrices A of one sparsity pattern. Lanes cannot each pivot in
/// their own way, so the order of elimination is chosen once, to keep the factors sparse. That is safe where
/// A is a step times a Jacobian: a small pivot shows in the step's error, and a shorter step removes it.
class SparseLu {
 public:
  /// Places in the column `size` are no part of A.
  SparseLu(std::size_t size, std::span<const equations::MatrixPlace> places);

  /// How many numbers the factors take.
  std::size_t entries() const { return columns_.size(); }
  /// The multiply-adds of one factorisation.
  std::size_t operations() const { return operations_; }

  /// `matrix` has an entry for each place.
  void factor(std::size_t packs, const LaneTable& matrix, LaneTable& factors);
  /// Where det(I - A) is positive, as it is for a short step.
  Mask is_positive(const Pack* factors) const;
  /// Replaces b by x. Pack p has its vector at `vectors + p * stride`.
  void solve(std::size_t packs, const LaneTable& factors, Pack* vectors, std::size_t stride) const;

 private:
  /// Its entries are in the order of elimination.
  struct Row {
    std::uint32_t variable, first, diagonal, end;
  };

  template <std::size_t Packs>
  void eliminate(Pack* factors);
  template <std::size_t Packs>
  void substitute(const Pack* factors, Pack* vectors, std::size_t stride) const;

  /// In the order of elimination.
  std::vector<Row> rows_;
  std::vector<std::uint32_t> row_of_;
  /// The variable of each entry's column.
  std::vector<std::uint32_t> columns_;
  /// Pairs of a place and its entry.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> sources_;
  /// For the row in hand, the entry of each column.
  std::vector<std::uint32_t> entry_of_;
  std::size_t operations_ = 0;
};

}  // namespace dynasweep::dynamics
