#pragma once

#include <string>

#include "dynasweep/report/job_group.hpp"

namespace dynasweep::report {

/// A paragraph on what was swept, with the values of the tasks themselves.
std::string describe_points(const ResultStore& store, const Presentations& presentations);

/// Paragraphs on what a job did, with the settings that it really had.
Words describe_method(const ResultStore& store, const Presentation& presentation, const StoredJob& job);

}  // namespace dynasweep::report
