#pragma once

#include <string>
#include <string_view>

namespace dynasweep::cluster {

/// What a time without a unit counts. For SLURM it is minutes.
enum class BareNumber { seconds = 1, minutes = 60 };

/// Seconds, from "90s", "45m", "1.5h", "2d" or "1h30m", or from one of SLURM's forms: "MM:SS", "HH:MM:SS",
/// "D-HH", "D-HH:MM" and "D-HH:MM:SS". Throws an InputError that names the option.
double parse_duration(std::string_view text, std::string_view option, BareNumber bare);

/// "12 ms", "4.2 s", "3 min 20 s", "2 h 05 min", "3 d 4 h"
std::string format_duration(double seconds);

}  // namespace dynasweep::cluster
