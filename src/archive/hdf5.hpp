#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hdf5.h>

#include "dynasweep/core/value.hpp"

/// The little of HDF5's C API that the archive needs, with ownership and exceptions.
namespace dynasweep::archive::hdf5 {

/// Throws a std::runtime_error with the cause that HDF5 gives, if the result of a call is negative.
void check(std::int64_t result, std::string_view action);

/// Owns an identifier of any kind.
class Handle {
 public:
  Handle() = default;
  Handle(hid_t id, std::string_view action) : id_(id) { check(id, action); }
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  /// Unlike the destructor, it reports a failure.
  void close();
  operator hid_t() const { return id_; }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

enum class Mode { read, write, write_from_all_ranks };

Handle create_file(const std::filesystem::path& path);
/// Throws an InputError for a file that is missing, cut short or not HDF5.
Handle open_file(const std::filesystem::path& path, Mode mode);

Handle create_group(hid_t parent, const std::string& name);
Handle open_group(hid_t parent, const std::string& name);

bool has_member(hid_t group, const std::string& name);
Handle list_space(hsize_t size);

/// A member of a record. Each takes eight bytes, but for a `pair`.
struct Field {
  enum class Type { real, natural, integer, pair, label };

  std::string name;
  Type type = Type::real;
  /// Of a `label`, numbered from 0.
  Words labels;
};

Handle record_type(const std::vector<Field>& fields);
Handle text_type(std::size_t bytes);

/// A list of records of one size, which move to and from the file as they are, without conversion.
class Dataset {
 public:
  /// Contiguous and allocated at once, so that writing to it never changes the file's metadata.
  static void create(hid_t parent, const std::string& name, hid_t type, std::uint64_t records);

  /// Throws unless its records have this size.
  Dataset(hid_t parent, const std::string& name, std::size_t record_bytes);

  std::uint64_t size() const { return size_; }
  /// False once a tool such as h5repack has compressed it.
  bool is_writable_in_place() const;
  void read(std::uint64_t first, std::uint64_t count, void* records) const;
  void write(std::uint64_t first, std::uint64_t count, const void* records) const;
  /// Tells the system that these records, of a file opened for reading, will not be read again.
  void drop_from_cache(std::uint64_t first, std::uint64_t count) const;

 private:
  /// Selects the records in the file, and returns their shape in memory.
  Handle select(std::uint64_t first, std::uint64_t count) const;

  Handle dataset_;
  Handle type_;
  Handle space_;
  std::uint64_t size_ = 0;
};

}  // namespace dynasweep::archive::hdf5
