#pragma once

#include <string>
#include <string_view>

#include "dynasweep/core/schema.hpp"

namespace dynasweep::sweep {

/// What a row says if its job gave no message. Empty for `ok` and `pending`.
std::string_view default_message(Status status);

/// The message without its numbers, and so the same for tasks that ended for one reason at different times.
std::string cause_of(std::string_view message);

}  // namespace dynasweep::sweep
