#include "dynasweep/sweep/plan.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/sweep/column_names.hpp"
#include "dynasweep/sweep/task_id.hpp"

namespace dynasweep::sweep {
namespace {

std::vector<ColumnSpec> columns_of_points(const Subject& subject) {
  std::vector<ColumnSpec> columns;
  if (!subject.system) return columns;
  for (const Parameter& parameter : subject.system->info().parameters) {
    columns.push_back({.name = parameter.name, .role = ColumnRole::parameter});
  }
  for (const std::string& variable : subject.variables()) {
    columns.push_back({.name = initial_column_name(variable), .role = ColumnRole::initial});
  }
  return columns;
}

void refuse_shared_names(const std::string& job, const Words& names) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) {
      throw InputError(fmt::format(
          "job '{}' would have two columns named '{}'; rename the variable or parameter", job, name));
    }
  }
}

Words column_names(const std::vector<ColumnSpec>& point_columns, const Settings& settings,
                   const Outputs& outputs, bool is_refined) {
  Words coordinates;
  for (const ColumnSpec& column : point_columns) coordinates.push_back(column.name);
  Words names{"task", "status", "seconds", "repeat", "message"};
  names.insert(names.end(), coordinates.begin(), coordinates.end());
  const auto add = [&](const std::string& declared) { names.push_back(shown_name(declared, coordinates)); };
  for (const auto& [name, value] : settings.all()) add(column_name_of(name));
  for (const auto& [name, value] : outputs.descriptions.all()) add(name);
  for (const ColumnSpec& column : outputs.columns) add(column.name);
  if (is_refined) add(std::string(inferred_column));
  return names;
}

/// Adds the specs that `all` lacks, each right after the one that it follows in `more`.
template <class Spec>
void unite(std::vector<Spec>& all, const std::vector<Spec>& more) {
  auto previous_end = all.begin();
  for (const Spec& spec : more) {
    auto place =
        std::find_if(all.begin(), all.end(), [&](const Spec& known) { return known.name == spec.name; });
    if (place == all.end()) place = all.insert(previous_end, spec);
    previous_end = place + 1;
  }
}

bool is_kept(const StudyJob& job, const ArraySpec& array) {
  return job.keep ? contains(*job.keep, array.name) : array.kept_by_default;
}

/// Every array of the job, with the room that one variant needs in it.
std::vector<ArraySpec> with_room_for(std::vector<ArraySpec> all, const std::vector<ArraySpec>& own) {
  for (ArraySpec& array : all) {
    array.max_rows = 0;
    array.open_ended = false;
    for (const ArraySpec& candidate : own) {
      if (candidate.name != array.name) continue;
      array.max_rows = candidate.max_rows;
      array.open_ended = candidate.open_ended;
    }
  }
  return all;
}

/// Each combination of settings and each repeat is a map of its own.
Refine refine_of(const StudyJob& job, const PointSet& points) {
  if (job.refine.empty()) return {};
  Refine refine{job.refine, points.grid()};
  refine.axes.insert(refine.axes.begin(), GridAxis{job.variants.size()});
  refine.axes.push_back({job.repeats});
  std::erase_if(refine.axes, [](const GridAxis& axis) { return axis.size == 1; });
  return refine;
}

}  // namespace

Plan::Plan(Study study)
    : study_(std::move(study)),
      subject_digest_(digest_subject(study_.subject)),
      point_columns_(columns_of_points(study_.subject)) {
  for (std::size_t index = 0; index < study_.jobs.size(); ++index) add_job(index);
}

