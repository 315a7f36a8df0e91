#include "dynasweep/chaos/orbit_history.hpp"

#include <algorithm>

namespace dynasweep {

double OrbitHistory::rate(std::size_t tangent, std::size_t from, std::size_t to) const {
  return (segments[to].growth[tangent] - segments[from].growth[tangent]) /
         (segments[to].t_stop - segments[from].t_stop);
}

double OrbitHistory::lowest(std::size_t variable, std::size_t first, std::size_t last) const {
  double value = segments[first].lowest[variable];
  for (std::size_t i = first + 1; i <= last; ++i) value = std::min(value, segments[i].lowest[variable]);
  return value;
}

double OrbitHistory::highest(std::size_t variable, std::size_t first, std::size_t last) const {
  double value = segments[first].highest[variable];
  for (std::size_t i = first + 1; i <= last; ++i) value = std::max(value, segments[i].highest[variable]);
  return value;
}

double OrbitHistory::extent(std::size_t first, std::size_t last) const {
  double widest = 0;
  for (std::size_t variable = 0; variable < segments[first].lowest.size(); ++variable) {
    widest = std::max(widest, range(variable, first, last));
  }
  return widest;
}

}  // namespace dynasweep
