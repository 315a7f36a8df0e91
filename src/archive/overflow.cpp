#include "overflow.hpp"

#include <stdexcept>

#include "rows.hpp"

namespace dynasweep::archive {
namespace {

/// An address has the rank in its high bits, and in these low ones the number of values before it in the
/// file.
constexpr int offset_bits = 42;
constexpr std::uint64_t most_values = std::uint64_t{1} << offset_bits;

}  // namespace

Overflow::Receipt OverflowWriter::take(std::span<const double> values) {
  const std::uint64_t checksum = array_checksum(values);
  const std::scoped_lock lock(mutex_);
  if (has_failed_) return {};
  try {
    if (values_written_ + values.size() >= most_values)
      throw std::runtime_error("the arrays of one rank exceed 35 TB");
    if (!file_) open();
    file_->append(std::as_bytes(values));
  } catch (const std::exception&) {
    failure_ = std::current_exception();
    has_failed_ = true;
    return {};
  }
  const Receipt receipt{std::uint64_t{rank_} << offset_bits | values_written_, values.size(), checksum};
  values_written_ += values.size();
  return receipt;
}

void OverflowWriter::open() {
  std::filesystem::create_directory(folder_);
  file_.emplace(folder_ / std::to_string(rank_), O_WRONLY | O_CREAT | O_EXCL);
  for (const std::filesystem::path& folder : {folder_, folder_.parent_path()})
    Descriptor(folder, O_RDONLY | O_DIRECTORY).sync();
  is_open_ = true;
}

void OverflowWriter::require_written() const {
  if (has_failed_) std::rethrow_exception(failure_);
}

void OverflowWriter::sync() const {
  if (is_open_) file_->sync();
}

bool OverflowReader::read(std::uint64_t address, std::span<double> values) {
  const std::uint64_t rank = address >> offset_bits;
  if (!file_ || rank != rank_) {
    const std::filesystem::path path = folder_ / std::to_string(rank);
    if (!std::filesystem::exists(path)) return false;
    file_.emplace(path, O_RDONLY);
    rank_ = rank;
  }
  return file_->read_at(address % most_values * sizeof(double), std::as_writable_bytes(values));
}

}  // namespace dynasweep::archive
