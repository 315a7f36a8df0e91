#pragma once

#include <vector>

#include "dynasweep/dynamics/integration.hpp"
#include "dynasweep/sweep/job.hpp"

namespace dynasweep {

/// `t_end`, `t_start`, `method`, `tolerance`, `escape_radius` and `max_steps`, which every job that
/// integrates takes. Without a default tolerance, the job's `resolve` sets one.
std::vector<SettingSpec> integration_settings(
    const SystemInfo& system, double t_end, std::optional<double> tolerance = IntegrationOptions{}.tolerance);

IntegrationOptions integration_options(const Batch& batch);

/// From `t_start` to `t_end`, whichever comes first.
double time_span(const Settings& settings);

/// Throws a SettingError unless `t_end` is after `t_start`.
void require_forward_time(const Settings& settings);
/// Throws a SettingError unless `transient` is less than the time span.
void require_transient_before_end(const Settings& settings);

/// What one orbit with this many tangents costs.
Demand integration_demand(const System& system, const Settings& settings, std::size_t tangents);

/// The same settings with a time span of at most `horizon`, and `transient` and `t_max` shortened in
/// proportion.
Settings shortened(Settings settings, double horizon);

/// The second revision of every built-in job.
RevisionNote new_integrator_note();

/// An array's columns: `t`, and then the variables with each suffix in turn.
Words time_and(const Words& variables, std::initializer_list<const char*> suffixes = {""});

/// Adds a column such as `x_end` for each variable.
void add_variable_columns(std::vector<ColumnSpec>& columns, const Subject& subject, const std::string& suffix,
                          const std::string& help);

}  // namespace dynasweep
