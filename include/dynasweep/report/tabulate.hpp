#pragma once

#include <string>
#include <vector>

#include "dynasweep/report/job_group.hpp"
#include "dynasweep/report/table.hpp"

namespace dynasweep {

/// The options of `dynasweep table`; all may be empty.
struct TableRequest {
  std::string job;
  std::string where;
  Words by;
  std::string pivot;
  Words metrics;
  Words statistics;
  std::string view;
  std::string task;
};

struct Tabulation {
  std::vector<Table> tables;
  /// The jobs to which the request does not apply, and why.
  Words notices;
};

const Words& table_views();
const Words& statistic_names();

/// Ignores the request's job. Throws an UnknownColumn if the request does not suit these jobs.
std::vector<Table> tables_of(const JobGroup& group, TableRequest request);

/// Without a job in the request, the tables of every job that has the columns it names.
Tabulation tabulate(const ResultStore& store, const TableRequest& request);

}  // namespace dynasweep
