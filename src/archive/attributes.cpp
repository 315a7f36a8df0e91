#include "attributes.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include <fmt/format.h>

#include "dynasweep/core/hash.hpp"
#include "settings_json.hpp"

namespace dynasweep::archive {
namespace {

using hdf5::check;
using hdf5::Handle;

constexpr const char* checksums_name = "text_checksums";

/// What an attribute holds in place of a text.
struct [[gnu::packed]] HeapReference {
  std::uint32_t length;
  std::uint64_t collection_address;
  std::uint32_t index;
};

struct CollectionHeader {
  char signature[4];
  std::uint8_t version;
  std::uint8_t reserved[3];
  /// With this header.
  std::uint64_t bytes;
};

struct ObjectHeader {
  /// 0 for the free space at the collection's end.
  std::uint16_t index;
  std::uint16_t references;
  std::uint32_t reserved;
  std::uint64_t bytes;
};

herr_t leave_unconverted(hid_t from, hid_t to, H5T_cdata_t* conversion, std::size_t /*count*/,
                         std::size_t /*stride*/, std::size_t /*background_stride*/, void* /*values*/,
                         void* /*background*/, hid_t /*transfer*/) {
  if (conversion->command != H5T_CONV_INIT) return 0;
  conversion->need_bkg = H5T_BKG_NO;
  return H5Tget_size(from) == sizeof(HeapReference) && H5Tget_size(to) == sizeof(HeapReference) ? 0 : -1;
}

/// Reading texts as this type gives their HeapReferences.
hid_t reference_type() {
  static const hid_t type = [] {
    const hid_t opaque = H5Tcreate(H5T_OPAQUE, sizeof(HeapReference));
    check(H5Tset_tag(opaque, "dynasweep heap reference"), "make a type");
    check(H5Tregister(H5T_PERS_SOFT, "dynasweep", hdf5::text_type(H5T_VARIABLE), opaque, leave_unconverted),
          "register a conversion");
    return opaque;
  }();
  return type;
}

std::uint64_t checksum_of_texts(const std::string& name, const Words& texts) {
  std::string bytes = name + '\0';
  for (const std::string& text : texts) bytes.append(text).push_back('\0');
  return checksum_of(std::as_bytes(std::span(bytes)));
}

Handle scalar_space() { return {H5Screate(H5S_SCALAR), "make a dataspace"}; }

void write_values(hid_t object, const std::string& name, hid_t type, hid_t space, const void* values) {
  const std::string action = fmt::format("write the attribute '{}'", name);
  const Handle attribute(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT), action);
  if (H5Sget_simple_extent_npoints(space) > 0) check(H5Awrite(attribute, type, values), action);
}

template <class Item>
std::vector<Item> read_values(hid_t object, const std::string& name, hid_t type) {
  const std::string action = fmt::format("read the attribute '{}'", name);
  const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT), action);
  const hssize_t size = H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute), action));
  check(size, action);
  std::vector<Item> values(static_cast<std::size_t>(size));
  if (size > 0) check(H5Aread(attribute, type, values.data()), action);
  return values;
}

template <class Item>
Item only_value(std::vector<Item> values, const std::string& name) {
  if (values.size() != 1) throw std::runtime_error(fmt::format("the attribute '{}' is not one value", name));
  return std::move(values.front());
}

}  // namespace

void AttributeWriter::words(const std::string& name, const Words& words) {
  write_texts(name, words, hdf5::list_space(words.size()));
}

void AttributeWriter::text(const std::string& name, const std::string& text) {
  write_texts(name, {text}, scalar_space());
}

void AttributeWriter::count(const std::string& name, std::uint64_t count) const {
  write_values(object_, name, H5T_NATIVE_UINT64, scalar_space(), &count);
}

void AttributeWriter::write_checksums() const {
  write_values(object_, checksums_name, H5T_NATIVE_UINT64, hdf5::list_space(checksums_.size()),
               checksums_.data());
}

