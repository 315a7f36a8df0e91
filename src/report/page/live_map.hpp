#pragma once

#include <string>

#include "dynasweep/report/job_group.hpp"

namespace dynasweep::report {

/// The HTML of `Page::add_live_maps`; empty if the jobs do not suit it.
/// A map of more than a million tasks is thinned, so that the page stays small enough to mail.
std::string live_maps(const JobGroup& group);

}  // namespace dynasweep::report
