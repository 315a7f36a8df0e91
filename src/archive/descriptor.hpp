#pragma once

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

namespace dynasweep::archive {

/// An open file or folder, for what HDF5 does not do: reserving space, syncing and locking.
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
  /// Returns once all that was written to the file, through any descriptor of this node, is on the disk.
  void sync() const {
    // Some file systems cannot sync a folder.
    if (::fdatasync(number_) != 0 && errno != EINVAL) fail("cannot write");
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
