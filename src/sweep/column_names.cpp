#include "dynasweep/sweep/column_names.hpp"

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/words.hpp"

namespace dynasweep::sweep {
namespace {

constexpr std::string_view prefix = "job_";

}  // namespace

std::string shown_name(std::string_view declared, const Words& coordinates) {
  std::string name(declared);
  while (contains(coordinates, name)) name.insert(0, prefix);
  return name;
}

const Column* find_job_column(const Frame& frame, std::string_view declared) {
  // The parameter that took the name may be of another system in the archive, and so not in this frame.
  const Column* found = nullptr;
  for (const Column& column : frame.columns) {
    std::string_view name = column.spec.name;
    while (name != declared && name.starts_with(prefix)) name.remove_prefix(prefix.size());
    if (name != declared || is_coordinate(column.spec)) continue;
    if (found == nullptr || column.spec.name.size() < found->spec.name.size()) found = &column;
  }
  return found;
}

double job_cell(const Frame& frame, std::string_view declared) {
  const Column* column = find_job_column(frame, declared);
  if (column == nullptr) throw InputError(fmt::format("the job has no column '{}'", declared));
  return column->values.front();
}

}  // namespace dynasweep::sweep
