#pragma once

#include <filesystem>
#include <memory>

namespace dynasweep::archive {

class Descriptor;

/// Keeps other writers off an archive, through a lock on a file beside it. The system releases the lock when
/// its process dies, so a killed run never leaves one that must be removed by hand.
class ArchiveLock {
 public:
  /// Every rank holds the lock, since ranks can outlive their master and their launcher.
  enum class Role { owner, fellow_rank };

  /// The owner throws if another run holds the archive. Its fellow ranks join once it has called `share`.
  ArchiveLock(const std::filesystem::path& archive, Role role);
  ArchiveLock(const ArchiveLock&) = delete;
  ArchiveLock& operator=(const ArchiveLock&) = delete;
  ~ArchiveLock();

  void share();
  /// False on a file system without locks.
  bool is_enforced() const { return enforced_; }

  static bool is_held(const std::filesystem::path& archive);

 private:
  bool try_lock(short type);

  std::filesystem::path path_;
  std::unique_ptr<Descriptor> file_;
  Role role_;
  bool enforced_ = true;
};

}  // namespace dynasweep::archive
