#pragma once

#include <cstddef>
#include <vector>

#include "dynasweep/chaos/regime.hpp"

namespace dynasweep::chaos {

/// What one variable did over some time.
struct Motion {
  double lowest = 0, highest = 0;
  /// Integrals over the time.
  double sum = 0, squares = 0;
  double maxima = 0;
  /// Its value at the end, and the error that it was allowed there.
  double last = 0, noise = 0;

  double range() const { return highest - lowest; }
  void append(const Motion& later);
};

/// What one orbit did between two marks.
struct Segment {
  double t_stop = 0;
  /// The log of each tangent's growth, from the start to `t_stop`.
  Numbers growth;
  /// The integral of the first of those over the segment.
  double growth_integral = 0;
  /// The log of the growth of volume within the segment.
  double log_volume = 0;
  /// The most surfaces that the orbit slid along at once. As many exponents are infinite.
  std::size_t lost_dimensions = 0;
  std::vector<Motion> variables;

  void append(const Segment& later);
};

/// A summary of an orbit whose size does not grow with its time. Mark k is the end of segment k.
struct OrbitHistory {
  double t_start = 0;
  /// The first is the transient, which may be empty. The others make up the window that is judged.
  std::vector<Segment> segments;

  std::size_t last() const { return segments.size() - 1; }
  double elapsed(std::size_t mark) const { return segments[mark].t_stop - t_start; }
  double span() const { return elapsed(last()) - elapsed(0); }
  /// Over the segments `first` to `final`, both included.
  Motion motion(std::size_t variable, std::size_t first, std::size_t final) const;
  /// The log growth of a tangent between two marks.
  double growth(std::size_t from, std::size_t to, std::size_t tangent = 0) const {
    return segments[to].growth[tangent] - segments[from].growth[tangent];
  }
  double rate(std::size_t from, std::size_t to, std::size_t tangent = 0) const {
    return growth(from, to, tangent) / (elapsed(to) - elapsed(from));
  }
  /// These are of the window.
  double log_volume() const;
  std::size_t lost_dimensions() const;
  std::vector<Statistics> statistics() const;

  /// Halves the number of segments in the window.
  void merge_pairs();
  /// Moves the window's first segment into the transient, and returns the room that it leaves at the end.
  Segment& slide();
};

}  // namespace dynasweep::chaos
