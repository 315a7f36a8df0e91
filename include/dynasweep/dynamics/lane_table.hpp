#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/core/pack.hpp"

namespace dynasweep {

/// `width` numbers for each lane, stored pack after pack as a Field reads them.
class LaneTable {
 public:
  LaneTable(std::size_t packs, std::size_t width) : width_(width), packs_(packs * width) {}

  std::size_t width() const { return width_; }
  Pack* operator[](std::size_t pack) { return packs_.data() + pack * width_; }
  const Pack* operator[](std::size_t pack) const { return packs_.data() + pack * width_; }
  std::vector<Pack>& all() { return packs_; }
  const std::vector<Pack>& all() const { return packs_; }

  double get(std::size_t lane, std::size_t index = 0) const {
    return (*this)[lane / pack_width][index][lane % pack_width];
  }
  void set(std::size_t lane, std::size_t index, double value) {
    (*this)[lane / pack_width][index][lane % pack_width] = value;
  }

  /// Read or write a run of one lane's numbers.
  void read(std::size_t lane, std::span<double> values, std::size_t first = 0) const {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = get(lane, first + i);
  }
  void write(std::size_t lane, std::span<const double> values, std::size_t first = 0) {
    for (std::size_t i = 0; i < values.size(); ++i) set(lane, first + i, values[i]);
  }

  void fill(std::size_t lane, double value) {
    for (std::size_t i = 0; i < width_; ++i) set(lane, i, value);
  }

  /// Takes the first `width()` numbers of a lane of `source`, which may be this table.
  void copy_lane(std::size_t lane, const LaneTable& source, std::size_t source_lane) {
    for (std::size_t i = 0; i < width_; ++i) set(lane, i, source.get(source_lane, i));
  }
  void resize(std::size_t packs) { packs_.resize(packs * width_); }

 private:
  std::size_t width_;
  std::vector<Pack> packs_;
};

/// A view of a table whose packs each hold a struct of nothing but Packs.
template <class State>
class LaneState {
 public:
  static constexpr std::size_t width = sizeof(State) / sizeof(Pack);

  explicit LaneState(LaneTable& table) : table_(&table) {}

  State& operator[](std::size_t pack) const { return *reinterpret_cast<State*>((*table_)[pack]); }
  double get(std::size_t lane, Pack State::*field) const {
    return ((*this)[lane / pack_width].*field)[lane % pack_width];
  }
  void set(std::size_t lane, Pack State::*field, double value) const {
    ((*this)[lane / pack_width].*field)[lane % pack_width] = value;
  }
  void clear(std::size_t lane) const { table_->fill(lane, 0); }

 private:
  LaneTable* table_;
};

inline bool any(Mask mask) { return lane_bits(mask) != 0; }

/// Set in this lane of its pack alone.
inline Mask only_lane(std::size_t lane) {
  Mask mask{};
  mask[lane % pack_width] = -1;
  return mask;
}

/// Copies `count` packs, in the lanes of the mask.
inline void copy_where(Mask mask, const Pack* from, Pack* to, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) to[i] = mask ? from[i] : to[i];
}

/// Calls `visit(lane)` for each lane of the pack in which the mask is set.
template <class Visit>
void for_each_lane(std::size_t pack, Mask mask, Visit&& visit) {
  for (unsigned bits = lane_bits(mask); bits != 0; bits &= bits - 1) {
    visit(pack * pack_width + static_cast<std::size_t>(__builtin_ctz(bits)));
  }
}

}  // namespace dynasweep
