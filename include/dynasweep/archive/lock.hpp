#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

namespace dynasweep::archive {

class Descriptor;

/// The archive's name no longer leads to the file that was being written, or nothing guards that file now.
class LostArchive : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Keeps other writers off an archive. A lock on a file beside it guards its name, also while the archive is
/// made or rewritten, and a lock on the archive itself guards it under any other name. The system releases
/// both when their process dies, so a killed run never leaves one that must be removed by hand.
class ArchiveLock {
 public:
  /// Every rank holds the lock, since ranks can outlive their master and their launcher.
  enum class Role { owner, fellow_rank };

  /// The owner throws if another run holds the archive. Its fellow ranks join once it has called `share`.
  ArchiveLock(const std::filesystem::path& archive, Role role);
  ArchiveLock(const ArchiveLock&) = delete;
  ArchiveLock& operator=(const ArchiveLock&) = delete;
  ~ArchiveLock();

  /// Call it whenever the owner may have made or rewritten the archive: it moves on to the new file.
  void follow_rewrite();
  void share();
  /// Throws a LostArchive if the archive or the lock's file was replaced, renamed or removed.
  void require_intact() const;
  /// False on a file system without locks.
  bool is_enforced() const { return enforced_; }

  /// Tells others which SLURM job holds the lock.
  void sign(const std::string& job) const;
  /// Nothing if the archive is free. Otherwise what its owner signed, which may be empty.
  static std::optional<std::string> holder(const std::filesystem::path& archive);
  static bool is_held(const std::filesystem::path& archive) { return holder(archive).has_value(); }

 private:
  bool try_lock_name(short type);
  bool try_lock_archive();
  void release();

  std::filesystem::path archive_path_;
  std::filesystem::path path_;
  std::unique_ptr<Descriptor> file_;
  /// Null until there is an archive.
  std::unique_ptr<Descriptor> archive_;
  std::uint64_t archive_head_ = 0;
  Role role_;
  bool enforced_ = true;
};

}  // namespace dynasweep::archive
