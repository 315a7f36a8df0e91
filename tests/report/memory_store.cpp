#include "memory_store.hpp"

#include <algorithm>

#include "dynasweep/core/error.hpp"
#include "dynasweep/jobs/builtin.hpp"

namespace dynasweep::test {

const report::Presentations& builtin() {
  static const report::Presentations presentations(builtin_catalogue());
  return presentations;
}

ColumnSpec numbers(std::string name, ColumnRole role) { return {.name = std::move(name), .role = role}; }

ColumnSpec labels(std::string name, ColumnRole role, Words values) {
  return {.name = std::move(name), .type = ColumnType::label, .labels = std::move(values), .role = role};
}

void add_regime_job(MemoryStore& store, const std::string& first, const std::string& second) {
  const Words regimes{"fixed_point", "periodic", "quasiperiodic", "chaotic", "escaped", "undecided"};
  store.add_job("regime", "regime",
                {numbers(first, ColumnRole::parameter), numbers(second, ColumnRole::parameter),
                 numbers("t_end", ColumnRole::setting), labels("regime", ColumnRole::result, regimes),
                 numbers("lyapunov_1"), numbers("lyapunov_1_error"), numbers("t_reached")});
}

void MemoryStore::add_job(const std::string& name, const std::string& kind, std::vector<ColumnSpec> columns) {
  columns.insert(columns.begin(),
                 {labels("status", ColumnRole::bookkeeping, status_names()),
                  numbers("seconds", ColumnRole::bookkeeping), numbers("repeat", ColumnRole::repeat)});
  columns.push_back(labels("message", ColumnRole::bookkeeping));
  jobs_.push_back({.name = name, .kind = kind, .variables = variables, .columns = columns});
  frames_[name].columns.resize(columns.size());
}

TaskId MemoryStore::add_task(Cells cells, std::map<std::string, Array> arrays) {
  StoredJob& job = jobs_.back();
  Frame& frame = frames_[job.name];
  cells.try_emplace("status", "ok");
  Settings settings;
  for (std::size_t index = 0; index < job.columns.size(); ++index) {
    ColumnSpec& spec = job.columns[index];
    double& value = frame.columns[index].values.emplace_back(missing);
    const auto cell = cells.find(spec.name);
    if (cell == cells.end()) continue;
    if (spec.role == ColumnRole::setting) settings.set(spec.name, cell->second);
    if (spec.type != ColumnType::label) {
      value = std::get<double>(cell->second);
      continue;
    }
    const std::string label = format_value(cell->second);
    if (std::ranges::count(spec.labels, label) == 0) spec.labels.push_back(label);
    value = static_cast<double>(std::ranges::find(spec.labels, label) - spec.labels.begin());
  }
  if (std::ranges::count(job.variants, settings) == 0) job.variants.push_back(settings);
  for (const auto& [name, array] : arrays) {
    if (std::ranges::count(job.arrays, name) == 0) job.arrays.push_back(name);
  }
  const TaskId id = Hasher().text(job.name).integer(job.tasks++).finish();
  if (!arrays.empty()) arrays_[id] = std::move(arrays);
  return frame.tasks.emplace_back(id);
}

Frame MemoryStore::read(const StoredJob& job, const Words& columns) const {
  ++passes;
  const Frame& whole = frames_.at(job.name);
  Frame frame{.tasks = whole.tasks};
  for (std::size_t index = 0; index < job.columns.size(); ++index) {
    const ColumnSpec& spec = job.columns[index];
    if (index == 0 || std::ranges::count(columns, spec.name) > 0)
      frame.columns.push_back({spec, whole.columns[index].values});
  }
  return frame;
}

Array MemoryStore::array(const StoredJob& job, std::size_t row, std::string_view name) const {
  ++arrays_read;
  const auto kept = arrays_.find(frames_.at(job.name).tasks[row]);
  return kept == arrays_.end() ? Array{} : kept->second.at(std::string(name));
}

StoredTask MemoryStore::task(std::string_view prefix) const {
  for (const StoredJob& job : jobs_) {
    for (const TaskId& id : frames_.at(job.name).tasks) {
      if (id.hex().starts_with(prefix)) return {.id = id, .job = job.name, .kind = job.kind};
    }
  }
  throw InputError("no such task");
}

}  // namespace dynasweep::test
