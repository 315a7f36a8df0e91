#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dynasweep/core/schema.hpp"

namespace dynasweep {

/// Takes the arrays that exceed their room as soon as they are stored, so that a batch never holds many of
/// unknown size.
class Overflow {
 public:
  struct Receipt {
    std::uint64_t address = 0;
    std::uint64_t values = 0;
    std::uint64_t checksum = 0;
  };

  virtual ~Overflow() = default;
  virtual Receipt take(std::span<const double> values) = 0;
};

/// The results of one batch: a row for each of its tasks. A row stays `pending` until it is finished, so an
/// interrupted batch keeps what it had completed.
class Records {
 public:
  /// `arrays` are those that the study keeps. Both lists must outlive the records. Without an `overflow`, the
  /// records hold every array themselves.
  Records(std::span<const ColumnSpec> columns, std::span<const ArraySpec> arrays, std::size_t rows,
          Overflow* overflow = nullptr);

  std::size_t rows() const { return statuses_.size(); }

  /// A column's index. Jobs with many short tasks look it up once a batch.
  std::size_t column(std::string_view name) const;
  void set(std::size_t row, std::size_t index, double value) {
    cells_[row * columns_.size() + index] = value;
  }
  void set(std::size_t row, std::string_view name, double value) { set(row, column(name), value); }

  bool keeps(std::string_view array) const;
  /// Takes whole rows, up to the array's `max_rows` unless it is open-ended. An array that the study does not
  /// keep is dropped.
  void store(std::size_t row, std::string_view array, std::vector<double> values);

  void finish(std::size_t row, Status status) { statuses_[row] = status; }
  /// The message says when and why a task ended other than `ok`. Without one, the row gets a plain default.
  void finish(std::size_t row, Status status, std::string message);
  /// Makes it an `error` row, without results.
  void fail(std::size_t row, std::string message);
  void set_seconds(std::size_t row, double seconds) { seconds_[row] = seconds; }

  Status status(std::size_t row) const { return statuses_[row]; }
  double seconds(std::size_t row) const { return seconds_[row]; }
  /// Empty only for a row that is `ok` or `pending`.
  std::string_view message(std::size_t row) const;
  std::span<const double> cells(std::size_t row) const {
    return std::span(cells_).subspan(row * columns_.size(), columns_.size());
  }
  /// By its place among the kept arrays.
  std::span<const double> array(std::size_t row, std::size_t index) const {
    return array_values_[row * arrays_.size() + index];
  }
  /// For an array that the overflow has taken, in place of its values.
  std::optional<Overflow::Receipt> receipt(std::size_t row, std::size_t index) const;

 private:
  void clear_array(std::size_t slot);

  std::span<const ColumnSpec> columns_;
  std::span<const ArraySpec> arrays_;
  Overflow* overflow_;
  std::vector<Status> statuses_;
  std::vector<double> seconds_;
  std::vector<double> cells_;
  std::vector<std::vector<double>> array_values_;
  /// By the place in `array_values_`.
  std::map<std::size_t, Overflow::Receipt> receipts_;
  std::map<std::size_t, std::string> messages_;
};

}  // namespace dynasweep
