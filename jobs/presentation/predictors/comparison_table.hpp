#pragma once

#include "dynasweep/report/grouped_table.hpp"
#include "dynasweep/report/requests.hpp"

namespace dynasweep::jobs {

/// A row for each architecture, ranked on validation or as requested, and the baselines.
report::Table comparison_table(const report::Selection& selection, const report::TableRequest& request);

}  // namespace dynasweep::jobs
