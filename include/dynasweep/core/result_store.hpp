#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "dynasweep/core/frame.hpp"
#include "dynasweep/core/settings.hpp"

namespace dynasweep {

/// Where an archive's numbers came from.
struct Provenance {
  int format_version = 0;
  /// The resolved YAML of each current study. Only `merge` makes it more than one.
  Words studies;
  /// The system's name, or the data file's.
  std::string subject;
  /// The equations as implemented; empty for a measured series.
  std::string equations;
  /// Each build that wrote rows: version, commit, compiler and instruction set.
  Words builds;
};

/// What is known of a job without reading its rows.
struct StoredJob {
  std::string name;
  std::string kind;
  /// The system's name, or the data file's. Only a job of an earlier study can have another than the archive.
  std::string subject;
  /// Equal for jobs of the same equations or data.
  std::string subject_digest;
  Words variables;
  /// All columns but `task`, in the order of `export`: status, seconds, repeat, the parameters, the initial
  /// values, every setting (varying or not), the descriptions, the results, message.
  std::vector<ColumnSpec> columns;
  /// Each combination of settings, resolved.
  std::vector<Settings> variants;
  Words arrays;
  /// Pending ones included.
  std::size_t tasks = 0;
};

/// One finished task, whole.
struct StoredTask {
  TaskId id;
  std::string job;
  std::string kind;
  Words variables;
  Settings settings;
  /// Its one row, with every column.
  Frame row;
  std::map<std::string, Array, std::less<>> arrays;
};

/// Read access to results, so that tables and figures need not know HDF5.
class ResultStore {
 public:
  virtual ~ResultStore() = default;

  virtual const Provenance& provenance() const = 0;
  /// In study order, with distinct names.
  virtual const std::vector<StoredJob>& jobs() const = 0;
  /// `status` and the named columns, for every task of the job. A pending task has its inputs, the status
  /// `pending` and missing results. No array is read.
  virtual Frame read(const StoredJob& job, const Words& columns) const = 0;
  /// One array of the task in that row of `read`; without rows if the task stored none.
  virtual Array array(const StoredJob& job, std::size_t row, std::string_view name) const = 0;
  /// The finished task whose id starts with `prefix`. Throws an InputError unless there is exactly one.
  virtual StoredTask task(std::string_view prefix) const = 0;
};

/// Whether the job's equations or data are not those of the current study.
inline bool has_earlier_subject(const ResultStore& store, const StoredJob& job) {
  return job.subject_digest != store.jobs().front().subject_digest;
}

}  // namespace dynasweep
