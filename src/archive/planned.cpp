#include "planned.hpp"

#include <fmt/format.h>

#include "dynasweep/core/build_info.hpp"

namespace dynasweep::archive {

TableInfo planned_table(const sweep::Plan& plan, std::size_t job) {
  const Subject& subject = plan.study().subject;
  const sweep::StudyJob& entry = plan.study().jobs[job];
  const JobInfo info = entry.job->info();
  TableInfo table{.name = entry.name,
                  .kind = info.kind,
                  .revision = info.revision,
                  .implied = plan.jobs()[job].implied,
                  .rows = plan.jobs()[job].tasks.count,
                  .subject = subject.name(),
                  .subject_digest = plan.subject_digest().hex(),
                  .equations = subject.system ? subject.system->info().equations : "",
                  .variables = subject.variables(),
                  .columns = plan.jobs()[job].columns,
                  .refine = plan.jobs()[job].refine};
  for (const ColumnSpec& column : plan.point_columns()) {
    (column.role == ColumnRole::parameter ? table.parameters : table.initial_columns).push_back(column.name);
  }
  for (const sweep::Block& block : plan.blocks()) {
    if (block.job != job) continue;
    table.variants.push_back({plan.settings_of(block), block.descriptions});
    for (std::size_t index = 0; index < block.arrays.size(); ++index) {
      const ArraySpec& array = block.arrays[index];
      if (index == table.arrays.size()) table.arrays.push_back({array.name, array.columns});
      table.arrays[index].rows += array.max_rows * block.tasks.count;
    }
  }
  return table;
}

double metadata_bytes(const sweep::Plan& plan) {
  constexpr std::size_t for_each_job = 16'000;
  constexpr std::size_t for_each_variant = 300;
  return static_cast<double>(plan.study().resolved_text.size() + for_each_job * plan.jobs().size() +
                             for_each_variant * plan.blocks().size());
}

std::string layout_of(const sweep::Plan& plan) {
  Hasher hasher;
  hasher.digest(plan.fingerprint()).text(plan.study().subject.name());
  for (const sweep::PlannedJob& job : plan.jobs()) {
    for (const ColumnSpec& column : job.columns) {
      hasher.text(column.name).integer(static_cast<std::uint64_t>(column.type));
      for (const std::string& label : column.labels) hasher.text(label);
    }
    for (const ArraySpec& array : plan.block_of(job.tasks.first).arrays) {
      for (const std::string& column : array.columns) hasher.text(column);
    }
  }
  return hasher.finish().hex();
}

std::string this_build() {
  const BuildInfo& info = build_info();
  return fmt::format("dynasweep {}, commit {}, {}", info.version, info.commit, info.build);
}

namespace {

void set_input(InputRow input, const sweep::Block& block, const sweep::Tasks& tasks, std::size_t task) {
  input.set_id(tasks.ids[task]);
  input.set_variant(block.variant);
  input.set_repeat(tasks.repeats[task]);
  std::size_t coordinate = 0;
  // Adding zero makes -0 and 0 one value, as they are in the id.
  for (const double value : tasks.points[task].parameters) input.set_coordinate(coordinate++, value + 0.0);
  for (const double value : tasks.points[task].initial) input.set_coordinate(coordinate++, value + 0.0);
}

}  // namespace

void set_inputs(Rows& rows, const sweep::Block& block, const sweep::Tasks& tasks, std::size_t first_task) {
  for (std::size_t row = 0; row < rows.count; ++row)
    set_input(rows.input(row), block, tasks, first_task + row);
}

void set_inputs(Rows& rows, const sweep::Plan& plan, std::size_t job) {
  for (std::size_t row = 0; row < rows.count;) {
    const std::uint64_t first = plan.jobs()[job].tasks.first + rows.first + row;
    const sweep::Block& block = plan.block_of(first);
    const sweep::Tasks tasks =
        plan.tasks({first, std::min<std::uint64_t>(rows.count - row, block.tasks.end() - first)});
    for (std::size_t task = 0; task < tasks.ids.size(); ++task)
      set_input(rows.input(row++), block, tasks, task);
  }
}

ArraySlots::ArraySlots(const sweep::Plan& plan) : plan_(plan) {
  std::vector<std::uint64_t> next;
  for (const sweep::Block& block : plan.blocks()) {
    if (block.variant == 0) next.assign(block.arrays.size(), 0);
    starts_.push_back(next);
    for (std::size_t array = 0; array < next.size(); ++array)
      next[array] += block.arrays[array].max_rows * block.tasks.count;
  }
}

Room ArraySlots::room(std::uint64_t task, std::size_t array) const {
  const sweep::Block& block = plan_.block_of(task);
  const auto index = static_cast<std::size_t>(&block - plan_.blocks().data());
  const ArraySpec& spec = block.arrays[array];
  return {starts_[index][array] + (task - block.tasks.first) * spec.max_rows, spec.max_rows, spec.open_ended};
}

}  // namespace dynasweep::archive
