#pragma once

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace dynasweep::archive {

/// Tells files apart on one node, whatever their names.
struct Inode {
  dev_t device = 0;
  ino_t number = 0;

  bool operator==(const Inode&) const = default;
};

inline std::optional<Inode> inode_at(const std::filesystem::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return Inode{status.st_dev, status.st_ino};
}

/// An open file or folder, for what HDF5 does not do: reserving space, syncing, locking and appending.
class Descriptor {
 public:
  Descriptor(const std::filesystem::path& path, int flags)
      : path_(path), number_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    if (number_ < 0) fail("cannot open");
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { ::close(number_); }

  int number() const { return number_; }
  std::uint64_t size() const {
    struct stat status {};
    if (::fstat(number_, &status) != 0) fail("cannot read");
    return static_cast<std::uint64_t>(status.st_size);
  }
  /// Whether the path still leads to this file.
  bool is_at(const std::filesystem::path& path) const {
    struct stat status {};
    return ::fstat(number_, &status) == 0 && inode_at(path) == Inode{status.st_dev, status.st_ino};
  }

  /// Starts writing to the disk what a later `sync` would have to wait for.
  void start_writing() const { ::sync_file_range(number_, 0, 0, SYNC_FILE_RANGE_WRITE); }
  /// Returns once all that was written to the file, through any descriptor of this node, is on the disk.
  void sync() const {
    // Some file systems cannot sync a folder.
    if (::fdatasync(number_) != 0 && errno != EINVAL) fail("cannot write");
  }

  void append(std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = ::write(number_, bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) fail("cannot write");
      if (written > 0) bytes = bytes.subspan(static_cast<std::size_t>(written));
    }
  }
  /// False if the file ends too soon.
  bool read_at(std::uint64_t offset, std::span<std::byte> bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count =
          ::pread(number_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
      if (count == 0) return false;
      if (count < 0 && errno != EINTR) fail("cannot read");
      if (count > 0) done += static_cast<std::size_t>(count);
    }
    return true;
  }

 private:
  [[noreturn]] void fail(const std::string& action) const {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), action + ' ' + path_.string());
  }

  std::filesystem::path path_;
  int number_;
};

}  // namespace dynasweep::archive