void AttributeWriter::write_texts(const std::string& name, Words texts, hid_t space) {
  std::vector<const char*> starts;
  for (std::string& text : texts) {
    // HDF5 ends a text at its first zero.
    text = valid_utf8(text.substr(0, text.find('\0')));
    starts.push_back(text.c_str());
  }
  write_values(object_, name, hdf5::text_type(H5T_VARIABLE), space, starts.data());
  checksums_.push_back(checksum_of_texts(name, texts));
}

TextHeap::TextHeap(hid_t file, const Descriptor& descriptor) : descriptor_(descriptor) {
  const char* action = "find the user block";
  check(H5Pget_userblock(Handle(H5Fget_create_plist(file), action), &base_), action);
}

const std::string* TextHeap::find(std::uint64_t collection_address, std::uint32_t index) {
  const auto [collection, is_new] = collections_.try_emplace(collection_address);
  if (is_new) collection->second = read_collection(base_ + collection_address);
  const auto object = collection->second.find(index);
  return object == collection->second.end() ? nullptr : &object->second;
}

TextHeap::Collection TextHeap::read_collection(std::uint64_t address) const {
  constexpr std::size_t alignment = 8;
  const std::uint64_t file_bytes = descriptor_.size();
  CollectionHeader header{};
  if (address > file_bytes || !descriptor_.read_at(address, std::as_writable_bytes(std::span(&header, 1))) ||
      std::memcmp(header.signature, "GCOL", sizeof header.signature) != 0 ||
      header.bytes > file_bytes - address)
    return {};
  // Object by object, since a damaged size may span a file that is larger than the memory.
  Collection objects;
  for (std::uint64_t at = sizeof header; at + sizeof(ObjectHeader) <= header.bytes;) {
    ObjectHeader object{};
    descriptor_.read_at(address + at, std::as_writable_bytes(std::span(&object, 1)));
    at += sizeof object;
    if (object.index == 0 || object.bytes > std::min<std::uint64_t>(header.bytes - at, UINT32_MAX)) break;
    const auto [entry, is_new] = objects.try_emplace(object.index, object.bytes, '\0');
    if (!is_new) break;
    descriptor_.read_at(address + at, std::as_writable_bytes(std::span(entry->second)));
    at += (object.bytes + alignment - 1) / alignment * alignment;
  }
  return objects;
}

AttributeReader::AttributeReader(hid_t object, TextHeap& heap) : object_(object), heap_(heap) {
  if (has(checksums_name)) checksums_ = counts(checksums_name);
}

bool AttributeReader::has(const std::string& name) const {
  const htri_t exists = H5Aexists(object_, name.c_str());
  check(exists, fmt::format("look for the attribute '{}'", name));
  return exists > 0;
}

Words AttributeReader::words(const std::string& name) const {
  const auto damage = [&] {
    return std::runtime_error(fmt::format("the attribute '{}' has lost the text that it was given", name));
  };
  Words texts;
  for (const HeapReference& reference : read_values<HeapReference>(object_, name, reference_type())) {
    std::string& text = texts.emplace_back();
    if (reference.length == 0) continue;
    const std::string* found = heap_.find(reference.collection_address, reference.index);
    if (found == nullptr || found->size() != reference.length || found->find('\0') != std::string::npos)
      throw damage();
    text = *found;
  }
  if (checksums_ && std::ranges::count(*checksums_, checksum_of_texts(name, texts)) == 0) throw damage();
  return texts;
}

std::string AttributeReader::text(const std::string& name) const { return only_value(words(name), name); }

std::uint64_t AttributeReader::count(const std::string& name) const { return only_value(counts(name), name); }

std::vector<std::uint64_t> AttributeReader::counts(const std::string& name) const {
  return read_values<std::uint64_t>(object_, name, H5T_NATIVE_UINT64);
}

}  // namespace dynasweep::archive
