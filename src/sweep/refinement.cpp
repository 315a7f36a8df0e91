#include "dynasweep/sweep/refinement.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace dynasweep::sweep {
namespace {

enum class Part { corners, whole };

/// Calls `visit(cell)` for the cells of a box.
template <class Side, class Visit>
void for_each_cell(Part part, std::uint64_t first, std::span<const Side> sides, const Visit& visit) {
  if (sides.empty()) return visit(first);
  const auto [step, length] = sides.front();
  for (std::uint64_t offset = 0; offset <= length; offset += part == Part::corners ? length : 1)
    for_each_cell(part, first + offset * step, sides.subspan(1), visit);
}

/// Equal for equal outcomes, although NaN differs from itself and -0 has other bits than 0.
std::vector<std::uint64_t> bits_of(const Outcome& outcome) {
  std::vector<std::uint64_t> bits{static_cast<std::uint64_t>(outcome.status)};
  for (const double value : outcome.values)
    bits.push_back(std::bit_cast<std::uint64_t>(std::isnan(value) ? missing : value + 0.0));
  return bits;
}

}  // namespace

Refinement::Refinement(std::span<const GridAxis> axes) : axes_(axes.size()) {
  std::uint64_t cells = 1;
  std::uint64_t boxes = 1;
  for (std::size_t index = axes.size(); index-- > 0;) {
    const auto [size, stride] = axes[index];
    axes_[index] = {axes[index], stride == 1 ? size : axes[index].coarse_values() - 1, cells, boxes};
    cells *= size;
    boxes *= axes_[index].boxes;
  }
  cells_.resize(cells);
  is_open_.assign(boxes, true);
  open_boxes_.resize(boxes);
  std::iota(open_boxes_.begin(), open_boxes_.end(), std::uint64_t{0});
}

void Refinement::record(std::uint64_t cell, const Outcome& outcome) {
  const auto [place, is_new] =
      places_.try_emplace(bits_of(outcome), static_cast<std::uint32_t>(outcomes_.size()));
  if (is_new) outcomes_.push_back(outcome);
  cells_[cell].outcome = place->second;
  if (cells_[cell].is_needed) reopen(cell);
}

std::vector<std::uint64_t> Refinement::advance() {
  while (!open_boxes_.empty()) {
    const std::uint64_t box = open_boxes_.back();
    open_boxes_.pop_back();
    is_open_[box] = false;
    examine_coarse(box);
  }
  std::sort(newly_needed_.begin(), newly_needed_.end());
  return std::exchange(newly_needed_, {});
}

std::uint64_t Refinement::infer() {
  advance();
  is_inferring_ = true;
  for (std::uint64_t box = 0; box < is_open_.size(); ++box) examine_coarse(box);
  return inferred_cells_;
}

const Outcome* Refinement::inferred(std::uint64_t cell) const {
  return cells_[cell].is_inferred ? &outcomes_[cells_[cell].outcome] : nullptr;
}

void Refinement::need(std::uint64_t cell) {
  Cell& state = cells_[cell];
  if (state.is_needed) return;
  state.is_needed = true;
  if (state.outcome != 0) return reopen(cell);
  if (!state.is_expected) newly_needed_.push_back(cell);
  state.is_expected = true;
}

void Refinement::take_for(std::uint64_t cell, std::uint32_t outcome) {
  Cell& state = cells_[cell];
  if (!is_inferring_ || state.outcome != 0 || state.is_expected) return;
  state.outcome = outcome;
  state.is_inferred = true;
  ++inferred_cells_;
}

void Refinement::reopen(std::uint64_t cell, std::size_t axis, std::uint64_t box) {
  if (axis == axes_.size()) {
    if (!is_open_[box]) open_boxes_.push_back(box);
    is_open_[box] = true;
    return;
  }
  const Axis& along = axes_[axis];
  const std::uint64_t place = cell / along.cell_step % along.size;
  const std::uint64_t last = std::min(place / along.stride, along.boxes - 1);
  // A cell on the lattice belongs to the boxes on both sides.
  const std::uint64_t first = along.stride == 1 || place == 0 ? last : (place - 1) / along.stride;
  for (std::uint64_t index = first; index <= last; ++index)
    reopen(cell, axis + 1, box + index * along.box_step);
}

void Refinement::examine_coarse(std::uint64_t box) {
  std::uint64_t first = 0;
  Sides sides;
  for (const Axis& axis : axes_) {
    const std::uint64_t start = box / axis.box_step % axis.boxes * axis.stride;
    first += start * axis.cell_step;
    if (axis.stride > 1) sides.push_back({axis.cell_step, std::min(axis.stride, axis.size - 1 - start)});
  }
  examine(first, sides);
}

void Refinement::examine(std::uint64_t first, Sides& sides) {
  bool has_corners = true;
  for_each_cell<Side>(Part::corners, first, sides, [&](std::uint64_t corner) {
    need(corner);
    has_corners = has_corners && known(corner) != 0;
  });
  if (!has_corners) return;
  const std::uint32_t outcome = known(first);
  bool is_uniform = true;
  for_each_cell<Side>(Part::whole, first, sides, [&](std::uint64_t cell) {
    is_uniform = is_uniform && (known(cell) == 0 || are_alike(known(cell), outcome));
  });
  if (is_uniform) {
    if (is_inferring_)
      for_each_cell<Side>(Part::whole, first, sides, [&](std::uint64_t cell) { take_for(cell, outcome); });
  } else if (std::ranges::all_of(sides, [](const Side& side) { return side.length <= 2; })) {
    examine_smallest(first, sides);
  } else {
    examine_halves(first, sides, 0);
  }
}

void Refinement::examine_halves(std::uint64_t first, Sides& sides, std::size_t axis) {
  if (axis == sides.size()) return examine(first, sides);
  const auto [step, length] = sides[axis];
  if (length <= 2) return examine_halves(first, sides, axis + 1);
  // A power of two, so that the short boxes at the end of an axis share the lattice of the others.
  const std::uint64_t half = std::bit_floor(length - 1);
  sides[axis].length = half;
  examine_halves(first, sides, axis + 1);
  sides[axis].length = length - half;
  examine_halves(first + half * step, sides, axis + 1);
  sides[axis].length = length;
}

void Refinement::examine_smallest(std::uint64_t first, const Sides& sides) {
  std::uint64_t centre = first;
  for (const Side& side : sides) centre += side.length / 2 * side.step;
  need(centre);
  Sides face;
  examine_face(first, sides, face, known(centre));
}

/// Each cell of a smallest box is the middle of one of its corners, edges or faces. This goes through them:
/// along each of the `rest`, a face lies at one end or spans the side.
void Refinement::examine_face(std::uint64_t first, std::span<const Side> rest, Sides& face,
                              std::uint32_t centre) {
  if (!rest.empty()) {
    const Side side = rest.front();
    examine_face(first, rest.subspan(1), face, centre);
    examine_face(first + side.length * side.step, rest.subspan(1), face, centre);
    if (side.length == 1) return;
    face.push_back(side);
    examine_face(first, rest.subspan(1), face, centre);
    face.pop_back();
    return;
  }
  std::uint64_t middle = first;
  for (const Side& side : face) middle += side.step;
  const std::uint32_t outcome = known(first);
  bool is_uniform = centre == 0 || are_alike(centre, outcome);
  for_each_cell<Side>(Part::corners, first, face, [&](std::uint64_t corner) {
    is_uniform = is_uniform && are_alike(known(corner), outcome);
  });
  if (!is_uniform) {
    need(middle);
  } else if (centre != 0) {
    take_for(middle, outcome);
  }
}

}  // namespace dynasweep::sweep
