#include "dynasweep/report/limited_array.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "dynasweep/core/text.hpp"
#include "dynasweep/sweep/column_names.hpp"

namespace dynasweep::report {
namespace {

std::string notice_for(const LimitedArray& list, const Column& counts, const Column& limits, RowSpan rows) {
  std::size_t cut = 0;
  double longest = 0;
  for (const std::size_t row : rows) {
    if (!(counts.values[row] > limits.values[row])) continue;
    ++cut;
    longest = std::max(longest, counts.values[row]);
  }
  if (cut == 0) return "";
  return fmt::format("{} cut '{}' short for {}, which found {}{:.0f}; only the first ones are stored.",
                     list.limit, list.array, counted(cut, "task"), cut == 1 ? "" : "up to ", longest);
}

}  // namespace

std::string LimitedArray::notice(const Selection& selection, RowSpan rows) const {
  const JobGroup& group = selection.group();
  const Words names = group.job_columns({count, limit});
  if (!group.keeps(array) || group.find(names[0]) == nullptr || group.find(names[1]) == nullptr) return "";
  selection.load(names);
  return notice_for(*this, selection.job_column(count), selection.job_column(limit), rows);
}

std::string LimitedArray::notice(const Frame& task) const {
  const Column* counts = sweep::find_job_column(task, count);
  const Column* limits = sweep::find_job_column(task, limit);
  return counts == nullptr || limits == nullptr ? "" : notice_for(*this, *counts, *limits, Rows{0});
}

}  // namespace dynasweep::report
