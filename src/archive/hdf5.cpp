#include "hdf5.hpp"

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "dynasweep/core/error.hpp"

namespace dynasweep::archive::hdf5 {
namespace {

constexpr std::size_t word_bytes = 8;

struct Failure {
  hid_t kind = H5I_INVALID_HID;
  std::string cause = "no cause given";
};

/// The innermost entry of HDF5's error stack.
Failure last_failure() {
  Failure failure;
  const auto note = [](unsigned depth, const H5E_error2_t* entry, void* result) -> herr_t {
    if (depth == 0) *static_cast<Failure*>(result) = {entry->min_num, entry->desc};
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, &failure);
  return failure;
}

Handle file_access() {
  // HDF5's exit handler would close files again after a failed write, which crashes or waits for other ranks.
  [[maybe_unused]] static const bool prepared = [] {
    H5dont_atexit();
    return H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr) >= 0;
  }();
  Handle access(H5Pcreate(H5P_FILE_ACCESS), "start HDF5");
  // HDF5_DRIVER could choose a driver that has no descriptor.
  check(H5Pset_fapl_sec2(access), "choose the file driver");
  // A file with later format bounds stays flagged as open when its writer is killed.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18), "set the format bounds");
  // Readers must work during a run, and writers have ArchiveLock.
  check(H5Pset_file_locking(access, false, true), "turn off HDF5's locks");
  // The sieve buffer would hold back writes, and show readers stale rows.
  check(H5Pset_sieve_buf_size(access, 0), "turn off HDF5's buffer");
  // Only for an archive that h5repack has compressed: a chunk that does not fit is unpacked for every read.
  check(H5Pset_cache(access, 0, 521, std::size_t{64} << 20, 1), "size HDF5's cache");
  return access;
}

/// HDF5 lets this variable override what a program asks for. Its locks would keep readers out during a run.
[[gnu::constructor]] void ignore_locking_variable() { ::unsetenv("HDF5_USE_FILE_LOCKING"); }

/// Names the file, which only a failure takes the time to look up.
void check_transfer(herr_t result, hid_t dataset, std::string_view action) {
  if (result >= 0) return;
  const Failure failure = last_failure();
  std::array<char, PATH_MAX> name{};
  H5Fget_name(dataset, name.data(), name.size());
  throw std::runtime_error(fmt::format("cannot {} the archive {}: {}", action, name.data(), failure.cause));
}

Handle array_type(hid_t element, hsize_t size) {
  return {H5Tarray_create2(element, 1, &size), "make an array type"};
}

Handle field_type(const Field& field) {
  const auto copy = [](hid_t type) { return Handle(H5Tcopy(type), "copy a type"); };
  if (field.type == Field::Type::real) return copy(H5T_NATIVE_DOUBLE);
  if (field.type == Field::Type::natural) return copy(H5T_NATIVE_UINT64);
  if (field.type == Field::Type::integer) return copy(H5T_NATIVE_INT64);
  if (field.type == Field::Type::pair) return array_type(H5T_NATIVE_UINT64, 2);
  Handle type(H5Tenum_create(H5T_NATIVE_UINT64), "make an enumeration");
  for (std::uint64_t code = 0; code < field.labels.size(); ++code) {
    check(H5Tenum_insert(type, field.labels[code].c_str(), &code), "add the label " + field.labels[code]);
  }
  return type;
}

/// Roughly what a field adds to the description of its record.
std::size_t description_bytes(const Field& field) {
  std::size_t bytes = field.name.size() + 32;
  for (const std::string& label : field.labels) bytes += label.size() + 16;
  return bytes;
}

}  // namespace

void check(std::int64_t result, std::string_view action) {
  if (result < 0) throw std::runtime_error(fmt::format("cannot {}: {}", action, last_failure().cause));
}

void Handle::close() {
  const hid_t id = std::exchange(id_, H5I_INVALID_HID);
  for (int references = 1; references > 0;) {
    references = H5Idec_ref(id);
    check(references, "close the archive");
  }
}

Handle create_file(const std::filesystem::path& path) {
  const Handle access = file_access();
  return {H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access), "create " + path.string()};
}

Handle open_file(const std::filesystem::path& path, Mode mode) {
  const Location where{path.string()};
  if (::access(path.c_str(), mode == Mode::read ? R_OK : R_OK | W_OK) != 0)
    throw InputError(where, std::strerror(errno));
  if (!std::filesystem::is_regular_file(path)) throw InputError(where, "not a dynasweep archive");
  const Handle access = file_access();
  if (mode == Mode::write_from_all_ranks)
    check(H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL), "choose MPI-IO");
  const hid_t file = H5Fopen(path.c_str(), mode == Mode::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR, access);
  // Closing waits for all ranks, so it must not happen as an exception unwinds one of them: only `close` does
  // it.
  if (file >= 0 && mode == Mode::write_from_all_ranks) H5Iinc_ref(file);
  if (file >= 0) return {file, ""};
  const Failure failure = last_failure();
  if (failure.kind == H5E_NOTHDF5) throw InputError(where, "not a dynasweep archive");
  if (failure.kind == H5E_TRUNCATED) {
    throw InputError(
        where, fmt::format("the file is truncated, as by a copy that did not finish ({})", failure.cause));
  }
  if (mode == Mode::write_from_all_ranks)
    throw std::runtime_error(fmt::format("cannot open {} through MPI-IO: {}", where.file, failure.cause));
  throw std::runtime_error(
      fmt::format("cannot open {}, which may be truncated or damaged: {}", where.file, failure.cause));
}

