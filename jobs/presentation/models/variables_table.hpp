#pragma once

#include "dynasweep/report/grouped_table.hpp"

namespace dynasweep::jobs {

/// The errors of each variable, in a block for each combination of the keys.
report::Table variables_table(const report::Selection& selection, const Words& keys, const Words& statistics);

}  // namespace dynasweep::jobs
