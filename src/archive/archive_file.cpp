#include "archive_file.hpp"

#include <cstdlib>
#include <cstring>

#include <fmt/format.h>

#include "descriptor.hpp"
#include "dynasweep/archive/disk.hpp"
#include "dynasweep/core/error.hpp"
#include "dynasweep/core/words.hpp"

namespace dynasweep::archive {
namespace {

namespace fs = std::filesystem;

Header read_header(hid_t file, const fs::path& path) {
  const Location where{path.string()};
  if (!hdf5::has_attribute(file, "dynasweep_format")) throw InputError(where, "not a dynasweep archive");
  const std::uint64_t version = hdf5::read_count(file, "dynasweep_format");
  if (version > format_version) {
    throw InputError(where,
                     fmt::format("the archive has format {}, and this dynasweep reads formats up to {}; "
                                 "use a newer dynasweep",
                                 version, format_version));
  }
  return {version, hdf5::read_words(file, "studies"), hdf5::read_words(file, "earlier_studies"),
          hdf5::read_words(file, "builds"), hdf5::read_text(file, "layout")};
}

void write_header(hid_t file, const Header& header) {
  hdf5::write_count(file, "dynasweep_format", header.version);
  hdf5::write_words(file, "studies", header.studies);
  hdf5::write_words(file, "earlier_studies", header.earlier_studies);
  hdf5::write_words(file, "builds", header.builds);
  hdf5::write_text(file, "layout", header.layout);
}

/// A resolved study always states its seed, on a line of its own.
std::vector<std::uint64_t> seeds_of(const Header& header) {
  constexpr std::string_view key = "\nseed: ";
  std::vector<std::uint64_t> seeds;
  for (const Words* studies : {&header.studies, &header.earlier_studies}) {
    for (const std::string& study : *studies) {
      const std::size_t at = study.rfind(key);
      if (at != std::string::npos) seeds.push_back(std::strtoull(&study[at + key.size()], nullptr, 10));
    }
  }
  return seeds;
}

const char* folder_of(bool current) { return current ? "jobs" : "earlier"; }

void create_tables(hid_t file, const std::vector<TableInfo>& tables, bool current) {
  const hdf5::Handle folder = hdf5::create_group(file, folder_of(current));
  Words order;
  for (const TableInfo& table : tables) {
    if (table.current != current) continue;
    // HDF5 would read these as paths.
    std::string link = table.name.empty() || table.name == "." ? "_" : table.name;
    std::replace(link.begin(), link.end(), '/', '_');
    order.push_back(unused_name(link, order));
    Table::create(hdf5::create_group(folder, order.back()), table);
  }
  hdf5::write_words(folder, "order", order);
}

/// Takes all of the file's space now, so that a full disk shows before any work is done.
void reserve_space(hid_t file, const Descriptor& descriptor, const fs::path& path) {
  hsize_t bytes = 0;
  hdf5::check(H5Fget_filesize(file, &bytes), "find the archive's size");
  int failure = EINTR;
  while (failure == EINTR) failure = ::posix_fallocate(descriptor.number(), 0, static_cast<off_t>(bytes));
  // Some file systems, ZFS for one, cannot reserve space.
  if (failure == 0 || failure == EINVAL || failure == EOPNOTSUPP) return;
  throw std::runtime_error(fmt::format("cannot reserve {} for {}: {}; nothing was changed",
                                       format_bytes(static_cast<double>(bytes)), path.string(),
                                       std::strerror(failure)));
}

/// Removes a file when the scope ends, if it is still there.
struct Temporary {
  fs::path path;
  ~Temporary() { ::unlink(path.c_str()); }
};

}  // namespace

ArchiveFile::ArchiveFile(const fs::path& path, hdf5::Mode mode)
    : ArchiveFile(hdf5::open_file(path, mode), path) {}

ArchiveFile::ArchiveFile(hdf5::Handle file, const fs::path& path)
    : file_(std::move(file)), header_(read_header(file_, path)) {
  const std::vector<std::uint64_t> seeds = seeds_of(header_);
  const auto overflow = std::make_shared<OverflowReader>(overflow_folder(path));
  for (const bool current : {true, false}) {
    const hdf5::Handle folder = hdf5::open_group(file_, folder_of(current));
    for (const std::string& link : hdf5::read_words(folder, "order"))
      tables_.emplace_back(hdf5::open_group(folder, link), current, seeds, overflow);
  }
}

void ArchiveFile::replace(const fs::path& path, const Header& header, const std::vector<TableInfo>& tables,
                          const std::function<void(const ArchiveFile&)>& fill) {
  // Renaming would take no notice of write protection.
  require_writable(path);
  // Through a symbolic link, it is the file that must be replaced and not the link.
  const fs::path target = real_path(path);
  const Temporary temporary{unfinished_path(path)};
  fs::remove(temporary.path);
  double bytes = 0;
  for (const TableInfo& table : tables) bytes += table.bytes();
  require_space(path, bytes);

  hdf5::Handle file = hdf5::create_file(temporary.path);
  write_header(file, header);
  for (const bool current : {true, false}) create_tables(file, tables, current);
  const Descriptor descriptor(temporary.path, O_RDWR);
  reserve_space(file, descriptor, path);
  ArchiveFile archive(std::move(file), temporary.path);
  fill(archive);
  archive.close();
  if (fs::exists(target)) fs::permissions(temporary.path, fs::status(target).permissions());
  descriptor.sync();
  fs::rename(temporary.path, target);
  Descriptor(target.parent_path(), O_RDONLY | O_DIRECTORY).sync();
  fs::remove_all(overflow_folder(path));
}

void ArchiveFile::close() {
  tables_.clear();
  file_.close();
}

fs::path unfinished_path(const fs::path& archive) { return real_path(archive).string() + ".dynasweep-new"; }

std::string unused_name(const std::string& name, const Words& taken) {
  std::string candidate = name;
  for (int number = 2; contains(taken, candidate); ++number) candidate = fmt::format("{}-{}", name, number);
  return candidate;
}

}  // namespace dynasweep::archive
