#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "dynasweep/core/hash.hpp"
#include "dynasweep/core/schema.hpp"

/// The bytes of an archive's rows, as docs/archive.md describes them.
namespace dynasweep::archive {

using Word = std::uint64_t;

/// What identifies a task. It is written when the archive is made, and never again.
class InputRow {
 public:
  static constexpr std::size_t words_for(std::size_t coordinates) { return point_at + coordinates; }
  explicit InputRow(std::span<Word> words) : words_(words) {}

  TaskId id() const { return {words_[0], words_[1]}; }
  std::size_t variant() const { return words_[2]; }
  std::uint64_t repeat() const { return words_[3]; }
  double coordinate(std::size_t index) const { return std::bit_cast<double>(words_[point_at + index]); }
  std::vector<double> point() const {
    std::vector<double> coordinates;
    for (const Word word : words_.subspan(point_at)) coordinates.push_back(std::bit_cast<double>(word));
    return coordinates;
  }

  void set_id(const TaskId& id) {
    words_[0] = id.high;
    words_[1] = id.low;
  }
  void set_variant(std::size_t variant) { words_[2] = variant; }
  void set_repeat(std::uint64_t repeat) { words_[3] = repeat; }
  void set_coordinate(std::size_t index, double value) {
    words_[point_at + index] = std::bit_cast<Word>(value);
  }

  std::span<Word> words() const { return words_; }

 private:
  static constexpr std::size_t point_at = 4;
  std::span<Word> words_;
};

/// The rows of an array that one task may fill.
struct Room {
  std::uint64_t first = 0;
  std::uint64_t rows = 0;
  /// Whether the task may give more.
  bool open_ended = false;
};

/// Where one task's part of an array lies.
struct ArrayPlace {
  enum class Home { none, dataset, overflow };

  /// `none` if the array was not kept when the task ran.
  Home home = Home::none;
  /// A row of the dataset, or an address in the overflow.
  std::uint64_t first = 0;
  std::uint64_t rows = 0;
  std::uint64_t checksum = 0;

  bool is_stored() const { return home != Home::none; }
};

inline std::uint64_t array_checksum(std::span<const double> values) {
  return checksum_of(std::as_bytes(values));
}

/// What a task gave. It is all zeros until then.
class ResultRow {
 public:
  static constexpr std::size_t words_for(std::size_t cells, std::size_t arrays) {
    return cells_at + cells + place_words * arrays;
  }
  ResultRow(std::span<Word> words, std::size_t cells) : words_(words), cells_(cells) {}

  /// Only the checksum says that a row is whole: after a crash, any part of it may be on disk without the
  /// rest.
  bool is_finished(const InputRow& input) const {
    return words_[1] != 0 && words_[1] < status_names().size() && words_[0] == checksum(input);
  }
  bool is_blank() const { return words_[0] == 0 && words_[1] == 0; }
  void seal(const InputRow& input) { words_[0] = checksum(input); }

  Status status() const { return static_cast<Status>(words_[1]); }
  double seconds() const { return std::bit_cast<double>(words_[2]); }
  /// A label is stored as its index plus one, which leaves 0 for `missing`.
  double cell(std::size_t index, ColumnType type) const {
    const Word word = words_[cells_at + index];
    if (type != ColumnType::label) return std::bit_cast<double>(word);
    return word == 0 ? missing : static_cast<double>(word - 1);
  }
  /// An array outside its dataset has -1 minus its rows stored, so version 0.1 takes it for one not kept.
  ArrayPlace place(std::size_t array) const {
    const std::span<const Word> words = place_of(array);
    const auto rows = static_cast<std::int64_t>(words[1]);
    if (rows >= 0) return {ArrayPlace::Home::dataset, words[0], words[1], words[2]};
    if (rows == -1) return {};
    return {ArrayPlace::Home::overflow, words[0], static_cast<std::uint64_t>(-1 - rows), words[2]};
  }
  bool has_overflow() const {
    for (std::size_t array = 0; words_for(cells_, array) < words_.size(); ++array) {
      if (place(array).home == ArrayPlace::Home::overflow) return true;
    }
    return false;
  }

  void set_status(Status status) { words_[1] = static_cast<Word>(status); }
  void set_seconds(double seconds) { words_[2] = std::bit_cast<Word>(seconds); }
  void set_cell(std::size_t index, ColumnType type, double value) {
    Word& word = words_[cells_at + index];
    if (type != ColumnType::label) {
      word = std::bit_cast<Word>(value);
    } else {
      word = std::isnan(value) ? 0 : static_cast<Word>(value) + 1;
    }
  }
  void set_place(std::size_t array, const ArrayPlace& place) {
    const std::span<Word> words = place_of(array);
    words[0] = place.first;
    const auto rows = static_cast<std::int64_t>(place.rows);
    words[1] = static_cast<Word>(place.home == ArrayPlace::Home::dataset ? rows : -1 - rows);
    words[2] = place.checksum;
  }

  std::span<Word> cell_words() const { return words_.subspan(cells_at, cells_); }
  std::span<Word> words() const { return words_; }

 private:
  static constexpr std::size_t cells_at = 3;
  static constexpr std::size_t place_words = 3;

  std::span<Word> place_of(std::size_t array) const {
    return words_.subspan(words_for(cells_, array), place_words);
  }
  /// It covers the input too, so a result never passes for that of another task or point.
  Word checksum(const InputRow& input) const {
    return checksum_of(std::as_bytes(words_.subspan(1)), checksum_of(std::as_bytes(input.words())));
  }

  std::span<Word> words_;
  std::size_t cells_;
};

struct RowShape {
  std::size_t coordinates = 0;
  std::size_t cells = 0;
  std::size_t arrays = 0;

  std::size_t input_words() const { return InputRow::words_for(coordinates); }
  std::size_t result_words() const { return ResultRow::words_for(cells, arrays); }
  std::size_t bytes() const { return (input_words() + result_words()) * sizeof(Word); }
  /// How many rows to move at once: enough to hide the cost of a call, and few enough to stay in cache.
  std::size_t window() const { return 1 + (std::size_t{1} << 19) / bytes(); }
};

/// Consecutive rows of one table, in memory.
struct Rows {
  Rows(const RowShape& row_shape, std::uint64_t first_row, std::size_t rows) : shape(row_shape) {
    move_to(first_row, rows);
  }
  /// Keeps the memory, and what was in it.
  void move_to(std::uint64_t first_row, std::size_t rows) {
    first = first_row;
    count = rows;
    inputs.resize(count * shape.input_words());
    results.resize(count * shape.result_words());
  }

  InputRow input(std::size_t index) {
    return InputRow(std::span(inputs).subspan(index * shape.input_words(), shape.input_words()));
  }
  ResultRow result(std::size_t index) {
    return {std::span(results).subspan(index * shape.result_words(), shape.result_words()), shape.cells};
  }
  bool is_finished(std::size_t index) { return result(index).is_finished(input(index)); }

  RowShape shape;
  std::uint64_t first = 0;
  std::size_t count = 0;
  std::vector<Word> inputs;
  std::vector<Word> results;
};

}  // namespace dynasweep::archive
