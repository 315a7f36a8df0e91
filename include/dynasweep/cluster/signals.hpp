#pragma once

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/stop.hpp"

namespace dynasweep::cluster {

/// The flag that USR1, TERM and INT set from now on. After TERM or INT the process ends even if something
/// hangs: within a second, or from `allow_time_to_save` on within ten.
StopFlag& stop_on_signals();
/// Call it once the process may have work to save.
void allow_time_to_save();
/// Call it when only MPI is left to shut down. If that hangs, the process still ends with this code.
void end_soon(ExitCode code);
/// Sets that flag after this long.
void stop_after(double seconds);

}  // namespace dynasweep::cluster
