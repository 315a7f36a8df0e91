#pragma once

#include <filesystem>
#include <string_view>

namespace dynasweep::report {

/// Replaces the file. Throws a std::system_error that names it.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace dynasweep::report
