#include "sparse_lu.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include <boost/dynamic_bitset.hpp>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep::dynamics {
namespace {

using Bits = boost::dynamic_bitset<>;

/// Markowitz's order: each pivot is the one that can fill the fewest places. Adds those places to the rows.
std::vector<std::uint32_t> elimination_order(std::vector<Bits>& rows) {
  const std::size_t size = rows.size();
  std::vector<Bits> columns(size, Bits(size));
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) columns[j][i] = rows[i][j];
  }
  std::vector<std::uint32_t> order;
  for (Bits left = ~Bits(size); left.any();) {
    std::size_t pivot = 0, least = std::numeric_limits<std::size_t>::max();
    for (std::size_t i = left.find_first(); i != Bits::npos; i = left.find_next(i)) {
      const std::size_t fill = ((rows[i] & left).count() - 1) * ((columns[i] & left).count() - 1);
      if (fill >= least) continue;
      pivot = i;
      least = fill;
    }
    order.push_back(static_cast<std::uint32_t>(pivot));
    left.reset(pivot);
    const Bits right = rows[pivot] & left, below = columns[pivot] & left;
    for (std::size_t i = below.find_first(); i != Bits::npos; i = below.find_next(i)) rows[i] |= right;
    for (std::size_t j = right.find_first(); j != Bits::npos; j = right.find_next(j)) columns[j] |= below;
  }
  return order;
}

/// Calls `work<count>(first)` on groups of packs. A group shares the look-ups, and hides the latency of a
/// chain.
template <class Work>
void in_groups(std::size_t packs, Work work) {
  std::size_t first = 0;
  for (; first + 4 <= packs; first += 4) work.template operator()<4>(first);
  for (; first + 2 <= packs; first += 2) work.template operator()<2>(first);
  if (first < packs) work.template operator()<1>(first);
}

}  // namespace

SparseLu::SparseLu(std::size_t size, std::span<const equations::MatrixPlace> places)
    : row_of_(size), entry_of_(size) {
  std::vector<Bits> pattern(size, Bits(size));
  std::vector<std::vector<std::uint32_t>> places_by_row(size);
  for (std::size_t i = 0; i < size; ++i) pattern[i].set(i);
  for (std::uint32_t k = 0; k < places.size(); ++k) {
    if (places[k].column == size) continue;
    pattern[places[k].row].set(places[k].column);
    places_by_row[places[k].row].push_back(k);
  }
  const std::vector<std::uint32_t> order = elimination_order(pattern);
  const auto next_entry = [this] { return static_cast<std::uint32_t>(columns_.size()); };
  for (const std::uint32_t variable : order) {
    const std::uint32_t first = next_entry();
    for (const std::uint32_t column : order) {
      if (!pattern[variable][column]) continue;
      entry_of_[column] = next_entry();
      columns_.push_back(column);
    }
    for (const std::uint32_t k : places_by_row[variable])
      sources_.emplace_back(k, entry_of_[places[k].column]);
    for (std::uint32_t entry = first; entry < entry_of_[variable]; ++entry) {
      const Row& pivot = rows_[row_of_[columns_[entry]]];
      operations_ += pivot.end - pivot.diagonal;
    }
    row_of_[variable] = static_cast<std::uint32_t>(rows_.size());
    rows_.push_back({variable, first, entry_of_[variable], next_entry()});
  }
}

/// Doolittle's method, row by row. It leaves the reciprocal of each pivot on the diagonal.
template <std::size_t Packs>
void SparseLu::eliminate(Pack* factors) {
  const std::size_t stride = entries();
  for (const Row row : rows_) {
    for (std::uint32_t entry = row.first; entry < row.end; ++entry) entry_of_[columns_[entry]] = entry;
    for (std::uint32_t entry = row.first; entry < row.diagonal; ++entry) {
      const Row pivot = rows_[row_of_[columns_[entry]]];
      std::array<Pack, Packs> multipliers;
      for (std::size_t p = 0; p < Packs; ++p) {
        factors[p * stride + entry] *= factors[p * stride + pivot.diagonal];
        multipliers[p] = factors[p * stride + entry];
      }
      for (std::uint32_t source = pivot.diagonal + 1; source < pivot.end; ++source) {
        const std::uint32_t target = entry_of_[columns_[source]];
        for (std::size_t p = 0; p < Packs; ++p) {
          Pack& changed = factors[p * stride + target];
          changed = math::multiply_add(-multipliers[p], factors[p * stride + source], changed);
        }
      }
    }
    for (std::size_t p = 0; p < Packs; ++p)
      factors[p * stride + row.diagonal] = 1 / factors[p * stride + row.diagonal];
  }
}

void SparseLu::factor(std::size_t packs, const LaneTable& matrix, LaneTable& factors) {
  for (std::size_t pack = 0; pack < packs; ++pack) {
    Pack* target = factors[pack];
    const Pack* source = matrix[pack];
    std::fill_n(target, entries(), Pack{});
    for (const auto& [place, entry] : sources_) target[entry] = -source[place];
    for (const Row& row : rows_) target[row.diagonal] += 1;
  }
  in_groups(packs, [&]<std::size_t Packs>(std::size_t first) { eliminate<Packs>(factors[first]); });
}

Mask SparseLu::is_positive(const Pack* factors) const {
  Mask negative{};
  for (const Row& row : rows_) negative ^= factors[row.diagonal] < 0;
  return ~negative;
}

template <std::size_t Packs>
void SparseLu::substitute(const Pack* factors, Pack* vectors, std::size_t stride) const {
  const std::size_t size = entries();
  const std::uint32_t* columns = columns_.data();
  // The fused form is spelt out, so that a lane's bits do not depend on the size of its group.
  const auto reduced = [&](std::uint32_t variable, std::uint32_t first, std::uint32_t end) {
    std::array<Pack, Packs> sums;
    for (std::size_t p = 0; p < Packs; ++p) sums[p] = vectors[p * stride + variable];
    for (std::uint32_t entry = first; entry < end; ++entry) {
      for (std::size_t p = 0; p < Packs; ++p)
        sums[p] =
            math::multiply_add(-factors[p * size + entry], vectors[p * stride + columns[entry]], sums[p]);
    }
    return sums;
  };
  for (const Row row : rows_) {
    if (row.first == row.diagonal) continue;
    const std::array<Pack, Packs> sums = reduced(row.variable, row.first, row.diagonal);
    for (std::size_t p = 0; p < Packs; ++p) vectors[p * stride + row.variable] = sums[p];
  }
  for (std::size_t index = rows_.size(); index-- > 0;) {
    const Row row = rows_[index];
    const std::array<Pack, Packs> sums = reduced(row.variable, row.diagonal + 1, row.end);
    for (std::size_t p = 0; p < Packs; ++p)
      vectors[p * stride + row.variable] = sums[p] * factors[p * size + row.diagonal];
  }
}

void SparseLu::solve(std::size_t packs, const LaneTable& factors, Pack* vectors, std::size_t stride) const {
  in_groups(packs, [&]<std::size_t Packs>(std::size_t first) {
    substitute<Packs>(factors[first], vectors + first * stride, stride);
  });
}

}  // namespace dynasweep::dynamics
