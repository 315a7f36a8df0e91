#include "dynasweep/report/limited_array.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "dynasweep/core/text.hpp"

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
  if (!group.keeps(array) || group.find(count) == nullptr || group.find(limit) == nullptr) return "";
  selection.load({count, limit});
  return notice_for(*this, selection.column(count), selection.column(limit), rows);
}

std::string LimitedArray::notice(const Frame& task) const {
  if (task.find(count) == nullptr || task.find(limit) == nullptr) return "";
  return notice_for(*this, task.at(count), task.at(limit), Rows{0});
}

}  // namespace dynasweep::report
