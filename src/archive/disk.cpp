#include "dynasweep/archive/disk.hpp"

#include <array>
#include <cerrno>
#include <cstring>

#include <fmt/format.h>
#include <unistd.h>

#include "dynasweep/archive/lock.hpp"
#include "dynasweep/core/error.hpp"
#include "planned.hpp"

namespace dynasweep::archive {

namespace fs = std::filesystem;

double archive_bytes(const sweep::Plan& plan) {
  double bytes = metadata_bytes(plan);
  for (std::size_t job = 0; job < plan.jobs().size(); ++job) bytes += planned_table(plan, job).bytes();
  return bytes;
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

void require_folder(const fs::path& archive) {
  const Location where{archive.string()};
  if (archive.empty()) throw InputError("the archive needs a name");
  const fs::path folder = real_path(archive).parent_path();
  if (fs::exists(archive) && !fs::is_regular_file(archive))
    throw InputError(where, "not a dynasweep archive");
  if (::access(folder.c_str(), W_OK) != 0) {
    throw InputError(where, fmt::format("cannot write in {}: {}", folder.string(), std::strerror(errno)));
  }
}

void require_writable(const fs::path& archive) {
  if (::access(archive.c_str(), W_OK) == 0 || errno == ENOENT) return;
  throw InputError({archive.string()}, fmt::format("cannot write to it: {}", std::strerror(errno)));
}

void require_space(const fs::path& archive, double bytes) {
  const fs::space_info space = fs::space(real_path(archive).parent_path());
  const auto available = static_cast<double>(space.available);
  // Some network file systems report no sizes at all.
  if (bytes <= available || space.capacity == 0) return;
  throw std::runtime_error(
      fmt::format("no space for {}: it needs {}, and the disk has {} free; nothing was changed",
                  archive.string(), format_bytes(bytes), format_bytes(available)));
}

void throw_lost(const fs::path& archive) {
  throw LostArchive(
      fmt::format("{} was replaced, renamed or removed while it was being written. The finished rows are in "
                  "the file that had this name, if it still exists; a run on that file goes on from there",
                  archive.string()));
}

fs::path real_path(const fs::path& archive) {
  // As many as Linux follows.
  constexpr int most_links = 40;
  fs::path path = fs::absolute(archive);
  for (int links = 0; links < most_links; ++links) {
    std::error_code failure;
    path = fs::weakly_canonical(path, failure);
    if (failure) throw InputError({archive.string()}, failure.message());
    // That leaves a link whose target is yet to be made.
    if (!fs::is_symlink(path, failure)) return path;
    path = path.parent_path() / fs::read_symlink(path);
  }
  throw InputError({archive.string()}, std::strerror(ELOOP));
}

fs::path overflow_folder(const fs::path& archive) {
  return real_path(archive).string() + ".dynasweep-overflow";
}

}  // namespace dynasweep::archive
