#pragma once

#include <filesystem>
#include <string>

#include "dynasweep/sweep/plan.hpp"

namespace dynasweep::archive {

/// The size of a new archive for the plan, without what open-ended arrays add.
double archive_bytes(const sweep::Plan& plan);
/// "1.5 GB"
std::string format_bytes(double bytes);

/// Throws an InputError unless the archive's folder exists and may be written to.
void require_folder(const std::filesystem::path& archive);
/// Throws an InputError if the archive exists and may not be written to.
void require_writable(const std::filesystem::path& archive);
/// Throws unless the archive's file system has this much free.
void require_space(const std::filesystem::path& archive, double bytes);
/// Throws the LostArchive for a file that was replaced, renamed or removed while it was being written.
[[noreturn]] void throw_lost(const std::filesystem::path& archive);
/// Absolute and without symbolic links. The file need not exist. Throws an InputError for links that loop.
std::filesystem::path real_path(const std::filesystem::path& archive);
/// Where the arrays that exceed their room wait until the archive is next rewritten.
std::filesystem::path overflow_folder(const std::filesystem::path& archive);

}  // namespace dynasweep::archive
