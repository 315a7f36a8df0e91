#pragma once

#include "dynasweep/sweep/plan.hpp"

namespace dynasweep::cli {

/// A notice for each job that has starts outside its `escape_radius`, as those escape before the first step.
Words escaped_start_notices(const sweep::Plan& plan);

}  // namespace dynasweep::cli
