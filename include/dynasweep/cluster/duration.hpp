#pragma once

#include <string>
#include <string_view>

namespace dynasweep {

/// Seconds, from "90s", "45m", "1.5h", "2d" or "1h30m", or from one of SLURM's forms: minutes, "MM:SS",
/// "HH:MM:SS", "D-HH", "D-HH:MM" and "D-HH:MM:SS". Throws an InputError that names the option.
double parse_duration(std::string_view text, std::string_view option);

/// "12 ms", "4.2 s", "3 min 20 s", "2 h 05 min", "3 d 4 h"
std::string format_duration(double seconds);

}  // namespace dynasweep
