#pragma once

#include <algorithm>
#include <limits>

#include "dynasweep/core/stopwatch.hpp"

namespace dynasweep::bench {

/// The shortest of several runs, in seconds: noise only ever adds time.
template <class Work>
double best_time(int runs, Work&& work) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < runs; ++run) {
    const Stopwatch watch;
    work();
    best = std::min(best, watch.seconds());
  }
  return best;
}

}  // namespace dynasweep::bench
