#include "archive_file.hpp"

#include <cstdlib>
#include <cstring>

#include <fmt/format.h>

#include "descriptor.hpp"
#include "dynasweep/archive/disk.hpp"
#include "dynasweep/core/error.hpp"

namespace dynasweep::archive {
namespace {

namespace fs = std::filesystem;

Header read_header(const AttributeReader& attributes, const fs::path& path) {
  const Location where{path.string()};
  if (!attributes.has("dynasweep_format")) throw InputError(where, "not a dynasweep archive");
  const std::uint64_t version = attributes.count("dynasweep_format");
  if (version > format_version) {
    throw InputError(where,
                     fmt::format("the archive has format {}, and this dynasweep reads formats up to {}; "
                                 "use a newer dynasweep",
                                 version, format_version));
  }
  return {version, attributes.words("studies"), attributes.words("earlier_studies"),
          attributes.words("builds"), attributes.text("layout")};
}

void write_header(hid_t file, const Header& header) {
  AttributeWriter attributes(file);
  attributes.count("dynasweep_format", header.version);
  attributes.words("studies", header.studies);
  attributes.words("earlier_studies", header.earlier_studies);
  attributes.words("builds", header.builds);
  attributes.text("layout", header.layout);
  attributes.write_checksums();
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
  DistinctNames links;
  for (const TableInfo& table : tables) {
    if (table.current != current) continue;
    // HDF5 would read these as paths.
    std::string link = table.name.empty() || table.name == "." ? "_" : table.name;
    std::replace(link.begin(), link.end(), '/', '_');
    order.push_back(links.take(link));
    Table::create(hdf5::create_group(folder, order.back()), table);
  }
  AttributeWriter attributes(folder);
  attributes.words("order", order);
  attributes.write_checksums();
}

/// Takes all of the file's space now, so that a full disk shows before any work is done.
void reserve_space(hid_t file, const Descriptor& descriptor, const fs::path& path, const StopFlag& stop) {
  // Some file systems take their time over it, and a stop must get through.
  constexpr hsize_t bytes_at_once = hsize_t{1} << 28;
  hsize_t bytes = 0;
  hdf5::check(H5Fget_filesize(file, &bytes), "find the archive's size");
  for (hsize_t done = 0; done < bytes;) {
    stop.throw_if_requested();
    const hsize_t part = std::min(bytes_at_once, bytes - done);
    // Not posix_fallocate: where the file system cannot reserve space, glibc writes to every page instead.
    if (::fallocate(descriptor.number(), 0, static_cast<off_t>(done), static_cast<off_t>(part)) == 0) {
      done += part;
    } else if (errno == EOPNOTSUPP || errno == ENOSYS || errno == EINVAL) {
      return;
    } else if (const int failure = errno; failure != EINTR) {
      throw std::runtime_error(fmt::format("cannot reserve {} for {}: {}; nothing was changed",
                                           format_bytes(static_cast<double>(bytes)), path.string(),
                                           std::strerror(failure)));
    }
  }
}

/// A new archive before it has its name. It is removed when the scope ends, if it is still there.
struct Unfinished {
  explicit Unfinished(fs::path where) : path(std::move(where)), descriptor(path, O_RDWR | O_CREAT | O_EXCL) {}
  ~Unfinished() {
    if (descriptor.is_at(path)) ::unlink(path.c_str());
  }

  fs::path path;
  Descriptor descriptor;
};

}  // namespace

ArchiveFile::ArchiveFile(const fs::path& path, hdf5::Mode mode) {
  std::optional<Descriptor> descriptor;
  // A run may put a rewritten archive in its place between the two openings.
  for (bool is_one_file = false; !is_one_file;) {
    const std::optional<Inode> before = inode_at(path);
    file_ = hdf5::open_file(path, mode);
    descriptor.emplace(path, O_RDONLY);
    is_one_file = mode != hdf5::Mode::read || inode_at(path) == before;
  }
  try {
    read_contents(*descriptor, path);
  } catch (const InputError&) {
    throw;
  } catch (const std::system_error&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError({path.string()}, fmt::format("the archive is damaged: {}", error.what()));
  }
}

void ArchiveFile::read_contents(const Descriptor& descriptor, const fs::path& path) {
  TextHeap heap(file_, descriptor);
  header_ = read_header(AttributeReader(file_, heap), path);
  const std::vector<std::uint64_t> seeds = seeds_of(header_);
  const auto overflow = std::make_shared<OverflowReader>(overflow_folder(path));
  for (const bool current : {true, false}) {
    const hdf5::Handle folder = hdf5::open_group(file_, folder_of(current));
    for (const std::string& link : AttributeReader(folder, heap).words("order")) {
      const hdf5::Handle group = hdf5::open_group(folder, link);
      tables_.emplace_back(group, AttributeReader(group, heap), current, seeds, overflow);
    }
  }
  if (tables_.empty()) throw std::runtime_error("it holds no job");
}

void ArchiveFile::replace(const Destination& destination, const Header& header,
                          const std::vector<TableInfo>& tables, const Fill& fill, const StopFlag& stop) {
  const fs::path& path = destination.path();
  // Renaming would take no notice of write protection.
  require_writable(path);
  // Through a symbolic link, it is the file that must be replaced and not the link.
  const fs::path target = real_path(path);
  fs::remove(unfinished_path(path));
  require_space(path, bytes_of(tables));

  const Unfinished unfinished(unfinished_path(path));
  ArchiveFile archive;
  archive.file_ = hdf5::create_file(unfinished.path);
  write_header(archive.file_, header);
  for (const bool current : {true, false}) create_tables(archive.file_, tables, current);
  reserve_space(archive.file_, unfinished.descriptor, path, stop);
  hdf5::check(H5Fflush(archive.file_, H5F_SCOPE_LOCAL), "write " + unfinished.path.string());
  archive.read_contents(unfinished.descriptor, unfinished.path);
  fill(archive, unfinished.descriptor);
  archive.close();
  if (fs::exists(target)) fs::permissions(unfinished.path, fs::status(target).permissions());
  unfinished.descriptor.sync();
  if (!destination.is_unchanged()) throw_lost(path);
  if (!unfinished.descriptor.is_at(unfinished.path)) throw_lost(unfinished.path);
  fs::rename(unfinished.path, target);
  Descriptor(target.parent_path(), O_RDONLY | O_DIRECTORY).sync();
  fs::remove_all(overflow_folder(path));
}

void ArchiveFile::close() {
  tables_.clear();
  file_.close();
}

fs::path unfinished_path(const fs::path& archive) { return real_path(archive).string() + ".dynasweep-new"; }

double bytes_of(const std::vector<TableInfo>& tables) {
  double bytes = 0;
  for (const TableInfo& table : tables) bytes += table.bytes();
  return bytes;
}

std::string DistinctNames::take(const std::string& name) {
  std::string candidate = name;
  for (int number = 2; taken_.contains(candidate); ++number) candidate = fmt::format("{}-{}", name, number);
  return *taken_.insert(candidate).first;
}

}  // namespace dynasweep::archive
