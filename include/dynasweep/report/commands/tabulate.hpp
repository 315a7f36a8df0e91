#pragma once

#include <string>
#include <vector>

#include "dynasweep/report/job_group.hpp"
#include "dynasweep/report/requests.hpp"
#include "dynasweep/report/table.hpp"

namespace dynasweep::report {

struct Tabulation {
  std::vector<Table> tables;
  /// The jobs to which the request does not apply, and why.
  Words notices;
};

/// What `--view` takes: the views of any job, and then those that jobs add.
Words table_views(const Presentations& presentations);

/// Ignores the request's job. Throws an UnknownColumn if the request does not suit these jobs.
std::vector<Table> tables_of(const JobGroup& group, const TableRequest& request);

/// Without a job in the request, the tables of every job that has the columns it names.
Tabulation tabulate(const ResultStore& store, const Presentations& presentations,
                    const TableRequest& request);

std::string to_text(const Table& table);
/// With round-trip digits, and without the title and notes.
std::string to_csv(const Table& table);
std::string to_markdown(const Table& table);
/// A `table` environment that needs only the booktabs package.
std::string to_latex(const Table& table);
std::string to_html(const Table& table);

}  // namespace dynasweep::report
