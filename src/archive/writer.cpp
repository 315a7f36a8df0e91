#include "dynasweep/archive/writer.hpp"

#include <future>

#include <fmt/format.h>

#include "archive_file.hpp"
#include "descriptor.hpp"
#include "dynasweep/archive/disk.hpp"
#include "dynasweep/archive/lock.hpp"
#include "dynasweep/core/stopwatch.hpp"
#include "planned.hpp"

namespace dynasweep::archive {

namespace {

constexpr double seconds_between_syncs = 1;
/// Up to this size, padding a task's room in an array costs less than a call for each task.
constexpr std::size_t most_padded_values = 2048;

/// MPI-IO would take what precedes a colon for the name of a file system.
std::filesystem::path name_for_hdf5(const std::filesystem::path& path, const Descriptor& opened) {
  if (path.string().find(':') == std::string::npos) return path;
  return fmt::format("/proc/self/fd/{}", opened.number());
}

/// Consecutive finished tasks, and where they start in their batch.
struct Run {
  sweep::TaskRange tasks;
  std::size_t first_record = 0;
};

std::vector<Run> finished_runs(std::span<const sweep::TaskRange> ranges, const Records& records) {
  std::vector<Run> runs;
  std::size_t record = 0;
  for (const sweep::TaskRange& range : ranges) {
    for (std::uint64_t task = range.first; task < range.end(); ++task, ++record) {
      if (records.status(record) == Status::pending) continue;
      if (task == range.first || runs.empty() || runs.back().tasks.end() != task)
        runs.push_back({{task, 0}, record});
      ++runs.back().tasks.count;
    }
  }
  return runs;
}

}  // namespace

/// A row is written only after its arrays and its message are on the disk. A row that verifies therefore has
/// them, even after a node has crashed, and resuming need not read them.
class ArchiveWriter::State {
 public:
  State(const std::filesystem::path& path, const sweep::Plan& plan, Sharing sharing, std::size_t rank)
      : path_(path),
        plan_(plan),
        slots_(plan),
        descriptor_(path, O_RDWR),
        overflow_(overflow_folder(path), rank),
        file_(name_for_hdf5(path, descriptor_),
              sharing == Sharing::alone ? hdf5::Mode::write : hdf5::Mode::write_from_all_ranks),
        bytes_(descriptor_.size()) {
    if (file_.header().layout != layout_of(plan)) throw_lost(path);
  }

  Overflow& overflow() { return overflow_; }

  void write(const Run& run, const sweep::Tasks& tasks, const Records& records) {
    const sweep::Block& block = plan_.block_of(run.tasks.first);
    const Table& table = file_.tables()[block.job];
    Rows rows(table.info().shape(), run.tasks.first - plan_.jobs()[block.job].tasks.first, run.tasks.count);
    set_inputs(rows, block, tasks, run.first_record);
    for (std::size_t row = 0; row < rows.count; ++row)
      set_result(table, rows, row, records, run.first_record + row);
    for (std::size_t array = 0; array < block.arrays.size(); ++array)
      write_array(block, array, run, records, rows);
    overflow_.require_written();
    const Messages messages = messages_of(run, records, rows.first);
    table.write_messages(messages);
    if (block.arrays.size() < rows.shape.arrays) keep_earlier_arrays(table, block.arrays.size(), rows);
    for (std::size_t row = 0; row < rows.count; ++row) rows.result(row).seal(rows.input(row));
    unsynced_ = true;
    if (block.arrays.empty() && messages.empty()) {
      table.write_results(rows);
    } else {
      before_sync_.push_back({&table, std::move(rows)});
    }
  }

  void advance() {
    if (sync_.valid() && sync_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) finish_sync();
    if (!sync_.valid() && unsynced_ && since_sync_.seconds() >= seconds_between_syncs) start_sync();
  }

  void flush() {
    while (sync_.valid() || unsynced_) {
      if (!sync_.valid()) start_sync();
      finish_sync();
    }
  }

  void close() { file_.close(); }

 private:
  struct HeldRows {
    const Table* table;
    Rows rows;
  };

  static void set_result(const Table& table, Rows& rows, std::size_t row, const Records& records,
                         std::size_t record) {
    ResultRow result = rows.result(row);
    result.set_status(records.status(record));
    result.set_seconds(records.seconds(record));
    const std::span<const double> cells = records.cells(record);
    for (std::size_t cell = 0; cell < cells.size(); ++cell)
      result.set_cell(cell, table.info().columns[cell].type, cells[cell]);
  }

