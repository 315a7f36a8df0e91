#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace dynasweep::archive {

struct MergeSummary {
  /// Of the studies that are now current, pending ones included.
  std::uint64_t tasks = 0;
  /// Tasks that were finished more than once, and how many of those with different results.
  std::uint64_t shared = 0;
  std::uint64_t differing = 0;
  /// The inputs that have pending or damaged rows.
  std::vector<std::filesystem::path> incomplete;
};

/// Joins archives of one subject by task id, and makes all their current studies current. Of two results for
/// a task it keeps that of the first archive. If `output` is an archive already, its rows are kept too.
MergeSummary merge_archives(const std::vector<std::filesystem::path>& inputs,
                            const std::filesystem::path& output);

}  // namespace dynasweep::archive
