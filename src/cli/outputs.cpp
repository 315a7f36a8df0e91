#include "outputs.hpp"

#include <cerrno>
#include <cstring>

#include <fmt/format.h>
#include <unistd.h>

#include "dynasweep/archive/disk.hpp"
#include "dynasweep/core/error.hpp"

namespace dynasweep::cli {

namespace fs = std::filesystem;

void require_output(const fs::path& output, const fs::path& archive) {
  const Location where{output.string()};
  std::error_code absent;
  if (output.has_parent_path() && !fs::is_directory(output.parent_path(), absent))
    throw InputError({output.parent_path().string()}, "no such folder");
  const fs::path target = archive::real_path(output);
  if (fs::equivalent(output, archive, absent) || target == archive::real_path(archive))
    throw InputError(where, "that is the archive itself");
  if (fs::is_directory(output, absent)) throw InputError(where, "that is a folder");
  if (::access((fs::exists(output, absent) ? output : target.parent_path()).c_str(), W_OK) != 0)
    throw InputError(where, fmt::format("cannot write to it: {}", std::strerror(errno)));
}

void require_report_output(const fs::path& output, const fs::path& archive) {
  // The ending keeps a slip of the hand from replacing a study or another archive.
  if (!output.string().ends_with(".html") && !output.string().ends_with(".htm"))
    throw InputError({output.string()}, "a report's name must end in .html");
  require_output(output, archive);
}

}  // namespace dynasweep::cli
