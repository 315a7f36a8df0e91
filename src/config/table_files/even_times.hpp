#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "dynasweep/core/error.hpp"

namespace dynasweep::config {

/// Replaces two or more times by the even ones from which they were rounded, and returns the samples that
/// follow a gap. Throws an InputError at the place of a sample that goes back in time, comes too early, or
/// strays further than its digits explain.
std::vector<std::size_t> make_evenly_spaced(std::span<double> times,
                                            const std::function<Location(std::size_t sample)>& place_of);

}  // namespace dynasweep::config
