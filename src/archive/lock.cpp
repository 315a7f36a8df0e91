#include "dynasweep/archive/lock.hpp"

#include <chrono>
#include <thread>

#include <fmt/format.h>
#include <sys/stat.h>

#include "descriptor.hpp"
#include "dynasweep/archive/disk.hpp"
#include "dynasweep/core/stopwatch.hpp"

namespace dynasweep::archive {
namespace {

/// Ranks outlive a killed mpirun by about a second, and the same command must then work at once.
constexpr double patience_seconds = 2.5;

std::filesystem::path lock_path(const std::filesystem::path& archive) {
  return real_path(archive).string() + ".dynasweep-lock";
}

struct flock whole_file(short type) {
  struct flock request {};
  request.l_type = type;
  request.l_whence = SEEK_SET;
  return request;
}

/// False once the last owner has removed the file, which it may do between our opening and locking it.
bool is_still_at(const Descriptor& file, const std::filesystem::path& path) {
  struct stat opened {};
  struct stat named {};
  return ::fstat(file.number(), &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

ArchiveLock::ArchiveLock(const std::filesystem::path& archive, Role role) : role_(role) {
  require_folder(archive);
  path_ = lock_path(archive);
  for (const Stopwatch watch; watch.seconds() < patience_seconds;) {
    file_ = std::make_unique<Descriptor>(path_, O_RDWR | O_CREAT);
    if (try_lock(role == Role::owner ? F_WRLCK : F_RDLCK) && is_still_at(*file_, path_)) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  throw std::runtime_error(fmt::format("{} is in use by another run; nothing was changed", archive.string()));
}

ArchiveLock::~ArchiveLock() {
  if (role_ == Role::owner && try_lock(F_WRLCK)) ::unlink(path_.c_str());
}

void ArchiveLock::share() {
  if (!try_lock(F_RDLCK)) throw std::runtime_error("cannot share the lock " + path_.string());
}

bool ArchiveLock::try_lock(short type) {
  struct flock request = whole_file(type);
  if (::fcntl(file_->number(), F_OFD_SETLK, &request) == 0) return true;
  if (errno == EAGAIN || errno == EACCES || errno == EINTR) return false;
  enforced_ = false;
  return true;
}

bool ArchiveLock::is_held(const std::filesystem::path& archive) {
  try {
    const Descriptor file(lock_path(archive), O_RDONLY);
    struct flock request = whole_file(F_WRLCK);
    return ::fcntl(file.number(), F_OFD_GETLK, &request) == 0 && request.l_type != F_UNLCK;
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace dynasweep::archive
