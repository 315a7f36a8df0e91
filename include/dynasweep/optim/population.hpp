#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "dynasweep/core/pack.hpp"

namespace dynasweep::optim {

/// A member's index for each lane.
using LaneMembers = std::array<std::size_t, pack_width>;

/// A vector for each member of a population, with the members across SIMD lanes.
class MemberVectors {
 public:
  MemberVectors(std::size_t members, std::size_t size) : size_(size), values_(packs_for(members) * size) {}

  Pack* pack(std::size_t index) { return values_.data() + index * size_; }
  const Pack* pack(std::size_t index) const { return values_.data() + index * size_; }
  std::span<Pack> all() { return values_; }

  double at(std::size_t member, std::size_t coordinate) const {
    return pack(member / pack_width)[coordinate][member % pack_width];
  }
  std::vector<double> get(std::size_t member) const;
  void set(std::size_t member, std::span<const double> values);
  /// Writes a pack for each coordinate, with these members in its lanes.
  void gather(const LaneMembers& members, Pack* result) const;

 private:
  std::size_t size_;
  std::vector<Pack> values_;
};

/// The best place that each member has found. Spare lanes of the last pack have an infinite cost.
class Population {
 public:
  Population(std::size_t members, std::size_t size);

  std::size_t members() const { return members_; }
  std::size_t packs() const { return costs_.size(); }

  MemberVectors& positions() { return positions_; }
  const MemberVectors& positions() const { return positions_; }
  Pack& costs(std::size_t pack) { return costs_[pack]; }
  double cost(std::size_t member) const { return costs_[member / pack_width][member % pack_width]; }

  void set(std::size_t member, std::span<const double> position, double cost);
  std::size_t best() const;
  /// Puts the members in order of rising cost.
  void sort();

 private:
  std::size_t members_;
  MemberVectors positions_;
  MemberVectors spare_;
  std::vector<Pack> costs_;
};

}  // namespace dynasweep::optim
