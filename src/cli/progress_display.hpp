#pragma once

#include <cstdint>

#include "dynasweep/cluster/dispatch.hpp"
#include "dynasweep/core/stopwatch.hpp"

namespace dynasweep::cli {

/// Shows a run's progress on standard error: a bar on a terminal, and ever sparser lines in a log.
class ProgressDisplay {
 public:
  /// Of the `tasks` that are known to be needed, this run starts with `finished` done.
  ProgressDisplay(std::uint64_t tasks, std::uint64_t finished, bool has_rounds);

  void show(const cluster::Progress& progress);
  /// Takes the bar off the screen.
  void clear();

 private:
  std::uint64_t tasks_;
  std::uint64_t finished_before_;
  bool has_rounds_;
  bool on_terminal_;
  bool has_bar_ = false;
  Stopwatch watch_;
  double next_line_at_ = 10;
};

}  // namespace dynasweep::cli
