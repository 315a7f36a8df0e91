#pragma once

#include <vector>

#include "dynasweep/report/presentation.hpp"

namespace dynasweep::jobs {

/// The methods text of a job that takes `integration_settings`: how its orbits were integrated, and then
/// `own`.
std::vector<report::Sentence> after_integration(const std::vector<report::Sentence>& own);

}  // namespace dynasweep::jobs
