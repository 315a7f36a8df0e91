#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "dynasweep/equations/system.hpp"

namespace dynasweep {

std::vector<std::shared_ptr<const System>> builtin_systems();

/// Throws std::invalid_argument if there is none of that name.
std::shared_ptr<const System> builtin_system(std::string_view name);

}  // namespace dynasweep
