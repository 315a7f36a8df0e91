#pragma once

#include <string>

#include "dynasweep/core/settings.hpp"

namespace dynasweep::archive {

/// A flat JSON object, which any reader of the archive can parse.
std::string to_json(const Settings& settings);
/// Reads what `to_json` wrote, and throws for anything else.
Settings settings_from_json(const std::string& json);

/// With the replacement character for each byte that is not UTF-8.
std::string valid_utf8(std::string text);

}  // namespace dynasweep::archive
