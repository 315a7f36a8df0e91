#pragma once

#include "dynasweep/core/stop.hpp"

namespace dynasweep::cluster {

/// The flag that USR1, TERM and INT set from now on.
StopFlag& stop_on_signals();
/// Sets that flag after this long.
void stop_after(double seconds);

}  // namespace dynasweep::cluster
