#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "dynasweep/core/result_store.hpp"

namespace dynasweep {

/// Jobs read as one table, each below the last. Several jobs gain the column `job`.
class JobGroup {
 public:
  JobGroup(const ResultStore& store, std::vector<const StoredJob*> jobs);

  const ResultStore& store() const { return *store_; }
  const std::vector<const StoredJob*>& jobs() const { return jobs_; }
  /// The jobs' names, with commas.
  std::string name() const;
  const std::string& kind() const { return jobs_.front()->kind; }
  const Words& variables() const { return jobs_.front()->variables; }
  bool keeps(std::string_view array) const;

  /// Null if no job has the column.
  const ColumnSpec* find(std::string_view name) const;
  /// Of the settings, only those that vary.
  Words names(std::initializer_list<ColumnRole> roles) const;
  /// The columns of `export`.
  Words exported() const;
  /// The columns that tell tasks apart: all but the results and the bookkeeping.
  Words inputs() const;
  Words all_names() const;

  /// `status` and the named columns. A job's rows are missing in a column that it lacks.
  Frame read(const Words& names) const;

 private:
  const ResultStore* store_;
  std::vector<const StoredJob*> jobs_;
  std::vector<ColumnSpec> columns_;
  Words varying_settings_;
};

/// The jobs of that kind, or else the one of that name. An empty `choice` needs an archive of one kind.
JobGroup choose_jobs(const ResultStore& store, const std::string& choice);

}  // namespace dynasweep
