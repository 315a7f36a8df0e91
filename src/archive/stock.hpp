#pragma once

#include <map>
#include <span>
#include <vector>

#include "archive_file.hpp"
#include "array_buffers.hpp"
#include "dynasweep/core/stop.hpp"

namespace dynasweep::archive {

/// The finished rows of existing archives, found by task id. It holds 36 bytes for each.
class Stock {
 public:
  struct Entry {
    TaskId id;
    std::uint64_t row : 40;
    std::uint64_t table : 21;
    std::uint64_t is_error : 1;
    /// Whether it comes first among the rows of its task.
    std::uint64_t is_best : 1;
    /// Whether a current table of the new archive has this task.
    std::uint64_t is_claimed : 1;
  };
  /// The rows of one task, best first: results before errors, and then in the order of the archives. They
  /// are valid until the next task is looked up.
  using Copies = std::span<Entry* const>;

  Stock(const std::vector<ArchiveFile>& archives, const StopFlag& stop);

  /// Of all the archives, in their order.
  const std::vector<const Table*>& tables() const { return tables_; }
  const Table& table_of(const Entry& entry) const { return *tables_[entry.table]; }
  bool empty() const { return entries_.empty(); }
  /// The pending and damaged rows of one of the archives.
  std::uint64_t unfinished_rows(std::size_t archive) const { return unfinished_rows_[archive]; }

  /// It is fastest for tasks in the order in which an archive has them.
  Copies find(const TaskId& id);
  /// Calls `visit(copies)` for each task.
  template <class Visit>
  void for_each_task(Visit&& visit) {
    for (std::size_t entry = 0; entry < entries_.size(); ++entry) {
      if (entries_[entry].is_best) visit(copies_from(entry));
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

  /// From now on, long stretches of rows leave the system's cache once they are read. The new archive then
  /// takes their memory, which is faster than finding as much again.
  void start_last_pass();

  /// A part of one of a table's arrays, as `ReadAhead` gives it.
  std::optional<std::span<const double>> array(const Table& table, std::size_t index,
                                               const ArrayPlace& place);

  /// Whether two rows of one task have the same status and the same bits in their results.
  bool agree(const Entry& a, const Entry& b);

 private:
  static constexpr std::uint64_t none = (std::uint64_t{1} << 40) - 1;
  /// A place in a hash table with linear probing.
  struct Slot {
    std::uint64_t best_entry : 40 = none;
    /// Some bits of the id, which spare a look at the entry of another task.
    std::uint64_t tag : 24 = 0;
  };

  std::size_t home_of(const TaskId& id) const;
  /// The task's slot, or the empty one that it would take.
  Slot& slot_of(const TaskId& id);
  void leave_window(std::size_t table, std::uint64_t next_row);
  void index(std::size_t entry);
  Copies copies_from(std::size_t best);

  std::vector<const Table*> tables_;
  std::vector<std::uint64_t> unfinished_rows_;
  /// The rows last read from each table.
  std::vector<Rows> windows_;
  /// In the last pass: for each table, the row from which it has been read in order and is still cached.
  std::vector<std::uint64_t> read_since_;
  /// Those of each window, once one has been asked for.
  std::vector<std::optional<Messages>> messages_;
  std::map<std::pair<const Table*, std::size_t>, ReadAhead> arrays_;
  /// In the order of the tables and their rows.
  std::vector<Entry> entries_;
  std::vector<Slot> slots_;
  /// For each entry, the next best of its task. Empty while no task has two.
  std::vector<std::uint64_t> next_copies_;
  /// The entry after the last one found.
  std::size_t expected_ = 0;
  std::vector<Entry*> copies_;
};

}  // namespace dynasweep::archive
