#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "dynasweep/core/schema.hpp"
#include "dynasweep/sweep/refine.hpp"

namespace dynasweep::sweep {

/// What a computed cell shares with its neighbours unless a border lies between them.
struct Outcome {
  Status status = Status::pending;
  /// Of the refined columns; they may be `missing`.
  Numbers values;
};

/// The rule of `refine`: which cells of a grid must be computed, and what the others are taken to be.
///
/// A coarse lattice cuts the grid into boxes, whose corners are needed. A box is halved along each axis if
/// the needed cells in it, those on its faces included, differ. So a border that one box finds is followed
/// into the next. A box that is too small to halve again needs its centre, and each cell that lies between
/// corners unlike that centre.
///
/// A result can only add to the needed cells, and only those have a say. So they end up the same in whatever
/// order results arrive, and whatever else has been computed. Archives store no inferred value: their readers
/// apply this rule again, so a change to it needs a new attribute there.
///
/// A round takes time only for the coarse boxes that gained a result.
class Refinement {
 public:
  static constexpr std::size_t bytes_per_cell = 4;

  explicit Refinement(std::span<const GridAxis> axes);

  /// Takes the result of any cell, needed or not.
  void record(std::uint64_t cell, const Outcome& outcome);
  /// Notes that the cell will be computed anyway, so it is neither asked for nor inferred.
  void expect(std::uint64_t cell) { cells_[cell].is_expected = true; }
  /// The cells, rising, that the results so far call for and that are not expected yet. They then are.
  std::vector<std::uint64_t> advance();

  /// Works out the cells that need no computing, and counts them. Nothing may be recorded afterwards. While
  /// needed cells lack their results, some of these may yet turn out to be needed.
  std::uint64_t infer();
  /// Null unless `infer` has given the cell an outcome.
  const Outcome* inferred(std::uint64_t cell) const;

 private:
  struct Cell {
    /// A place in `outcomes_`, or 0 for none.
    std::uint32_t outcome : 29 = 0;
    std::uint32_t is_needed : 1 = false;
    std::uint32_t is_expected : 1 = false;
    std::uint32_t is_inferred : 1 = false;
  };
  static_assert(sizeof(Cell) == bytes_per_cell);
  struct Axis : GridAxis {
    std::uint64_t boxes = 1;
    /// From one cell to the next along the axis, and from one coarse box to the next.
    std::uint64_t cell_step = 1;
    std::uint64_t box_step = 1;
  };
  /// A box's extent along one axis: the cells at 0, `step`, and so on up to `length * step`.
  struct Side {
    std::uint64_t step = 1;
    std::uint64_t length = 1;
  };
  using Sides = std::vector<Side>;

  /// The cell's outcome if the rule may use it, and else 0.
  std::uint32_t known(std::uint64_t cell) const { return cells_[cell].is_needed ? cells_[cell].outcome : 0; }
  /// An `error` says nothing about its neighbours, so it is like no other cell.
  bool are_alike(std::uint32_t a, std::uint32_t b) const {
    return a == b && outcomes_[a].status != Status::error;
  }
  void need(std::uint64_t cell);
  void take_for(std::uint64_t cell, std::uint32_t outcome);
  /// Queues the coarse boxes that hold the cell.
  void reopen(std::uint64_t cell, std::size_t axis = 0, std::uint64_t box = 0);

  void examine_coarse(std::uint64_t box);
  void examine(std::uint64_t first, Sides& sides);
  void examine_halves(std::uint64_t first, Sides& sides, std::size_t axis);
  void examine_smallest(std::uint64_t first, const Sides& sides);
  void examine_face(std::uint64_t first, std::span<const Side> rest, Sides& face, std::uint32_t centre);

  std::vector<Axis> axes_;
  std::vector<Cell> cells_;
  std::vector<Outcome> outcomes_{Outcome{}};
  /// By the bits of an outcome.
  std::map<std::vector<std::uint64_t>, std::uint32_t> places_;
  /// The coarse boxes to examine, and for each box whether it is among them.
  std::vector<std::uint64_t> open_boxes_;
  std::vector<bool> is_open_;
  std::vector<std::uint64_t> newly_needed_;
  bool is_inferring_ = false;
  std::uint64_t inferred_cells_ = 0;
};

}  // namespace dynasweep::sweep
