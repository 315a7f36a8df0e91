#pragma once

#include <optional>
#include <span>
#include <string>

#include "dynasweep/core/series.hpp"
#include "dynasweep/dynamics/integration.hpp"

namespace dynasweep::nets {

/// If the orbit is on its way out at the end of the series, says how. To find out, one that has left the
/// range of its first half is followed on. With an escape radius it must reach that without coming back.
/// Without one it must blow up, or a variable that is no angle must move on without settling.
std::optional<std::string> departure(const System& system, std::span<const double> parameters,
                                     const Series& series, const IntegrationOptions& options);

}  // namespace dynasweep::nets
