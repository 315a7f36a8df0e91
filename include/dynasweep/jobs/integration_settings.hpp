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

}  // namespace dynasweep
