#include "dynasweep/optim/population.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace dynasweep::optim {

std::vector<double> MemberVectors::get(std::size_t member) const {
  std::vector<double> values(size_);
  for (std::size_t index = 0; index < size_; ++index) values[index] = at(member, index);
  return values;
}

void MemberVectors::set(std::size_t member, std::span<const double> values) {
  for (std::size_t index = 0; index < size_; ++index) {
    pack(member / pack_width)[index][member % pack_width] = values[index];
  }
}

void MemberVectors::gather(const LaneMembers& members, Pack* result) const {
  std::array<const double*, pack_width> sources{};
  for (std::size_t lane = 0; lane < pack_width; ++lane) {
    sources[lane] =
        reinterpret_cast<const double*>(pack(members[lane] / pack_width)) + members[lane] % pack_width;
  }
  for (std::size_t index = 0, size = size_; index < size; ++index) {
    Pack gathered{};
    for (std::size_t lane = 0; lane < pack_width; ++lane) gathered[lane] = sources[lane][index * pack_width];
    result[index] = gathered;
  }
}

Population::Population(std::size_t members, std::size_t size)
    : members_(members),
      positions_(members, size),
      spare_(members, size),
      costs_(packs_for(members), broadcast(std::numeric_limits<double>::infinity())) {}

void Population::set(std::size_t member, std::span<const double> position, double cost) {
  positions_.set(member, position);
  costs_[member / pack_width][member % pack_width] = cost;
}

std::size_t Population::best() const {
  std::size_t best = 0;
  for (std::size_t member = 1; member < members_; ++member) {
    if (cost(member) < cost(best)) best = member;
  }
  return best;
}

void Population::sort() {
  // The index breaks ties, which keeps the spare lanes last.
  std::vector<std::pair<double, std::size_t>> order(packs() * pack_width);
  for (std::size_t member = 0; member < order.size(); ++member) order[member] = {cost(member), member};
  std::sort(order.begin(), order.end());
  for (std::size_t pack = 0; pack < packs(); ++pack) {
    LaneMembers sources{};
    for (std::size_t lane = 0; lane < pack_width; ++lane) {
      costs_[pack][lane] = order[pack * pack_width + lane].first;
      sources[lane] = order[pack * pack_width + lane].second;
    }
    positions_.gather(sources, spare_.pack(pack));
  }
  std::swap(positions_, spare_);
}

}  // namespace dynasweep::optim
