#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "dynasweep/core/stop.hpp"
#include "dynasweep/sweep/plan.hpp"
#include "dynasweep/sweep/rounds.hpp"

namespace dynasweep::archive {

/// What a run has to do.
struct Backlog {
  /// In order, and each within one block.
  std::vector<sweep::TaskRange> ranges;
  std::uint64_t tasks = 0;
  /// Of those, the ones that have run before.
  std::uint64_t errors = 0;
  std::uint64_t damaged = 0;
  std::uint64_t lacking_arrays = 0;

  /// What refined jobs need once those tasks have run. It refers to the plan.
  sweep::Rounds rounds;
  /// The tasks without a result that are not among the ranges: later rounds compute them, or they are
  /// inferred.
  std::uint64_t deferred = 0;

  /// Finished rows that belong only to earlier studies.
  std::uint64_t earlier_rows = 0;
  /// Arrays that failed verification and that this study does not make.
  std::uint64_t damaged_elsewhere = 0;
  /// Whether another build made some of the finished rows.
  bool mixes_builds = false;
};

enum class Verify { rows, rows_and_arrays };

/// Makes the plan the archive's current study, creating or rewriting the file if need be. No finished row is
/// lost, and the arrays of its overflow move into it. The caller holds the ArchiveLock. Throws an InputError
/// if the file is no archive.
Backlog prepare_archive(const std::filesystem::path& path, const sweep::Plan& plan,
                        Verify verify = Verify::rows, const StopFlag& stop = never_stop);

/// The free space that a run of the plan on this archive needs, without what open-ended arrays add. It only
/// reads the archive, which need not exist.
double free_bytes_needed(const std::filesystem::path& path, const sweep::Plan& plan);

/// Equal on all ranks only if they read the same study with the same build.
std::uint64_t plan_signature(const sweep::Plan& plan);

}  // namespace dynasweep::archive
