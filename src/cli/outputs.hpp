#pragma once

#include <filesystem>

namespace dynasweep::cli {

/// Throws an InputError for an output that cannot be written or would replace the archive.
void require_output(const std::filesystem::path& output, const std::filesystem::path& archive);
/// The same for a report, whose name must also end in .html.
void require_report_output(const std::filesystem::path& output, const std::filesystem::path& archive);

}  // namespace dynasweep::cli
