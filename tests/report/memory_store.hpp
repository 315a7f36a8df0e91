#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "dynasweep/core/result_store.hpp"
#include "dynasweep/report/commands/presentations.hpp"

namespace dynasweep::test {

/// Results made up by a test. It counts what is read.
class MemoryStore : public ResultStore {
 public:
  using Cells = std::map<std::string, Value>;

  /// Starts a job. It gains `status`, `seconds`, `repeat` and `message` besides these columns.
  void add_job(const std::string& name, const std::string& kind, std::vector<ColumnSpec> columns);
  /// Adds a task to the last job: `ok`, unless the cells give a status.
  TaskId add_task(Cells cells, std::map<std::string, Array> arrays = {});

  const Provenance& provenance() const override { return origin; }
  const std::vector<StoredJob>& jobs() const override { return jobs_; }
  Frame read(const StoredJob& job, const Words& columns) const override;
  Array array(const StoredJob& job, std::size_t row, std::string_view name) const override;
  StoredTask task(std::string_view prefix) const override;

  Provenance origin{
      .format_version = 1, .studies = {"system: made-up"}, .subject = "made-up", .equations = "x' = -x"};
  Words variables{"x"};
  mutable std::size_t passes = 0;
  mutable std::size_t arrays_read = 0;

 private:
  std::vector<StoredJob> jobs_;
  std::map<std::string, Frame> frames_;
  std::map<TaskId, std::map<std::string, Array>> arrays_;
};

/// Those of the built-in jobs.
const report::Presentations& builtin();

ColumnSpec numbers(std::string name, ColumnRole role = ColumnRole::result);
ColumnSpec labels(std::string name, ColumnRole role, Words values = {});

/// Starts a job `regime` over two parameters.
void add_regime_job(MemoryStore& store, const std::string& first = "R", const std::string& second = "Q");

}  // namespace dynasweep::test
