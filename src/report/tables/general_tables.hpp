#pragma once

#include <string>

#include "dynasweep/report/grouped_table.hpp"

namespace dynasweep::report {

// The tables that suit any job.

Table statistics_table(const Selection& selection, const Words& keys, const Words& metrics,
                       const Words& statistics);
Table shares_table(const Selection& selection, const Words& keys, const std::string& metric);
Table pivot_table(const Selection& selection, const Words& keys, const std::string& across,
                  const std::string& metric, const std::string& statistic_name);
Table tasks_table(const Selection& selection, const Words& metrics);

}  // namespace dynasweep::report