Handle create_group(hid_t parent, const std::string& name) {
  return {H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
          "create the group " + name};
}

Handle open_group(hid_t parent, const std::string& name) {
  return {H5Gopen2(parent, name.c_str(), H5P_DEFAULT), "open the archive's group " + name};
}

bool has_member(hid_t group, const std::string& name) {
  const htri_t exists = H5Lexists(group, name.c_str(), H5P_DEFAULT);
  check(exists, "look for the dataset " + name);
  return exists > 0;
}

Handle list_space(hsize_t size) { return {H5Screate_simple(1, &size, nullptr), "make a dataspace"}; }

Handle record_type(const std::vector<Field>& fields) {
  // HDF5 cannot store a description of more than 64 KiB, so the last fields of a very wide record stay
  // unnamed.
  constexpr std::size_t most_description_bytes = 60'000;
  std::size_t words = 0;
  for (const Field& field : fields) words += field.type == Field::Type::pair ? 2 : 1;
  Handle record(H5Tcreate(H5T_COMPOUND, words * word_bytes), "make a record type");
  std::size_t offset = 0;
  std::size_t described = 0;
  for (const Field& field : fields) {
    described += description_bytes(field);
    const bool fits = described <= most_description_bytes;
    const Handle type = fits ? field_type(field) : array_type(H5T_NATIVE_DOUBLE, words - offset / word_bytes);
    check(H5Tinsert(record, fits ? field.name.c_str() : "other.fields", offset, type),
          "add the field " + field.name);
    if (!fits) break;
    offset += H5Tget_size(type);
  }
  return record;
}

Handle text_type(std::size_t bytes) {
  Handle type(H5Tcopy(H5T_C_S1), "copy a type");
  check(H5Tset_size(type, bytes), "size a string type");
  check(H5Tset_cset(type, H5T_CSET_UTF8), "set a string type's encoding");
  return type;
}

void Dataset::create(hid_t parent, const std::string& name, hid_t type, std::uint64_t records) {
  const std::string action = "create the dataset " + name;
  const Handle properties(H5Pcreate(H5P_DATASET_CREATE), action);
  check(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY), action);
  check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER), action);
  const Handle space = list_space(records);
  Handle(H5Dcreate2(parent, name.c_str(), type, space, H5P_DEFAULT, properties, H5P_DEFAULT), action).close();
}

Dataset::Dataset(hid_t parent, const std::string& name, std::size_t record_bytes)
    : dataset_(H5Dopen2(parent, name.c_str(), H5P_DEFAULT), "open the archive's dataset " + name),
      type_(H5Dget_type(dataset_), "read a dataset's type"),
      space_(H5Dget_space(dataset_), "read a dataset's size"),
      size_(static_cast<std::uint64_t>(H5Sget_simple_extent_npoints(space_))) {
  if (H5Tget_size(type_) != record_bytes || H5Sget_simple_extent_ndims(space_) != 1) {
    throw std::runtime_error(fmt::format("the archive's dataset '{}' does not match its description", name));
  }
}

bool Dataset::is_writable_in_place() const { return H5Dget_offset(dataset_) != HADDR_UNDEF; }

Handle Dataset::select(std::uint64_t first, std::uint64_t count) const {
  const hsize_t start = first;
  const hsize_t length = count;
  check(H5Sselect_hyperslab(space_, H5S_SELECT_SET, &start, nullptr, &length, nullptr), "select rows");
  return list_space(length);
}

void Dataset::read(std::uint64_t first, std::uint64_t count, void* records) const {
  if (count == 0) return;
  const Handle memory = select(first, count);
  check_transfer(H5Dread(dataset_, type_, memory, space_, H5P_DEFAULT, records), dataset_, "read from");
}

void Dataset::write(std::uint64_t first, std::uint64_t count, const void* records) const {
  if (count == 0) return;
  const Handle memory = select(first, count);
  check_transfer(H5Dwrite(dataset_, type_, memory, space_, H5P_DEFAULT, records), dataset_, "write to");
}

void Dataset::drop_from_cache(std::uint64_t first, std::uint64_t count) const {
  const haddr_t start = H5Dget_offset(dataset_);
  const Handle file(H5Iget_file_id(dataset_), "find a dataset's file");
  void* descriptor = nullptr;
  if (start == HADDR_UNDEF || H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) < 0) return;
  const std::size_t bytes = H5Tget_size(type_);
  ::posix_fadvise(*static_cast<int*>(descriptor), static_cast<off_t>(start + first * bytes),
                  static_cast<off_t>(count * bytes), POSIX_FADV_DONTNEED);
}

}  // namespace dynasweep::archive::hdf5
