#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "dynasweep/archive/reader.hpp"
#include "dynasweep/core/schema.hpp"

namespace dynasweep::archive {

/// Rows whose messages differ at most in their numbers.
struct Cause {
  std::uint64_t rows = 0;
  std::string first_message;
  bool messages_differ = false;
};

struct JobSummary {
  std::string name;
  /// Of the tasks that are not inferred.
  std::map<Status, std::uint64_t> statuses;
  /// For each status, by `cause_of` their messages.
  std::map<Status, std::map<std::string, Cause>> causes;
  double seconds = 0;
  /// Tasks that `refine` leaves out. While others are pending, some of them may yet be computed.
  std::uint64_t inferred = 0;
};

struct ArchiveSummary {
  std::string subject;
  std::vector<JobSummary> jobs;
  /// Finished rows that belong only to earlier studies.
  std::uint64_t earlier_rows = 0;
  /// Rows that fail their checksum. They count as pending.
  std::uint64_t damaged_rows = 0;
  /// Finished rows with an array in the overflow folder.
  std::uint64_t overflowing_rows = 0;
  /// It changes when a task gains a result or is computed again, but not when the archive is laid out anew.
  /// It is 0 without results.
  std::uint64_t progress_mark = 0;
};

/// Finding the causes takes a pass over the messages.
enum class Detail { counts, counts_and_causes };

ArchiveSummary summarise_archive(const std::filesystem::path& path, Scope scope = Scope::current,
                                 Detail detail = Detail::counts);

}  // namespace dynasweep::archive
