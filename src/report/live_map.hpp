#pragma once

#include <string>

#include "dynasweep/report/job_group.hpp"

namespace dynasweep {

/// The HTML of regime maps that show the task under the pointer. Empty unless two inputs vary.
/// A map of more than a million tasks is thinned, so that the page stays small enough to mail.
std::string live_maps(const JobGroup& group);

}  // namespace dynasweep
