#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "descriptor.hpp"
#include "hdf5.hpp"

/// HDF5 has a checksum for all of a file's metadata but its global heap, where the texts of attributes lie.
/// Given a damaged heap, the library loops for ever, crashes or returns other text. So each object lists the
/// checksums of its texts, and the heap is read here and never by the library.
namespace dynasweep::archive {

class AttributeWriter {
 public:
  explicit AttributeWriter(hid_t object) : object_(object) {}

  /// Bytes that are not UTF-8, as in the name of a file, become the replacement character.
  void words(const std::string& name, const Words& words);
  void text(const std::string& name, const std::string& text);
  void count(const std::string& name, std::uint64_t count) const;
  /// Call it last.
  void write_checksums() const;

 private:
  void write_texts(const std::string& name, Words texts, hid_t space);

  hid_t object_;
  std::vector<std::uint64_t> checksums_;
};

/// The global heap of an open file, as section III.E of HDF5's file format describes it.
class TextHeap {
 public:
  /// Both are the same file, and the descriptor must outlive the heap.
  TextHeap(hid_t file, const Descriptor& descriptor);

  /// Null if the heap has no such object.
  const std::string* find(std::uint64_t collection_address, std::uint32_t index);

 private:
  using Collection = std::map<std::uint32_t, std::string>;
  Collection read_collection(std::uint64_t address) const;

  const Descriptor& descriptor_;
  /// Addresses count from the end of the file's user block.
  hsize_t base_ = 0;
  std::map<std::uint64_t, Collection> collections_;
};

/// Throws a std::runtime_error for an attribute that is missing or damaged.
class AttributeReader {
 public:
  AttributeReader(hid_t object, TextHeap& heap);

  bool has(const std::string& name) const;
  Words words(const std::string& name) const;
  std::string text(const std::string& name) const;
  std::uint64_t count(const std::string& name) const;

 private:
  std::vector<std::uint64_t> counts(const std::string& name) const;

  hid_t object_;
  TextHeap& heap_;
  /// Version 0.1 wrote none.
  std::optional<std::vector<std::uint64_t>> checksums_;
};

}  // namespace dynasweep::archive
