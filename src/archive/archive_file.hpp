#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "table.hpp"

namespace dynasweep::archive {

inline constexpr std::uint64_t format_version = 1;

/// The attributes of the file itself.
struct Header {
  std::uint64_t version = format_version;
  Words studies;
  Words earlier_studies;
  Words builds;
  /// Names the plan for which the current tables have room. Empty after a merge.
  std::string layout;
};

/// An open archive.
class ArchiveFile {
 public:
  /// Throws an InputError if it is no archive, or one of a newer format.
  ArchiveFile(const std::filesystem::path& path, hdf5::Mode mode);

  /// Makes a new archive beside `path`, lets `fill` write its rows, and only then puts it in the place of
  /// whatever is at `path`. A failure or a kill at any moment leaves that as it was. The old overflow goes
  /// with it.
  static void replace(const std::filesystem::path& path, const Header& header,
                      const std::vector<TableInfo>& tables,
                      const std::function<void(const ArchiveFile&)>& fill);

  const Header& header() const { return header_; }
  /// The current ones first, in study order.
  const std::vector<Table>& tables() const { return tables_; }
  void close();

 private:
  ArchiveFile(hdf5::Handle file, const std::filesystem::path& path);

  hdf5::Handle file_;
  Header header_;
  std::vector<Table> tables_;
};

/// Where `replace` makes the new file. The name is always the same, so a later run finds what a kill left
/// behind.
std::filesystem::path unfinished_path(const std::filesystem::path& archive);

/// `name`, or the first of `name-2`, `name-3` and so on that is not taken.
std::string unused_name(const std::string& name, const Words& taken);

}  // namespace dynasweep::archive
