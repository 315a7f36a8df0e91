#pragma once

#include <span>
#include <vector>

#include "archive_file.hpp"
#include "dynasweep/core/stop.hpp"

namespace dynasweep::archive {

/// The finished rows of existing archives, found by task id. It holds 24 bytes for each.
class Stock {
 public:
  struct Entry {
    TaskId id;
    std::uint64_t row : 40;
    std::uint64_t table : 22;
    std::uint64_t is_error : 1;
    /// Whether a current table of the new archive has this task.
    std::uint64_t is_claimed : 1;
  };
  /// The rows of one task, best first: results before errors, and then in the order of the archives.
  using Copies = std::span<Entry>;

  Stock(const std::vector<ArchiveFile>& archives, const StopFlag& stop);

  /// Of all the archives, in their order.
  const std::vector<const Table*>& tables() const { return tables_; }
  const Table& table_of(const Entry& entry) const { return *tables_[entry.table]; }
  bool empty() const { return entries_.empty(); }

  Copies find(const TaskId& id);
  /// Calls `visit(copies)` for each task.
  template <class Visit>
  void for_each_task(Visit&& visit) {
    for (std::size_t first = 0; first < entries_.size();) {
      const Copies copies = copies_from(first, entries_[first].id);
      visit(copies);
      first += copies.size();
    }
  }

  /// A row, valid until the next one of its table is asked for. Reading in order is fast.
  struct Row {
    InputRow input;
    ResultRow result;
  };
  Row row(std::size_t table, std::uint64_t number);
  Row row(const Entry& entry) { return row(entry.table, entry.row); }
  /// Valid as long as its row is.
  std::string_view message(const Entry& entry);

  /// Whether two rows of one task have the same status and the same bits in their results.
  bool agree(const Entry& a, const Entry& b);

 private:
  Copies copies_from(std::size_t first, const TaskId& id);

  std::vector<const Table*> tables_;
  /// The rows last read from each table.
  std::vector<Rows> windows_;
  /// Those of each window, once one has been asked for.
  std::vector<std::optional<Messages>> messages_;
  std::vector<Entry> entries_;
};

}  // namespace dynasweep::archive
