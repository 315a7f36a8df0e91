#pragma once

#include <vector>

#include "dynasweep/core/result_store.hpp"
#include "table.hpp"

namespace dynasweep::archive {

/// Shows tables as one job, row after row. A job has several after a merge, or with its earlier rows.
class JobView {
 public:
  explicit JobView(const Table& table) : tables_{&table} {}

  /// Adds the table, and returns true, if it is of the same job and subject and its columns mean the same.
  bool join(const Table& table);
  const std::vector<const Table*>& tables() const { return tables_; }

  StoredJob describe() const;
  /// `job` is this view's description. The columns are `status` and those named.
  Frame read(const StoredJob& job, const Words& names, std::uint64_t first, std::uint64_t count) const;
  /// The table that holds a row of the job, and the row's number there.
  std::pair<const Table*, std::uint64_t> locate(std::uint64_t row) const;

 private:
  std::vector<const Table*> tables_;
};

}  // namespace dynasweep::archive
