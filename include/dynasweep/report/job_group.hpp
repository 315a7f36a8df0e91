#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/result_store.hpp"

namespace dynasweep {
struct Presentation;
}

namespace dynasweep::report {

class Presentations;

/// A request names a column or label that these jobs do not have. Other jobs of the archive may.
class UnknownColumn : public InputError {
 public:
  using InputError::InputError;
};

/// Whether a failed task keeps the results that its presentation calls `void_on_failure`.
enum class Cells { meaningful, as_stored };

/// Jobs read as one table, each below the last. Several jobs gain the column `job`.
class JobGroup {
 public:
  /// The store and the presentations must outlive the group.
  JobGroup(const ResultStore& store, const Presentations& presentations, std::vector<const StoredJob*> jobs);
  /// Another group, of the same archive.
  JobGroup with_jobs(std::vector<const StoredJob*> jobs) const;

  const ResultStore& store() const { return *store_; }
  const std::vector<const StoredJob*>& jobs() const { return jobs_; }
  /// The jobs' names, with commas.
  std::string name() const;
  const std::string& kind() const { return jobs_.front()->kind; }
  const Words& variables() const { return jobs_.front()->variables; }
  bool keeps(std::string_view array) const;
  /// Pending ones included.
  std::size_t tasks() const;

  /// That of the first job.
  const Presentation& presentation() const { return presentation_of(*jobs_.front()); }
  const Presentation& presentation_of(const StoredJob& job) const;
  /// Those of every kind that the program has, in the order in which to look up a name: the group's own
  /// first.
  const std::vector<const Presentation*>& all_presentations() const { return by_precedence_; }

  /// The result that says most about a task of these jobs.
  std::string score() const;
  /// Empty if there is none.
  std::string number_behind_score() const;
  /// The number behind the score if the score holds labels, and else the score.
  std::string numeric_score() const;

  /// The column of a setting or result that a job declares by this name. It is `job_NAME` where the system
  /// has a parameter NAME.
  std::string job_column(std::string_view declared) const;
  Words job_columns(Words declared) const;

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
  Frame read(const Words& names, Cells cells = Cells::meaningful) const;
  /// Gives the rows to keep of a window that starts at row `first` of the group.
  using Choose = std::function<std::vector<std::size_t>(const Frame& window, std::size_t first)>;
  /// The same for some of the rows. It holds only those, and one window. An empty `choose` keeps all.
  Frame read(const Words& names, Cells cells, const Choose& choose) const;

 private:
  /// Clears what failed tasks leave without meaning, and adds the column `job`.
  void complete(Frame& frame, const StoredJob& job, const Words& names, Cells cells) const;
  std::vector<ColumnSpec> specs_of(const Words& names) const;
  /// The first result of these jobs that a presentation names in that field; empty if there is none.
  std::string declared_result(std::string Presentation::*field) const;

  const ResultStore* store_;
  const Presentations* presentations_;
  std::vector<const Presentation*> by_precedence_;
  std::vector<const StoredJob*> jobs_;
  std::vector<ColumnSpec> columns_;
  /// The parameters and initial values of all the archive's jobs.
  Words taken_names_;
  Words varying_settings_;
};

}  // namespace dynasweep::report
