#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "dynasweep/core/value.hpp"

namespace dynasweep {

/// How many segments follow the transient in the history of an orbit that reached its horizon.
inline constexpr std::size_t segment_count = 16;

/// What one orbit did between two marks.
struct Segment {
  double t_stop = 0;
  /// The log of each tangent's growth, from the start to `t_stop`.
  Numbers growth;
  /// The range of each variable within the segment.
  Numbers lowest, highest;
};

/// How an orbit came back to a state that it had passed.
struct Return {
  /// The passes through the plane across the flow at that state.
  std::size_t passes = 0;
  /// The least distance at a pass, in units of the orbit's extent.
  double closest = std::numeric_limits<double>::infinity();
  /// The variables that wind as angles, and were compared modulo their periods.
  std::vector<std::size_t> angles;
};

/// A summary of an orbit whose size does not grow with the horizon.
struct OrbitHistory {
  /// The first is the transient, which may be empty. The others split the rest of the time about evenly.
  std::vector<Segment> segments;
  /// One for each late stretch of the orbit, in order.
  std::vector<Return> returns;
  /// Averages over the time after the transient.
  double divergence = 0;
  Numbers mean_squares;
  /// The mean MEGNO of Cincotta, Giordano and Simo (2003), from the start.
  double megno = 0;
  /// The most surfaces that the orbit slid along at once, after the transient. As many exponents are
  /// infinite.
  std::size_t lost_dimensions = 0;
  double t_start = 0;

  double span() const { return segments.back().t_stop - segments.front().t_stop; }
  /// The mean growth rate of a tangent between the ends of two segments.
  double rate(std::size_t tangent, std::size_t from, std::size_t to) const;
  /// The range of a variable over the segments `first` to `last`, both included.
  double lowest(std::size_t variable, std::size_t first, std::size_t last) const;
  double highest(std::size_t variable, std::size_t first, std::size_t last) const;
  double range(std::size_t variable, std::size_t first, std::size_t last) const {
    return highest(variable, first, last) - lowest(variable, first, last);
  }
  /// The widest range of any variable over those segments.
  double extent(std::size_t first, std::size_t last) const;
};

}  // namespace dynasweep
