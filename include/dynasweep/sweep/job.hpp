#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dynasweep/core/result_store.hpp"
#include "dynasweep/core/settings.hpp"
#include "dynasweep/core/stop.hpp"
#include "dynasweep/dynamics/point.hpp"
#include "dynasweep/sweep/records.hpp"
#include "dynasweep/sweep/subject.hpp"

namespace dynasweep {

struct Presentation;

/// What one revision of a job changed. `check -o` and `run` tell it to a user whose archive has older rows.
struct RevisionNote {
  unsigned revision = 0;
  /// A few words, such as "switches are now located".
  std::string reason;
  /// Settings whose default changed, or that are new and get their default in `resolve`. An old row is
  /// recognised whatever its value of these.
  Words new_defaults;
};

struct JobInfo {
  std::string kind;
  std::string summary;
  /// Part of every task id: raise it whenever the job's numbers change.
  unsigned revision = 1;
  /// Only a stochastic job takes `repeats`, and only its ids depend on the seed and the repeat.
  bool stochastic = false;
  bool accepts_data = false;
  /// One for each revision after the first.
  std::vector<RevisionNote> revision_notes;
};

/// What the tasks of one combination of settings give.
struct Outputs {
  /// Columns that follow from the settings alone, such as `architecture`. Each is a number or a word.
  Settings descriptions;
  std::vector<ColumnSpec> columns;
  /// An array's name and columns must be the same for all settings that have it; its room may differ.
  std::vector<ArraySpec> arrays;
};

/// What one task asks of a rank.
struct Demand {
  /// A rough guess, for handing out the longest first. It must grow with the settings as the real time does.
  double seconds = 0;
  /// The most that a batch holds at once, apart from its records.
  double memory_bytes = 0;
  /// How many tasks run side by side: a smaller batch takes as long.
  std::size_t lanes = 1;
};

/// Tasks of one job that share their settings.
struct Batch {
  const Subject& subject;
  const Settings& settings;
  /// One for each task. With a measured series the points are empty.
  std::span<const Point> points;
  /// The only source of a task's random streams.
  std::span<const TaskId> ids;
  const StopFlag& stop;

  std::size_t size() const { return ids.size(); }
};

/// The options of `dynasweep predict`.
struct PredictRequest {
  Numbers from;
  std::optional<std::size_t> steps;
  Numbers times;
  /// Takes what the user should know about the result.
  std::function<void(const std::string&)> notice = [](const std::string&) {};
};

/// What one task does. A job holds no state, and a task's numbers never depend on the rest of its batch.
class Job {
 public:
  virtual ~Job() = default;

  virtual JobInfo info() const = 0;
  /// All but `kind`, `name`, `keep` and `repeats`, which every job has.
  virtual std::vector<SettingSpec> settings(const Subject& subject) const = 0;
  /// Adds the defaults that depend on other settings. Throws a SettingError for what it cannot do.
  virtual void resolve(const Subject& /*subject*/, Settings& /*settings*/) const {}
  virtual Outputs outputs(const Subject& subject, const Settings& settings) const = 0;
  virtual Demand demand(const Subject& subject, const Settings& settings) const = 0;
  /// Settings for a trial of a fraction of a second, whose time `check` scales up by the ratio of demands.
  virtual Settings pilot(const Subject& /*subject*/, const Settings& settings) const { return settings; }

  /// Finishes a row for each task, or throws Interrupted.
  virtual void run(const Batch& batch, Records& records) const = 0;

  /// Evaluates a stored model. By default it throws an InputError, as most jobs store none.
  virtual Array predict(const StoredTask& task, const PredictRequest& request) const;

  /// Says how the results are shown, and adds the job's own tables, figures and methods text; see
  /// report/presentation.hpp. Without it the job gets the general tables and figures.
  virtual void present(Presentation& /*shown*/) const {}
};

/// For jobs that take their tasks in turn: times each, and makes an `error` row of one that throws.
void for_each_task(const Batch& batch, Records& records, const std::function<Status(std::size_t row)>& task);

}  // namespace dynasweep
