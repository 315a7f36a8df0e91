#pragma once

#include "dynasweep/sweep/catalogue.hpp"

namespace dynasweep {

/// The systems and jobs that come with dynasweep.
Catalogue builtin_catalogue();

}  // namespace dynasweep
