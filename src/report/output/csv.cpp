#include "dynasweep/report/commands/csv.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <future>
#include <memory>
#include <system_error>

#include <fmt/compile.h>

#include "dynasweep/core/text.hpp"

namespace dynasweep::report {
namespace {

constexpr std::size_t number_room = 31;

char* put_number(char* at, double value) {
  return std::isnan(value) ? at : fmt::format_to(at, FMT_COMPILE("{}"), value);
}

void put(std::FILE* out, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), out) != text.size()) {
    throw std::system_error(errno, std::generic_category(), "cannot write the CSV");
  }
}

/// Writes one column's cells. An axis repeats a few values a million times, so their digits are remembered.
class CellWriter {
 public:
  explicit CellWriter(const Column& column) : values_(column.values.data()) {
    if (column.spec.type == ColumnType::label) {
      Words fields;
      fields.reserve(column.spec.labels.size());
      for (const std::string& label : column.spec.labels)
        room_ = std::max(room_, fields.emplace_back(csv_field(label)).size());
      labels_ = std::make_shared<const Words>(std::move(fields));
    } else if (column.spec.role != ColumnRole::result) {
      remembered_.resize(std::size_t{1} << slot_bits);
    }
  }

  /// The most bytes that `write` touches.
  std::size_t room() const { return room_; }

  char* write(char* at, std::size_t row) {
    const double value = values_[row];
    if (std::isnan(value)) return at;
    if (labels_) {
      const std::string& label = (*labels_)[static_cast<std::size_t>(value)];
      return std::copy(label.begin(), label.end(), at);
    }
    if (remembered_.empty()) return put_number(at, value);
    const auto bits = std::bit_cast<std::uint64_t>(value);
    Digits& digits = remembered_[(bits * 0x9e3779b97f4a7c15U) >> (64 - slot_bits)];
    if (digits.size == 0 || digits.bits != bits) {
      digits.bits = bits;
      digits.size = static_cast<std::uint8_t>(put_number(digits.text.data(), value) - digits.text.data());
    }
    std::memcpy(at, digits.text.data(), number_room);
    return at + digits.size;
  }

 private:
  static constexpr int slot_bits = 12;
  struct Digits {
    std::uint64_t bits = 0;
    std::array<char, number_room> text{};
    std::uint8_t size = 0;
  };

  const double* values_;
  /// Null for numbers. Copies share them, as there can be a message for every row.
  std::shared_ptr<const Words> labels_;
  std::vector<Digits> remembered_;
  std::size_t room_ = number_room;
};

/// Writes lines into a buffer of its own, so that several can work at once.
class LineWriter {
 public:
  LineWriter(std::span<const TaskId> tasks, std::span<const Column* const> columns) : tasks_(tasks) {
    for (const Column* column : columns) room_ += cells_.emplace_back(*column).room() + 1;
  }

  std::size_t room() const { return room_; }

  /// Valid until the next call.
  std::string_view write(std::span<const std::size_t> rows) {
    buffer_.resize(std::max(buffer_.size(), rows.size() * room_));
    char* at = buffer_.data();
    for (const std::size_t row : rows) {
      at = fmt::format_to(at, FMT_COMPILE("{:016x}{:016x}"), tasks_[row].high, tasks_[row].low);
      for (CellWriter& cell : cells_) {
        *at++ = ',';
        at = cell.write(at, row);
      }
      *at++ = '\n';
    }
    return {buffer_.data(), at};
  }

 private:
  static constexpr std::size_t id_digits = 32;

  std::span<const TaskId> tasks_;
  std::vector<CellWriter> cells_;
  std::size_t room_ = id_digits + 1;
  std::string buffer_;
};

}  // namespace

std::string csv_field(std::string_view text) {
  const bool is_formula = text.find_first_of("=+-@\t\r") == 0 && !parse_number(text);
  std::string field = is_formula ? "'" : "";
  // Spreadsheets in many countries split at semicolons.
  if (text.find_first_of(",;\"\t\r\n") == std::string_view::npos) return field.append(text);
  field.reserve(text.size() + 3);
  field.insert(0, 1, '"');
  for (const char letter : text) {
    if (letter == '"') field += letter;
    field += letter;
  }
  field += '"';
  return field;
}

void append_csv(std::FILE* out, const Array& array, std::string_view prefix) {
  std::string line(prefix);
  line.resize(prefix.size() + array.columns.size() * (number_room + 1));
  for (std::size_t row = 0; row < array.rows(); ++row) {
    char* at = line.data() + prefix.size();
    for (const double value : array.row(row)) {
      at = put_number(at, value);
      *at++ = ',';
    }
    at[-1] = '\n';
    put(out, {line.data(), at});
  }
}

void write_csv(std::FILE* out, const Array& array) {
  std::string header;
  for (const std::string& name : array.columns) header += (header.empty() ? "" : ",") + csv_field(name);
  put(out, header + '\n');
  append_csv(out, array, "");
}

void write_csv(std::FILE* out, std::span<const TaskId> tasks, std::span<const Column* const> columns,
               std::span<const std::size_t> rows) {
  constexpr std::size_t block_bytes = 1 << 22;
  constexpr std::size_t most_threads = 4;
  std::string header = "task";
  for (const Column* column : columns) header += ',' + csv_field(column->spec.name);
  put(out, header + '\n');

  // Finding digits takes longer than writing them, so the next few blocks are formatted meanwhile.
  std::vector<LineWriter> writers{LineWriter(tasks, columns)};
  const std::size_t block_rows = 1 + block_bytes / writers.front().room();
  const std::size_t blocks = (rows.size() + block_rows - 1) / block_rows;
  while (writers.size() < std::min(blocks, most_threads)) writers.push_back(writers.front());
  std::vector<std::future<std::string_view>> lines(writers.size());
  for (std::size_t block = 0; block < blocks + writers.size(); ++block) {
    const std::size_t slot = block % writers.size();
    if (lines[slot].valid()) put(out, lines[slot].get());
    if (block >= blocks) continue;
    const auto rest = rows.subspan(block * block_rows);
    lines[slot] =
        std::async(&LineWriter::write, &writers[slot], rest.first(std::min(block_rows, rest.size())));
  }
}

}  // namespace dynasweep::report
