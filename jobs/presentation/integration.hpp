#pragma once

#include <vector>

#include "dynasweep/report/presentation.hpp"

namespace dynasweep::jobs {

/// Whether a variant is of revision 1, with its own integrator and verdicts.
bool is_of_first_revision(const Settings& variant);
inline bool is_of_later_revision(const Settings& variant) { return !is_of_first_revision(variant); }

/// What a job calls an escape with `escape_radius: auto`.
enum class Escape { blow_up, blow_up_or_drift };

/// The methods text of a job that takes `integration_settings`: how its orbits were integrated, and then
/// `own`.
std::vector<report::Sentence> after_integration(Escape escape, const std::vector<report::Sentence>& own);

}  // namespace dynasweep::jobs
