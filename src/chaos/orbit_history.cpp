#include "orbit_history.hpp"

#include <algorithm>
#include <cmath>

namespace dynasweep::chaos {

void Motion::append(const Motion& later) {
  lowest = std::min(lowest, later.lowest);
  highest = std::max(highest, later.highest);
  sum += later.sum;
  squares += later.squares;
  maxima += later.maxima;
  last = later.last;
  noise = later.noise;
}

void Segment::append(const Segment& later) {
  t_stop = later.t_stop;
  growth = later.growth;
  growth_integral += later.growth_integral;
  log_volume += later.log_volume;
  lost_dimensions = std::max(lost_dimensions, later.lost_dimensions);
  for (std::size_t i = 0; i < variables.size(); ++i) variables[i].append(later.variables[i]);
}

Motion OrbitHistory::motion(std::size_t variable, std::size_t first, std::size_t final) const {
  Motion whole = segments[first].variables[variable];
  for (std::size_t k = first + 1; k <= final; ++k) whole.append(segments[k].variables[variable]);
  return whole;
}

double OrbitHistory::log_volume() const {
  double sum = 0;
  for (std::size_t k = 1; k <= last(); ++k) sum += segments[k].log_volume;
  return lost_dimensions() > 0 ? -HUGE_VAL : sum;
}

std::size_t OrbitHistory::lost_dimensions() const {
  std::size_t most = 0;
  for (std::size_t k = 1; k <= last(); ++k) most = std::max(most, segments[k].lost_dimensions);
  return most;
}

std::vector<Statistics> OrbitHistory::statistics() const {
  std::vector<Statistics> all(segments.front().variables.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Motion own = motion(i, 1, last());
    all[i] = {own.lowest, own.highest, own.sum / span(), std::sqrt(std::max(0.0, own.squares / span()))};
  }
  return all;
}

void OrbitHistory::merge_pairs() {
  for (std::size_t pair = 1; 2 * pair <= last(); ++pair) {
    segments[2 * pair - 1].append(segments[2 * pair]);
    std::swap(segments[pair], segments[2 * pair - 1]);
  }
  segments.resize(1 + segments.size() / 2);
}

Segment& OrbitHistory::slide() {
  segments[0].append(segments[1]);
  std::rotate(segments.begin() + 1, segments.begin() + 2, segments.end());
  return segments.back();
}

}  // namespace dynasweep::chaos
