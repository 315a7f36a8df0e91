#pragma once

#include <filesystem>
#include <optional>

#include "descriptor.hpp"

namespace dynasweep::archive {

/// The place that a rewrite will fill. Make it before the old archive is read: a file that appears there
/// later is somebody else's, and is not replaced.
class Destination {
 public:
  explicit Destination(const std::filesystem::path& path) : path_(path), found_(inode_at(path)) {}

  const std::filesystem::path& path() const { return path_; }
  bool is_unchanged() const { return inode_at(path_) == found_; }

 private:
  std::filesystem::path path_;
  std::optional<Inode> found_;
};

}  // namespace dynasweep::archive
