#pragma once

#include <vector>

#include "dynasweep/dynamics/integration.hpp"
#include "dynasweep/sweep/job.hpp"

namespace dynasweep {

/// `t_end`, `tolerance`, `escape_radius` and `max_steps`, which every job that integrates takes. Without a
/// default tolerance, the job's `resolve` sets one.
std::vector<SettingSpec> integration_settings(
    const SystemInfo& system, double t_end, std::optional<double> tolerance = IntegrationOptions{}.tolerance);

IntegrationOptions integration_options(const Batch& batch);

/// Throws a SettingError unless `transient` is less than `t_end`.
void require_transient_before_end(const Settings& settings);

/// What one orbit with this many tangents costs.
Demand integration_demand(const System& system, const Settings& settings, std::size_t tangents);

/// The same settings with `t_end` at most `horizon`, and `transient` and `t_max` shortened in proportion.
Settings shortened(Settings settings, double horizon);

/// An array's columns: `t`, and then the variables with each suffix in turn.
Words time_and(const Words& variables, std::initializer_list<const char*> suffixes = {""});

/// Adds a column such as `x_end` for each variable.
void add_variable_columns(std::vector<ColumnSpec>& columns, const Subject& subject, const std::string& suffix,
                          const std::string& help);

}  // namespace dynasweep
