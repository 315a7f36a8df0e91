#pragma once

#include <map>
#include <span>
#include <vector>

#include "archive_file.hpp"
#include "dynasweep/archive/reader.hpp"

namespace dynasweep::archive {

/// Shows tables as one job, row after row. A job has several after a merge, or with its earlier rows.
class JobView {
 public:
  /// `shown` is every table that the reader sees, of any job.
  JobView(std::string name, const Table& table, std::span<const Table* const> shown);

  const std::string& name() const { return name_; }

  /// Adds the table, and returns true, if it is of the same job and subject and its columns mean the same.
  bool join(const Table& table, std::span<const Table* const> shown);
  const std::vector<const Table*>& tables() const { return tables_; }

  StoredJob describe() const;
  /// `job` is this view's description. The columns are `status` and those named.
  Frame read(const StoredJob& job, const Words& names, std::uint64_t first, std::uint64_t count) const;
  /// The table that holds a row of the job, and the row's number there.
  std::pair<const Table*, std::uint64_t> locate(std::uint64_t row) const;

 private:
  std::string name_;
  /// The coordinates of every table that the reader sees, so that a name means one thing in all jobs.
  Words taken_names_;
  std::vector<const Table*> tables_;
  /// Of each table, completed so that its rows can be compared with those of the others.
  std::map<const Table*, std::vector<Variant>> variants_;
};

/// The archive's jobs under distinct names, the current ones first.
std::vector<JobView> job_views(const ArchiveFile& file, Scope scope);

}  // namespace dynasweep::archive
