#pragma once

#include <cstddef>
#include <vector>

#include "dynasweep/nets/lenn/solver.hpp"
#include "dynasweep/sweep/job.hpp"

namespace dynasweep {

std::vector<SettingSpec> lenn_settings(const SystemInfo& system);
void resolve_lenn_settings(const System& equations, Settings& settings);

// These take resolved settings.
nets::LennOptions lenn_options(const Settings& settings);
/// The rows of the `solution` array.
std::size_t lenn_samples(const Settings& settings);
/// The most windows in the `weights` array.
std::size_t stored_windows(const System& system, const Settings& settings);
Demand lenn_demand(const SystemInfo& system, const Settings& settings);
Settings lenn_pilot(const SystemInfo& system, const Settings& settings);

}  // namespace dynasweep
