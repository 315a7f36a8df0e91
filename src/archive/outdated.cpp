#include "dynasweep/archive/outdated.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "archive_file.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/sweep/task_id.hpp"
#include "planned.hpp"

namespace dynasweep::archive {
namespace {

/// A sorted vector takes a fraction of a set's memory.
void sort_distinct(std::vector<TaskId>& ids) {
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

/// A revision can come with a new spelling of a system's equations, so the names may stand in for them.
bool same_subject(const TableInfo& a, const TableInfo& b) {
  const bool is_system = !a.initial_columns.empty();
  return a.subject_digest == b.subject_digest ||
         (is_system && a.subject == b.subject && a.initial_columns == b.initial_columns &&
          a.parameters == b.parameters);
}

/// What is left of a task's settings without those that the job's author chose: the same for one study under
/// two revisions.
Settings::Map chosen_settings(const Settings& settings, const std::vector<SettingSpec>& specs,
                              const Words& new_defaults) {
  Settings::Map chosen;
  for (const SettingSpec& spec : specs) {
    if (!settings.has(spec.name) || contains(new_defaults, spec.name)) continue;
    const Value& value = settings.value(spec.name);
    if (value != spec.fallback && value != spec.implied) chosen.emplace(spec.name, value);
  }
  return chosen;
}

/// Finds the outdated tasks of one job of the plan.
class Search {
 public:
  Search(const ArchiveFile& file, const sweep::Plan& plan, std::size_t job, const StopFlag& stop)
      : plan_(plan), job_(job), stop_(stop), info_(plan.study().jobs[job].job->info()) {
    const TableInfo planned = planned_table(plan, job);
    for (const Table& table : file.tables()) {
      if (table.info().kind == planned.kind && same_subject(table.info(), planned))
        by_revision_[table.info().revision].push_back(&table);
    }
  }

  void add_to(std::vector<OutdatedTasks>& found) const {
    const auto own = by_revision_.find(info_.revision);
    if (by_revision_.size() == by_revision_.count(info_.revision)) return;
    std::vector<TaskId> settled;
    if (own != by_revision_.end()) {
      for (const Table* table : own->second)
        for_each_finished(*table, [&](const InputRow& input) { settled.push_back(input.id()); });
    }
    for (const auto& [revision, tables] : by_revision_) {
      if (revision == info_.revision) continue;
      OutdatedTasks outdated{
          .job = plan_.study().jobs[job_].name, .stored_revision = revision, .revision = info_.revision};
      Words new_defaults;
      for (const RevisionNote& note : info_.revision_notes) {
        if (note.revision <= revision) continue;
        outdated.reasons.push_back(note.reason);
        new_defaults.insert(new_defaults.end(), note.new_defaults.begin(), note.new_defaults.end());
      }
      const std::vector<TaskId> successors = successors_of(tables, new_defaults);
      sort_distinct(settled);
      outdated.count = count_planned([&](const TaskId& id) {
        return std::binary_search(successors.begin(), successors.end(), id) &&
               !std::binary_search(settled.begin(), settled.end(), id);
      });
      settled.insert(settled.end(), successors.begin(), successors.end());
      if (outdated.count > 0) found.push_back(std::move(outdated));
    }
  }

 private:
  template <class Visit>
  void for_each_finished(const Table& table, Visit visit) const {
    table.scan(0, table.info().rows, [&](Rows& rows) {
      stop_.throw_if_requested();
      for (std::size_t row = 0; row < rows.count; ++row) {
        if (rows.is_finished(row)) visit(rows.input(row));
      }
    });
  }

  /// The ids, sorted, that the finished rows of these tables would have under the plan's revision.
  std::vector<TaskId> successors_of(const std::vector<const Table*>& tables,
                                    const Words& new_defaults) const {
    const std::vector<SettingSpec> specs = plan_.study().jobs[job_].job->settings(plan_.study().subject);
    std::map<Settings::Map, std::vector<Digest>> planned;
    for (const sweep::Block& block : plan_.blocks()) {
      if (block.job == job_)
        planned[chosen_settings(plan_.settings_of(block), specs, new_defaults)].push_back(block.digest);
    }
    std::vector<TaskId> ids;
    for (const Table* table : tables) {
      std::vector<std::vector<Digest>> digests;
      for (const Variant& variant : table->info().variants)
        digests.push_back(planned[chosen_settings(variant.settings, specs, new_defaults)]);
      for_each_finished(*table, [&](const InputRow& input) {
        for (const Digest& digest : digests.at(input.variant()))
          ids.push_back(sweep::task_id(digest, input.point(), input.repeat()));
      });
    }
    sort_distinct(ids);
    return ids;
  }

  template <class Predicate>
  std::uint64_t count_planned(Predicate counts) const {
    constexpr std::uint64_t at_once = 4096;
    std::uint64_t count = 0;
    for (const sweep::Block& block : plan_.blocks()) {
      if (block.job != job_) continue;
      for (std::uint64_t first = block.tasks.first; first < block.tasks.end(); first += at_once) {
        stop_.throw_if_requested();
        const sweep::Tasks tasks = plan_.tasks({first, std::min(at_once, block.tasks.end() - first)});
        count += static_cast<std::uint64_t>(std::count_if(tasks.ids.begin(), tasks.ids.end(), counts));
      }
    }
    return count;
  }

  const sweep::Plan& plan_;
  std::size_t job_;
  const StopFlag& stop_;
  JobInfo info_;
  /// The archive's tables of the same kind and subject, the highest revision first.
  std::map<unsigned, std::vector<const Table*>, std::greater<>> by_revision_;
};

}  // namespace

std::vector<OutdatedTasks> find_outdated(const std::filesystem::path& path, const sweep::Plan& plan,
                                         const StopFlag& stop) {
  const ArchiveFile file(path, hdf5::Mode::read);
  std::vector<OutdatedTasks> found;
  std::map<std::string, std::set<unsigned>> revisions;
  for (const Table& table : file.tables()) revisions[table.info().kind].insert(table.info().revision);
  for (std::size_t job = 0; job < plan.jobs().size(); ++job) {
    const JobInfo info = plan.study().jobs[job].job->info();
    if (revisions[info.kind] != std::set{info.revision}) Search(file, plan, job, stop).add_to(found);
  }
  return found;
}

std::string describe(const OutdatedTasks& tasks) {
  const std::string reasons =
      tasks.reasons.empty() ? "" : fmt::format(": {}", fmt::join(tasks.reasons, "; "));
  return fmt::format(
      "{} of job '{}' will be recomputed, as the job went from revision {} to {}{}. The old rows stay under "
      "--all",
      counted(tasks.count, "task"), tasks.job, tasks.stored_revision, tasks.revision, reasons);
}

}  // namespace dynasweep::archive
