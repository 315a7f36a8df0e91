#pragma once

#include <string>
#include <vector>

#include "dynasweep/report/job_group.hpp"

namespace dynasweep::report {

/// The jobs of that kind, or else the one of that name. An empty `choice` needs an archive of one kind.
JobGroup choose_jobs(const ResultStore& store, const Presentations& presentations, const std::string& choice);

/// The jobs that `choice` names, or else all, in groups of one family and the same variables.
std::vector<JobGroup> comparable_jobs(const ResultStore& store, const Presentations& presentations,
                                      const std::string& choice);

}  // namespace dynasweep::report
