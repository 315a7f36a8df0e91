#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "dynasweep/core/stop.hpp"
#include "dynasweep/sweep/plan.hpp"

namespace dynasweep::archive {

/// Tasks of one job that must run again, because their rows are of another revision of it.
struct OutdatedTasks {
  std::string job;
  std::uint64_t count = 0;
  unsigned stored_revision = 0;
  unsigned revision = 0;
  /// What the job says of the revisions between the two.
  Words reasons;
};

/// Only reads the archive. A task that has rows of several other revisions counts once, under the highest.
std::vector<OutdatedTasks> find_outdated(const std::filesystem::path& path, const sweep::Plan& plan,
                                         const StopFlag& stop = never_stop);

/// One line for the user.
std::string describe(const OutdatedTasks& tasks);

}  // namespace dynasweep::archive