void Plan::add_job(std::size_t index) {
  const StudyJob& entry = study_.jobs[index];
  const JobInfo info = entry.job->info();
  const std::size_t first_block = blocks_.size();
  PlannedJob planned{.tasks = {size(), 0}, .implied = implied_settings(entry.job->settings(study_.subject))};
  planned.refine = refine_of(entry, study_.points);
  JobIdentity identity{
      .subject = subject_digest_, .kind = info.kind, .revision = info.revision, .implied = planned.implied};
  if (info.stochastic) identity.seed = study_.seed;
  // A task's id depends on its own file alone, so a study can gain files and keep its rows.
  std::map<const Subject*, Digest> digests{{&study_.subject, subject_digest_}};
  for (const Subject& file : study_.subject.files) digests[&file] = digest_subject(file);
  std::vector<ArraySpec> arrays;
  for (std::size_t variant = 0; variant < entry.variants.size(); ++variant) {
    const Settings& settings = entry.variants[variant];
    const Subject& subject = study_.subject.of(settings);
    identity.subject = digests.at(&subject);
    Outputs outputs = entry.job->outputs(subject, settings);
    std::erase_if(outputs.arrays, [&](const ArraySpec& array) { return !is_kept(entry, array); });
    refuse_shared_names(entry.name, column_names(point_columns_, settings, outputs, planned.refine.is_on()));
    for (const ArraySpec& array : outputs.arrays) refuse_shared_names(entry.name, array.columns);
    unite(planned.columns, outputs.columns);
    unite(arrays, outputs.arrays);
    blocks_.push_back({.tasks = {planned.tasks.end(), study_.points.size() * entry.repeats},
                       .job = index,
                       .variant = variant,
                       .descriptions = std::move(outputs.descriptions),
                       .arrays = std::move(outputs.arrays),
                       .demand = entry.job->demand(subject, settings),
                       .digest = digest_variant(identity, settings)});
    planned.tasks.count += blocks_.back().tasks.count;
  }
  for (Block& block : std::span(blocks_).subspan(first_block))
    block.arrays = with_room_for(arrays, block.arrays);
  jobs_.push_back(std::move(planned));
}

bool Plan::is_refined() const {
  return std::ranges::any_of(jobs_, [](const PlannedJob& job) { return job.refine.is_on(); });
}

void Plan::append(std::uint64_t task, std::vector<TaskRange>& ranges) const {
  if (ranges.empty() || ranges.back().end() != task || block_of(task).tasks.first == task)
    ranges.push_back({task, 0});
  ++ranges.back().count;
}

const Block& Plan::block_of(std::uint64_t task) const {
  if (task >= size()) throw std::out_of_range("no such task in the plan");
  return *std::partition_point(blocks_.begin(), blocks_.end(),
                               [&](const Block& block) { return block.tasks.end() <= task; });
}

Digest Plan::fingerprint() const {
  Hasher hasher;
  hasher.digest(study_.points.fingerprint());
  for (const Block& block : blocks_) {
    hasher.text(study_.jobs[block.job].name).digest(block.digest).integer(block.tasks.count);
    for (const ArraySpec& array : block.arrays) hasher.text(array.name).integer(array.max_rows);
  }
  for (const PlannedJob& job : jobs_) {
    if (!job.refine.is_on()) continue;
    hasher.integer(job.tasks.first);
    for (const std::string& column : job.refine.columns) hasher.text(column);
    for (const GridAxis& axis : job.refine.axes) hasher.integer(axis.stride);
  }
  return hasher.finish();
}

Tasks Plan::tasks(TaskRange range) const {
  const Block& block = block_of(range.first);
  if (range.count == 0 || range.end() > block.tasks.end())
    throw std::out_of_range("the tasks are not of one block");
  const std::uint64_t repeats = study_.jobs[block.job].repeats;
  const std::uint64_t first = range.first - block.tasks.first;
  const std::uint64_t first_point = first / repeats;
  const std::size_t width = study_.points.width();
  const std::size_t parameters = study_.subject.system ? study_.subject.system->info().parameters.size() : 0;

  Tasks result;
  result.coordinates.resize(((first + range.count - 1) / repeats - first_point + 1) * width);
  study_.points.fill(first_point, result.coordinates);
  result.ids.reserve(range.count);
  result.points.reserve(range.count);
  result.repeats.reserve(range.count);
  for (std::uint64_t task = first; task < first + range.count; ++task) {
    const auto point =
        std::span<const double>(result.coordinates).subspan((task / repeats - first_point) * width, width);
    result.ids.push_back(task_id(block.digest, point, task % repeats));
    result.points.push_back({point.first(parameters), point.subspan(parameters)});
    result.repeats.push_back(task % repeats);
  }
  return result;
}

Tasks Plan::gather(std::span<const TaskRange> ranges) const {
  if (ranges.size() == 1) return tasks(ranges.front());
  Tasks all;
  // With room for every point, none moves while the others are added.
  all.coordinates.reserve(count_tasks(ranges) * study_.points.width());
  const auto keep = [&all](std::span<const double> values) {
    all.coordinates.insert(all.coordinates.end(), values.begin(), values.end());
    return std::span<const double>(all.coordinates).last(values.size());
  };
  for (const TaskRange& range : ranges) {
    const Tasks part = tasks(range);
    all.ids.insert(all.ids.end(), part.ids.begin(), part.ids.end());
    all.repeats.insert(all.repeats.end(), part.repeats.begin(), part.repeats.end());
    for (const auto& [parameters, initial] : part.points)
      all.points.push_back({keep(parameters), keep(initial)});
  }
  return all;
}

}  // namespace dynasweep::sweep
