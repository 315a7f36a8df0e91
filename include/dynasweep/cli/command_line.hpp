#pragma once

#include "dynasweep/jobs/builtin.hpp"

namespace dynasweep {

/// The whole `dynasweep` program over the given systems and jobs. Returns the exit code.
int run_command_line(int argc, char** argv, const Catalogue& catalogue);

}  // namespace dynasweep
