#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "destination.hpp"
#include "dynasweep/core/stop.hpp"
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
  /// Throws an InputError if it is no archive, a damaged one, or one of a newer format.
  ArchiveFile(const std::filesystem::path& path, hdf5::Mode mode);

  /// Is given the new archive, and a descriptor of it.
  using Fill = std::function<void(const ArchiveFile&, const Descriptor&)>;
  /// Makes a new archive beside the destination, lets `fill` write its rows, and only then puts it in the
  /// place of what is there. A failure or a kill at any moment leaves that as it was. The old overflow goes
  /// with it.
  static void replace(const Destination& destination, const Header& header,
                      const std::vector<TableInfo>& tables, const Fill& fill, const StopFlag& stop);

  const Header& header() const { return header_; }
  /// The current ones first, in study order.
  const std::vector<Table>& tables() const { return tables_; }
  void close();

 private:
  ArchiveFile() = default;
  void read_contents(const Descriptor& descriptor, const std::filesystem::path& path);

  hdf5::Handle file_;
  Header header_;
  std::vector<Table> tables_;
};

/// Where `replace` makes the new file. The name is always the same, so a later run finds what a kill left
/// behind.
std::filesystem::path unfinished_path(const std::filesystem::path& archive);

/// Of their datasets.
double bytes_of(const std::vector<TableInfo>& tables);

class DistinctNames {
 public:
  /// `name`, or the first of `name-2`, `name-3` and so on that is not taken.
  std::string take(const std::string& name);

 private:
  std::set<std::string> taken_;
};

}  // namespace dynasweep::archive
