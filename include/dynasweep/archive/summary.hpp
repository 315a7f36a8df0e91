#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "dynasweep/archive/reader.hpp"
#include "dynasweep/core/schema.hpp"

namespace dynasweep::archive {

struct JobSummary {
  std::string name;
  std::map<Status, std::uint64_t> statuses;
  /// How many `error` rows have each message.
  std::map<std::string, std::uint64_t> messages;
  double seconds = 0;
};

struct ArchiveSummary {
  std::string subject;
  std::vector<JobSummary> jobs;
  /// Finished rows that belong only to earlier studies.
  std::uint64_t earlier_rows = 0;
  /// Rows that fail their checksum. They count as pending.
  std::uint64_t damaged_rows = 0;
  /// It changes when a task gains a result or is computed again, but not when the archive is laid out anew.
  /// It is 0 without results.
  std::uint64_t progress_mark = 0;
};

ArchiveSummary summarise_archive(const std::filesystem::path& path, Scope scope = Scope::current);

}  // namespace dynasweep::archive
