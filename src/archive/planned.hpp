#pragma once

#include <string>
#include <vector>

#include "dynasweep/sweep/plan.hpp"
#include "table.hpp"

/// How a plan lies in an archive: a table for each job, with a row and room in each array for every task.
namespace dynasweep::archive {

TableInfo planned_table(const sweep::Plan& plan, std::size_t job);

/// About what an archive of the plan holds besides its datasets.
double metadata_bytes(const sweep::Plan& plan);

/// Equal for plans whose tables are laid out alike.
std::string layout_of(const sweep::Plan& plan);
/// This program, as an archive lists it.
std::string this_build();

/// Sets all of `rows`' inputs, from the tasks that start at `first_task`.
void set_inputs(Rows& rows, const sweep::Block& block, const sweep::Tasks& tasks, std::size_t first_task = 0);
/// The same for the rows of the job's table at which `rows` stands.
void set_inputs(Rows& rows, const sweep::Plan& plan, std::size_t job);

/// The room that each task has in the arrays that its job keeps.
class ArraySlots {
 public:
  explicit ArraySlots(const sweep::Plan& plan);
  Room room(std::uint64_t task, std::size_t array) const;

 private:
  const sweep::Plan& plan_;
  /// By block, then by array.
  std::vector<std::vector<std::uint64_t>> starts_;
};

}  // namespace dynasweep::archive
