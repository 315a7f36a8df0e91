#include "stock.hpp"

#include <tuple>

namespace dynasweep::archive {

Stock::Stock(const std::vector<ArchiveFile>& archives, const StopFlag& stop) {
  std::uint64_t most = 0;
  for (const ArchiveFile& archive : archives) {
    for (const Table& table : archive.tables()) {
      tables_.push_back(&table);
      windows_.emplace_back(table.info().shape(), 0, 0);
      most += table.info().rows;
    }
  }
  messages_.resize(tables_.size());
  entries_.reserve(most);
  for (std::size_t table = 0; table < tables_.size(); ++table) {
    tables_[table]->scan(0, tables_[table]->info().rows, [&](Rows& rows) {
      stop.throw_if_requested();
      for (std::size_t row = 0; row < rows.count; ++row) {
        if (!rows.is_finished(row)) continue;
        entries_.push_back({rows.input(row).id(), rows.first + row, table,
                            rows.result(row).status() == Status::error, false});
      }
    });
  }
  const auto rank = [](const Entry& entry) {
    return std::tuple<bool, std::uint64_t, std::uint64_t>(entry.is_error, entry.table, entry.row);
  };
  std::sort(entries_.begin(), entries_.end(),
            [&](const Entry& a, const Entry& b) { return a.id != b.id ? a.id < b.id : rank(a) < rank(b); });
}

Stock::Copies Stock::find(const TaskId& id) {
  // Ids are spread evenly, so one lies close to the place that its value suggests.
  const auto size = static_cast<double>(entries_.size());
  const double guess = std::ldexp(static_cast<double>(id.high), -64) * size;
  const double reach = 2 * std::sqrt(size);
  auto low = entries_.begin() + static_cast<std::ptrdiff_t>(std::max(0.0, guess - reach));
  auto high = entries_.begin() + static_cast<std::ptrdiff_t>(std::min(size, guess + reach));
  if (low != entries_.begin() && low[-1].id >= id) low = entries_.begin();
  if (high != entries_.end() && high->id < id) high = entries_.end();
  const auto found = std::partition_point(low, high, [&](const Entry& entry) { return entry.id < id; });
  return copies_from(static_cast<std::size_t>(found - entries_.begin()), id);
}

Stock::Copies Stock::copies_from(std::size_t first, const TaskId& id) {
  std::size_t end = first;
  while (end < entries_.size() && entries_[end].id == id) ++end;
  return std::span(entries_).subspan(first, end - first);
}

Stock::Row Stock::row(std::size_t table, std::uint64_t number) {
  Rows& window = windows_[table];
  if (number < window.first || number >= window.first + window.count) {
    // The window grows while the reading goes forward, and is small when it jumps about.
    const bool is_ahead = number >= window.first && number < window.first + 2 * window.count + 8;
    const std::uint64_t count = is_ahead ? std::min(2 * window.count + 1, window.shape.window()) : 1;
    window.move_to(number, std::min(count, tables_[table]->info().rows - number));
    tables_[table]->read(window);
    messages_[table].reset();
  }
  return {window.input(number - window.first), window.result(number - window.first)};
}

std::string_view Stock::message(const Entry& entry) {
  const Status status = row(entry).result.status();
  std::optional<Messages>& messages = messages_[entry.table];
  if (!messages) messages = table_of(entry).read_messages(windows_[entry.table]);
  return table_of(entry).message_of(*messages, entry.row, status);
}

bool Stock::agree(const Entry& a, const Entry& b) {
  const std::span<Word> held = row(a).result.words();
  std::vector<Word> copy(held.begin(), held.end());
  const std::vector<ColumnSpec>& columns = table_of(a).info().columns;
  const ResultRow first(copy, columns.size());
  const ResultRow second = row(b).result;
  for (std::size_t cell = 0; cell < columns.size(); ++cell) {
    const auto other = find_named(table_of(b).info().columns, columns[cell].name);
    if (other && first.cell_words()[cell] != second.cell_words()[*other]) return false;
  }
  return first.status() == second.status();
}

}  // namespace dynasweep::archive
