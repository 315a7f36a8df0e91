#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "dynasweep/core/error.hpp"

namespace dynasweep::config {

/// Replaces two or more times by the even ones from which they were rounded. Throws an InputError at the
/// place of a sample that follows a gap, goes back in time, or strays further than its digits explain.
void make_evenly_spaced(std::span<double> times, const std::function<Location(std::size_t sample)>& place_of);

}  // namespace dynasweep::config
