#include "dynasweep/archive/lock.hpp"

#include <array>
#include <chrono>
#include <thread>

#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "descriptor.hpp"
#include "dynasweep/archive/disk.hpp"
#include "dynasweep/core/hash.hpp"
#include "dynasweep/core/stopwatch.hpp"

namespace dynasweep::archive {
namespace {

namespace fs = std::filesystem;

/// Ranks outlive a killed mpirun by about a second, and the same command must then work at once.
constexpr double patience_seconds = 2.5;
/// MPI-IO locks the bytes that it writes, so the archive's own lock is on a byte far beyond them.
constexpr off_t guarded_byte = off_t{1} << 62;

fs::path lock_path(const fs::path& archive) { return real_path(archive).string() + ".dynasweep-lock"; }

struct flock whole_file(short type) {
  struct flock request {};
  request.l_type = type;
  request.l_whence = SEEK_SET;
  return request;
}

struct flock far_byte(short type) {
  struct flock request = whole_file(type);
  request.l_start = guarded_byte;
  request.l_len = 1;
  return request;
}

/// Whether another descriptor has locked just what the request names. A reader such as h5py may hold a lock
/// on all of an archive.
bool is_locked(const Descriptor& file, struct flock request) {
  const off_t start = request.l_start;
  return ::fcntl(file.number(), F_OFD_GETLK, &request) == 0 && request.l_type != F_UNLCK &&
         request.l_start == start;
}

/// There ompio locks the whole file for each write, and would wait for a lock of ours for ever.
bool is_on_nfs(const Descriptor& file) {
  struct statfs system {};
  return ::fstatfs(file.number(), &system) == 0 && system.f_type == NFS_SUPER_MAGIC;
}

/// A copy over the archive keeps its inode, but changes the metadata at its start, which no run does.
std::uint64_t head_of(const Descriptor& archive) {
  // HDF5 notes in the superblock that the file is open.
  constexpr std::size_t superblock_bytes = 48;
  std::array<std::byte, 2000> head{};
  archive.read_at(superblock_bytes, head);
  return checksum_of(head);
}

}  // namespace

ArchiveLock::ArchiveLock(const fs::path& archive, Role role) : archive_path_(archive), role_(role) {
  require_folder(archive);
  path_ = lock_path(archive);
  for (const Stopwatch watch; watch.seconds() < patience_seconds;) {
    file_ = std::make_unique<Descriptor>(path_, O_RDWR | O_CREAT);
    // The last owner may have removed the file between our opening and locking it.
    if (try_lock_name(role == Role::owner ? F_WRLCK : F_RDLCK) && file_->is_at(path_)) {
      if (try_lock_archive()) {
        if (role == Role::owner) sign("");
        return;
      }
      release();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  throw std::runtime_error(fmt::format("{} is in use by another run; nothing was changed", archive.string()));
}

ArchiveLock::~ArchiveLock() { release(); }

void ArchiveLock::release() {
  archive_.reset();
  if (role_ == Role::owner && try_lock_name(F_WRLCK) && file_->is_at(path_)) ::unlink(path_.c_str());
}

void ArchiveLock::follow_rewrite() {
  if (archive_ && archive_->is_at(archive_path_)) return;
  if (!try_lock_archive() || !archive_) throw_lost(archive_path_);
}

void ArchiveLock::share() {
  if (!try_lock_name(F_RDLCK)) throw std::runtime_error("cannot share the lock " + path_.string());
}

void ArchiveLock::require_intact() const {
  if (archive_ && !archive_->is_at(archive_path_)) throw_lost(archive_path_);
  if (archive_ && head_of(*archive_) != archive_head_) {
    throw LostArchive(
        fmt::format("{} was overwritten or damaged while it was being written; `dynasweep status` says "
                    "what is left of it",
                    archive_path_.string()));
  }
  if (file_->is_at(path_)) return;
  throw LostArchive(
      fmt::format("the lock {} was removed while {} was being written, so another run could have started on "
                  "it; finished rows are kept, and the same command goes on",
                  path_.string(), archive_path_.string()));
}

void ArchiveLock::sign(const std::string& job) const {
  // It is a courtesy, for which a full disk need have no room.
  [[maybe_unused]] const bool is_signed =
      ::ftruncate(file_->number(), 0) == 0 && ::pwrite(file_->number(), job.data(), job.size(), 0) >= 0;
}

bool ArchiveLock::try_lock_name(short type) {
  struct flock request = whole_file(type);
  if (::fcntl(file_->number(), F_OFD_SETLK, &request) == 0) return true;
  if (errno == EAGAIN || errno == EACCES || errno == EINTR) return false;
  enforced_ = false;
  return true;
}

bool ArchiveLock::try_lock_archive() {
  archive_.reset();
  // Whoever opens it next says why it cannot be read.
  if (::access(archive_path_.c_str(), R_OK) != 0) return true;
  archive_ = std::make_unique<Descriptor>(archive_path_, O_RDONLY);
  archive_head_ = head_of(*archive_);
  if (is_on_nfs(*archive_)) return true;
  // A shared lock needs no right to write. Of two owners that take it, at least one sees the other's.
  struct flock request = far_byte(F_RDLCK);
  ::fcntl(archive_->number(), F_OFD_SETLK, &request);
  return role_ == Role::fellow_rank || !is_locked(*archive_, far_byte(F_WRLCK));
}

std::optional<std::string> ArchiveLock::holder(const fs::path& archive) {
  // Without O_NONBLOCK, opening a pipe would wait for its other end.
  const auto open_if_there = [](const fs::path& path) -> std::unique_ptr<Descriptor> {
    try {
      return std::make_unique<Descriptor>(path, O_RDONLY | O_NONBLOCK);
    } catch (const std::system_error&) {
      return nullptr;
    }
  };
  if (const auto file = open_if_there(lock_path(archive)); file && is_locked(*file, whole_file(F_WRLCK))) {
    std::array<char, 64> job{};
    file->read_at(0, std::as_writable_bytes(std::span(job).first(job.size() - 1)));
    return job.data();
  }
  if (const auto file = open_if_there(archive); file && is_locked(*file, far_byte(F_WRLCK))) return "";
  return std::nullopt;
}

}  // namespace dynasweep::archive
