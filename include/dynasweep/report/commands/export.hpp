#pragma once

#include <cstdio>
#include <string>

#include "dynasweep/report/job_group.hpp"

namespace dynasweep::report {

/// The options of `dynasweep export`; all may be empty.
struct ExportRequest {
  std::string job;
  std::string where;
  Words columns;
  std::string task;
  std::string array;
  /// Whether the store fills in the inferred tasks. The column `inferred` then tells them apart.
  bool fill = false;
};

/// Writes finished tasks, or their arrays, as CSV. Returns notices of what was left out.
Words export_csv(const ResultStore& store, const Presentations& presentations, const ExportRequest& request,
                 std::FILE* out);

}  // namespace dynasweep::report