  static Messages messages_of(const Run& run, const Records& records, std::uint64_t first_row) {
    Messages messages;
    for (std::size_t row = 0; row < run.tasks.count; ++row) {
      const std::size_t record = run.first_record + row;
      if (is_failure(records.status(record))) messages.add(first_row + row, records.message(record));
    }
    return messages;
  }

  void write_array(const sweep::Block& block, std::size_t array, const Run& run, const Records& records,
                   Rows& rows) {
    const Table& table = file_.tables()[block.job];
    const ArraySpec& spec = block.arrays[array];
    const std::uint64_t start = slots_.room(run.tasks.first, array).first;
    const std::size_t room = spec.max_rows * spec.columns.size();
    std::vector<double> padded(room <= most_padded_values ? room * rows.count : 0);
    for (std::size_t row = 0; row < rows.count; ++row) {
      const std::span<const double> values = records.array(run.first_record + row, array);
      const std::optional<Overflow::Receipt> receipt =
          values.size() > room ? overflow_.take(values) : records.receipt(run.first_record + row, array);
      if (receipt) {
        rows.result(row).set_place(array, {ArrayPlace::Home::overflow, receipt->address,
                                           receipt->values / spec.columns.size(), receipt->checksum});
        continue;
      }
      const std::uint64_t first = start + row * spec.max_rows;
      rows.result(row).set_place(array, {ArrayPlace::Home::dataset, first,
                                         values.size() / spec.columns.size(), array_checksum(values)});
      if (padded.empty()) {
        table.write_array(array, first, values);
      } else {
        std::copy(values.begin(), values.end(), &padded[row * room]);
      }
    }
    table.write_array(array, start, padded);
  }

  /// A task that runs again for a newly kept array holds on to those that the study no longer asks for.
  static void keep_earlier_arrays(const Table& table, std::size_t kept, Rows& rows) {
    Rows old(rows.shape, rows.first, rows.count);
    table.read(old);
    for (std::size_t row = 0; row < rows.count; ++row) {
      const std::span<Word> cells = rows.result(row).cell_words();
      const bool agrees = old.is_finished(row) &&
                          std::equal(cells.begin(), cells.end(), old.result(row).cell_words().begin());
      for (std::size_t array = kept; array < rows.shape.arrays; ++array)
        rows.result(row).set_place(array, agrees ? old.result(row).place(array) : ArrayPlace{});
    }
  }

  /// A truncated file still takes rows, but nothing could read them.
  void require_full_size() const {
    if (descriptor_.size() >= bytes_) return;
    throw LostArchive(fmt::format(
        "{} was truncated while it was being written; go on from a copy of it, or start a new archive",
        path_.string()));
  }

  /// Syncing has a thread of its own, so that a slow disk never keeps the master from answering.
  void start_sync() {
    during_sync_.swap(before_sync_);
    unsynced_ = false;
    since_sync_ = {};
    sync_ = std::async(std::launch::async, [this] {
      overflow_.sync();
      descriptor_.sync();
    });
  }

  void finish_sync() {
    sync_.get();
    require_full_size();
    for (const HeldRows& held : during_sync_) held.table->write_results(held.rows);
    unsynced_ = unsynced_ || !during_sync_.empty();
    during_sync_.clear();
  }

  std::filesystem::path path_;
  const sweep::Plan& plan_;
  ArraySlots slots_;
  Descriptor descriptor_;
  OverflowWriter overflow_;
  ArchiveFile file_;
  /// The file's size when it was opened.
  std::uint64_t bytes_;
  std::vector<HeldRows> before_sync_;
  std::vector<HeldRows> during_sync_;
  bool unsynced_ = false;
  Stopwatch since_sync_;
  std::future<void> sync_;
};

ArchiveWriter::ArchiveWriter(const std::filesystem::path& path, const sweep::Plan& plan, Sharing sharing,
                             std::size_t rank)
    : state_(std::make_unique<State>(path, plan, sharing, rank)) {}

ArchiveWriter::~ArchiveWriter() = default;

Overflow& ArchiveWriter::overflow() { return state_->overflow(); }

void ArchiveWriter::write(std::span<const sweep::TaskRange> ranges, const sweep::Tasks& tasks,
                          const Records& records) {
  for (const Run& run : finished_runs(ranges, records)) state_->write(run, tasks, records);
}

void ArchiveWriter::advance() { state_->advance(); }

void ArchiveWriter::flush() { state_->flush(); }

void ArchiveWriter::close() {
  state_->flush();
  state_->close();
}

}  // namespace dynasweep::archive
