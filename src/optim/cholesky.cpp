#include "dynasweep/optim/cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace dynasweep::optim {
namespace {

constexpr std::size_t width = Strip::width;
/// This many panels are eliminated together, so that a large factor is read from memory once for all of them.
constexpr std::size_t panels_in_group = 4;

}  // namespace

Cholesky::Cholesky(std::size_t size)
    : size_(size), panels_(panel_start(strips_for(size))), inverse_diagonal_(size) {}

std::size_t Cholesky::rows_of(std::size_t panel) const { return std::min(width, size_ - panel * width); }

void Cholesky::load(std::span<const double> lower, double shift) {
  const std::size_t count = strips_for(size_);
  for (std::size_t column = 0; column < size_; ++column) {
    for (std::size_t panel = column / width; panel < count; ++panel) {
      Strip& strip = panels_[panel_start(panel) + column];
      const double* source = &lower[column * size_ + panel * width];
      if (panel > column / width && rows_of(panel) == width) {
        std::memcpy(&strip, source, sizeof strip);
        continue;
      }
      const std::size_t first = panel == column / width ? column % width : 0;
      strip = {};
      std::copy(source + first, source + rows_of(panel), strip.lanes() + first);
      if (panel == column / width) strip.lanes()[first] += shift;
    }
  }
}

/// Finishes the columns of one panel that have their diagonal in `pivot_panel`.
bool Cholesky::eliminate(std::size_t panel, std::size_t pivot_panel) {
  Strip* columns = &panels_[panel_start(panel)];
  const Strip* pivots = &panels_[panel_start(pivot_panel)];
  const std::size_t end = pivot_panel * width + rows_of(pivot_panel);
  for (std::size_t first = pivot_panel * width; first < end; first += pack_width) {
    const std::size_t count = std::min(pack_width, end - first);
    multiply({pivots->lanes() + first % width, count, first, 1, width}, columns, Update::subtract,
             columns + first);
    for (std::size_t j = first; j < first + count; ++j) {
      Strip column = columns[j];
      for (std::size_t k = first; k < j; ++k) column = column - columns[k] * pivots[k].lanes()[j % width];
      if (panel == pivot_panel) {
        columns[j] = column;
        const double pivot = columns[j].lanes()[j % width];
        if (!(pivot > 0)) return false;
        inverse_diagonal_[j] = 1 / std::sqrt(pivot);
      }
      columns[j] = column * inverse_diagonal_[j];
    }
  }
  return true;
}

bool Cholesky::factorise(std::span<const double> lower, double shift, const StopFlag& stop) {
  load(lower, shift);
  const std::size_t count = strips_for(size_);
  for (std::size_t group = 0; group < count; group += panels_in_group) {
    const std::size_t end = std::min(group + panels_in_group, count);
    for (std::size_t pivot_panel = 0; pivot_panel < end; ++pivot_panel) {
      stop.throw_if_requested();
      for (std::size_t panel = std::max(group, pivot_panel); panel < end; ++panel) {
        if (!eliminate(panel, pivot_panel)) return false;
      }
    }
  }
  return true;
}

void Cholesky::solve(std::span<double> b) const {
  const std::size_t count = strips_for(size_);
  for (std::size_t panel = 0; panel < count; ++panel) {
    const Strip* columns = &panels_[panel_start(panel)];
    const std::size_t first = panel * width;
    const std::size_t rows = rows_of(panel);
    Strip rest{};
    std::copy_n(&b[first], rows, rest.lanes());
    for (std::size_t j = 0; j < first + rows; ++j) {
      if (j >= first) b[j] = rest.lanes()[j - first] * inverse_diagonal_[j];
      rest = rest - columns[j] * b[j];
    }
  }
  for (std::size_t panel = count; panel-- > 0;) {
    const Strip* columns = &panels_[panel_start(panel)];
    const std::size_t first = panel * width;
    Strip solved{};
    for (std::size_t j = first + rows_of(panel); j-- > first;) {
      solved.lanes()[j - first] = b[j] *= inverse_diagonal_[j];
      for (std::size_t k = first; k < j; ++k) b[k] -= columns[k].lanes()[j - first] * b[j];
    }
    solved = solved * -1.0;
    add_dot_products({&solved, 1, 0}, {columns, first, 0}, 1, b.data(), 0);
  }
}

}  // namespace dynasweep::optim
