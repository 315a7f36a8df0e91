#include "dynasweep/sweep/point_set.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include <boost/random/sobol.hpp>

namespace dynasweep::sweep {
namespace {

/// Random bits addressed by three numbers, so that any draw can be made without those before it.
std::uint64_t random_bits(std::uint64_t seed, std::uint64_t coordinate, std::uint64_t draw) {
  const std::array<std::uint64_t, 3> address{seed, coordinate, draw};
  return checksum_of(std::as_bytes(std::span(address)));
}

double place_in(const SampledRange& range, std::uint64_t bits) {
  const double fraction = std::ldexp(static_cast<double>(bits >> 11), -53);
  return range.logarithmic ? range.from * std::pow(range.to / range.from, fraction)
                           : std::lerp(range.from, range.to, fraction);
}

}  // namespace

void PointSet::add_axis(std::vector<std::size_t> coordinates, Numbers values) {
  if (coordinates.empty() || values.empty() || values.size() % coordinates.size() != 0) {
    throw std::invalid_argument("an axis needs a whole number of rows");
  }
  if (values.size() > coordinates.size()) {
    axes_.push_back({std::move(coordinates), std::move(values)});
    return;
  }
  // A default that is written out then leaves the fingerprint as it was.
  for (std::size_t i = 0; i < coordinates.size(); ++i) defaults_[coordinates[i]] = values[i];
}

void PointSet::add_grid_axis(std::size_t coordinate, Numbers values) {
  const bool is_ordered =
      std::is_sorted(values.begin(), values.end()) || std::is_sorted(values.rbegin(), values.rend());
  const bool varies = values.size() > 1;
  add_axis({coordinate}, std::move(values));
  if (varies) axes_.back().is_ordered = is_ordered;
}

void PointSet::set_sample(Sample sample) {
  if (sample.count == 0 || sample.ranges.empty())
    throw std::invalid_argument("a sample needs a count and ranges");
  sample_ = std::move(sample);
}

std::uint64_t PointSet::size() const {
  std::uint64_t points = sample_.count;
  for (const Axis& axis : axes_) points *= axis.steps();
  return points;
}

void PointSet::fill(std::uint64_t first, std::span<double> coordinates) const {
  for (std::size_t start = 0; start < coordinates.size(); start += width()) {
    std::copy(defaults_.begin(), defaults_.end(), &coordinates[start]);
    std::uint64_t rest = (first + start / width()) / sample_.count;
    for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
      const std::size_t steps = axis->steps();
      const double* value = &axis->values[rest % steps * axis->coordinates.size()];
      for (const std::size_t coordinate : axis->coordinates) coordinates[start + coordinate] = *value++;
      rest /= steps;
    }
  }
  if (!sample_.ranges.empty()) fill_sample(first, coordinates);
  for (std::size_t start = 0; start < coordinates.size(); start += width()) {
    for (const Tie& tie : ties_) coordinates[start + tie.follower] = coordinates[start + tie.leader];
  }
}

void PointSet::fill_sample(std::uint64_t first, std::span<double> coordinates) const {
  boost::random::sobol sobol(sample_.ranges.size());
  for (std::size_t start = 0; start < coordinates.size(); start += width()) {
    const std::uint64_t draw = (first + start / width()) % sample_.count;
    // Boost leaves out the sequence's first point, the origin, without which 2^n points are not balanced.
    if (draw == 1 || (start == 0 && draw > 0)) sobol.seed(draw - 1);
    for (const SampledRange& range : sample_.ranges) {
      // For Sobol the seed gives a digital shift, which keeps the balance.
      const std::uint64_t bits =
          sample_.method == SampleMethod::sobol
              ? (draw == 0 ? 0 : sobol()) ^ random_bits(sample_.seed, range.coordinate, 0)
              : random_bits(sample_.seed, range.coordinate, draw + 1);
      coordinates[start + range.coordinate] = place_in(range, bits);
    }
  }
}

std::vector<GridAxis> PointSet::grid() const {
  std::vector<GridAxis> grid;
  for (const Axis& axis : axes_)
    grid.push_back(axis.is_ordered ? refined_axis(axis.steps()) : GridAxis{axis.steps()});
  grid.push_back({sample_.count});
  return grid;
}

Digest PointSet::fingerprint() const {
  Hasher hasher;
  hasher.reals(defaults_).integer(axes_.size());
  for (const Axis& axis : axes_) {
    hasher.integer(axis.coordinates.size()).digest(digest_of(std::as_bytes(std::span(axis.values))));
    for (const std::size_t coordinate : axis.coordinates) hasher.integer(coordinate);
  }
  hasher.integer(static_cast<std::uint64_t>(sample_.method)).integer(sample_.count).integer(sample_.seed);
  hasher.integer(sample_.ranges.size());
  for (const SampledRange& range : sample_.ranges) {
    hasher.integer(range.coordinate).real(range.from).real(range.to).integer(range.logarithmic ? 1 : 0);
  }
  for (const Tie& tie : ties_) hasher.integer(tie.follower).integer(tie.leader);
  return hasher.finish();
}

}  // namespace dynasweep::sweep
