#pragma once

#include <optional>
#include <span>
#include <vector>

#include "table.hpp"

/// A rewrite moves each task's part of an array, and a call of HDF5 for each would take longer than short
/// tasks did. These move many parts at once, as long as they come in order.
namespace dynasweep::archive {

class ReadAhead {
 public:
  ReadAhead(const Table& table, std::size_t array) : table_(table), array_(array) {}

  /// Nothing if the part is damaged. It is valid until the next call.
  std::optional<std::span<const double>> read(const ArrayPlace& place);

 private:
  const Table& table_;
  std::size_t array_;
  std::uint64_t first_ = 0;
  std::uint64_t rows_ = 0;
  std::vector<double> values_;
};

class WriteBehind {
 public:
  WriteBehind(const Table& table, std::size_t array) : table_(table), array_(array) {}

  /// It may zero the rows between this part and the last.
  void write(std::uint64_t first, std::span<const double> values);
  void flush();

 private:
  const Table& table_;
  std::size_t array_;
  std::uint64_t first_ = 0;
  std::vector<double> values_;
};

}  // namespace dynasweep::archive
