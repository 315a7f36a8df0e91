#include "stock.hpp"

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
  std::size_t number = 0;
  for (const ArchiveFile& archive : archives) {
    std::uint64_t& unfinished = unfinished_rows_.emplace_back(0);
    for (const Table& table : archive.tables()) {
      table.scan(0, table.info().rows, [&](Rows& rows) {
        stop.throw_if_requested();
        for (std::size_t row = 0; row < rows.count; ++row) {
          if (!rows.is_finished(row)) {
            ++unfinished;
            continue;
          }
          entries_.push_back({.id = rows.input(row).id(),
                              .row = rows.first + row,
                              .table = number,
                              .is_error = rows.result(row).status() == Status::error});
        }
      });
      ++number;
    }
  }
  slots_.resize(entries_.size() + entries_.size() / 2 + 1);
  // Nearly every slot is a miss of the cache, so it is fetched while some others are filled.
  constexpr std::size_t lead = 16;
  for (std::size_t entry = 0; entry < entries_.size(); ++entry) {
    stop.throw_if_requested();
    if (entry + lead < entries_.size()) __builtin_prefetch(&slots_[home_of(entries_[entry + lead].id)]);
    index(entry);
  }
}

/// Ids are spread evenly, so their bits need no mixing.
std::size_t Stock::home_of(const TaskId& id) const { return id.high % slots_.size(); }

Stock::Slot& Stock::slot_of(const TaskId& id) {
  const std::uint64_t tag = id.low >> 40;
  for (std::size_t place = home_of(id);; place = place + 1 == slots_.size() ? 0 : place + 1) {
    Slot& slot = slots_[place];
    if (slot.best_entry == none) slot.tag = tag;
    if (slot.best_entry == none || (slot.tag == tag && entries_[slot.best_entry].id == id)) return slot;
  }
}

/// Entries come in the order of the archives, so a new one passes only errors, and only if it is none.
void Stock::index(std::size_t entry) {
  Slot& slot = slot_of(entries_[entry].id);
  const std::uint64_t best = slot.best_entry;
  const auto precedes = [&](std::uint64_t other) {
    return other == none || (entries_[other].is_error && !entries_[entry].is_error);
  };
  if (best != none && next_copies_.empty()) next_copies_.assign(entries_.size(), none);
  if (precedes(best)) {
    slot.best_entry = entry;
    entries_[entry].is_best = true;
    if (best == none) return;
    entries_[best].is_best = false;
    next_copies_[entry] = best;
    return;
  }
  std::uint64_t before = best;
  while (!precedes(next_copies_[before])) before = next_copies_[before];
  next_copies_[entry] = std::exchange(next_copies_[before], entry);
}

Stock::Copies Stock::find(const TaskId& id) {
  const bool is_expected =
      expected_ < entries_.size() && entries_[expected_].id == id && entries_[expected_].is_best;
  const std::uint64_t best = is_expected ? expected_ : slot_of(id).best_entry;
  if (best == none) return {};
  expected_ = best + 1;
  return copies_from(best);
}

Stock::Copies Stock::copies_from(std::size_t best) {
  copies_.clear();
  for (std::uint64_t entry = best; entry != none; entry = next_copies_.empty() ? none : next_copies_[entry])
    copies_.push_back(&entries_[entry]);
  return copies_;
}

void Stock::start_last_pass() { read_since_.assign(tables_.size(), 0); }

void Stock::leave_window(std::size_t table, std::uint64_t next_row) {
  constexpr std::uint64_t windows_at_once = 32;
  const Rows& window = windows_[table];
  std::uint64_t& since = read_since_[table];
  if (next_row != window.first + window.count || next_row < since) since = next_row;
  if (next_row - since < windows_at_once * window.shape.window()) return;
  tables_[table]->drop_from_cache(since, next_row - since);
  since = next_row;
}

Stock::Row Stock::row(std::size_t table, std::uint64_t number) {
  Rows& window = windows_[table];
  if (number < window.first || number >= window.first + window.count) {
    // The window grows while the reading goes forward, and is small when it jumps about.
    const bool is_ahead = number >= window.first && number < window.first + 2 * window.count + 8;
    const std::uint64_t count = is_ahead ? std::min(2 * window.count + 1, window.shape.window()) : 1;
    if (!read_since_.empty()) leave_window(table, number);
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

std::optional<std::span<const double>> Stock::array(const Table& table, std::size_t index,
                                                    const ArrayPlace& place) {
  return arrays_.try_emplace({&table, index}, table, index).first->second.read(place);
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
