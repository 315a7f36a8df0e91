#pragma once

#include "dynasweep/report/grouped_table.hpp"
#include "dynasweep/report/requests.hpp"

namespace dynasweep::jobs {

/// Error and cost for each chain of optimisers.
report::Table solver_table(const report::Selection& selection, const report::TableRequest& request);
/// Each variable's errors over the runs.
report::Table solver_variables_table(const report::Selection& selection, const report::TableRequest& request);
/// One run's solution at the tenths of its time span.
report::Table solution_table(const report::Selection& selection, const report::TableRequest& request);
/// The error at those times, over the runs.
report::Table errors_table(const report::Selection& selection, const report::TableRequest& request);

}  // namespace dynasweep::jobs
