#pragma once

#include <string>

#include "dynasweep/core/frame.hpp"
#include "dynasweep/report/selection.hpp"

namespace dynasweep::report {

/// A list of which a task stores only as many rows as a setting allows.
struct LimitedArray {
  std::string array;
  /// The result that counts all the rows found, stored or not.
  std::string count;
  /// The setting's column.
  std::string limit;

  /// A sentence for wherever the lists of these tasks are shown. Empty if none was cut short.
  std::string notice(const Selection& selection, RowSpan rows) const;
  /// The same for the frame of a single task.
  std::string notice(const Frame& task) const;
};

}  // namespace dynasweep::report
