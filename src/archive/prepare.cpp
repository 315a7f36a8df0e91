#include "dynasweep/archive/prepare.hpp"

#include <algorithm>

#include "dynasweep/archive/disk.hpp"
#include "dynasweep/core/words.hpp"
#include "inference.hpp"
#include "planned.hpp"
#include "rewrite.hpp"

namespace dynasweep::archive {
namespace {

/// Finds the tasks that must run, in an archive that is laid out for the plan.
class Survey {
 public:
  Survey(const sweep::Plan& plan, Verify verify, const StopFlag& stop)
      : plan_(plan), verify_(verify), stop_(stop), backlog_{.rounds = sweep::Rounds(plan)} {}

  /// Nothing if the archive needs a rewrite first: its inputs are damaged, or it has arrays in its overflow.
  std::optional<Backlog> of(const ArchiveFile& file) {
    bool is_whole = true;
    for (std::size_t index = 0; is_whole && index < file.tables().size(); ++index) {
      const Table& table = file.tables()[index];
      if (!table.info().current && verify_ == Verify::rows) {
        backlog_.earlier_rows += table.info().rows;
        continue;
      }
      Rows expected(table.info().shape(), 0, 0);
      table.scan(0, table.info().rows, [&](Rows& rows) {
        stop_.throw_if_requested();
        is_whole = is_whole && (!table.info().current || is_as_planned(rows, index, expected));
        if (is_whole) add(table, index, rows);
      });
    }
    return is_whole ? std::optional(finish(file.header())) : std::nullopt;
  }

  /// Takes the windows of each table in turn.
  void add(const Table& table, std::size_t index, Rows& rows) {
    if (!table.info().current) return add_earlier(table, rows);
    const std::uint64_t first_task = plan_.jobs()[index].tasks.first;
    const std::size_t kept = plan_.block_of(first_task).arrays.size();
    if (verify_ == Verify::rows_and_arrays) messages_ = table.read_messages(rows);
    sweep::Refinement* refinement = backlog_.rounds.of_job(index);
    for (std::size_t row = 0; row < rows.count; ++row) {
      if (refinement != nullptr && rows.result(row).is_blank()) {
        ++backlog_.deferred;
      } else if (must_run(table, rows, row, kept)) {
        plan_.append(first_task + rows.first + row, backlog_.ranges);
        if (refinement != nullptr) refinement->expect(rows.first + row);
      } else if (refinement != nullptr) {
        refinement->record(rows.first + row, outcome_of(table.info(), rows.result(row)));
      }
    }
  }

  Backlog finish(const Header& header) {
    const std::vector<sweep::TaskRange> needed = backlog_.rounds.next();
    std::vector<sweep::TaskRange>& ranges = backlog_.ranges;
    const auto middle = ranges.insert(ranges.end(), needed.begin(), needed.end());
    std::ranges::inplace_merge(ranges, middle, {}, &sweep::TaskRange::first);
    backlog_.tasks = sweep::count_tasks(ranges);
    backlog_.deferred -= sweep::count_tasks(needed);
    backlog_.mixes_builds = header.builds != Words{this_build()};
    return std::move(backlog_);
  }

 private:
  bool is_as_planned(Rows& rows, std::size_t job, Rows& expected) const {
    expected.move_to(rows.first, rows.count);
    set_inputs(expected, plan_, job);
    for (std::size_t row = 0; row < rows.count; ++row) {
      if (rows.result(row).has_overflow() && rows.is_finished(row)) return false;
    }
    return expected.inputs == rows.inputs;
  }

  void add_earlier(const Table& table, Rows& rows) {
    backlog_.earlier_rows += rows.count;
    for (std::size_t row = 0; verify_ == Verify::rows_and_arrays && row < rows.count; ++row) {
      if (rows.is_finished(row))
        backlog_.damaged_elsewhere += damaged_arrays(table, rows.result(row), 0, rows.shape.arrays);
    }
  }

  bool must_run(const Table& table, Rows& rows, std::size_t row, std::size_t kept) {
    if (rows.result(row).is_blank()) return true;
    std::uint64_t* reason = reason_to_repeat(table, rows, row, kept);
    if (reason != nullptr) ++*reason;
    return reason != nullptr;
  }

  /// The backlog's count for the reason why a row that has run must run again; null if it need not.
  std::uint64_t* reason_to_repeat(const Table& table, Rows& rows, std::size_t row, std::size_t kept) {
    const ResultRow result = rows.result(row);
    if (!rows.is_finished(row)) return &backlog_.damaged;
    if (result.status() == Status::error) return &backlog_.errors;
    for (std::size_t array = 0; array < kept; ++array) {
      if (!result.place(array).is_stored()) return &backlog_.lacking_arrays;
    }
    if (verify_ == Verify::rows) return nullptr;
    if (table.message_of(messages_, rows.first + row, result.status()) == damaged_message)
      return &backlog_.damaged;
    backlog_.damaged_elsewhere += damaged_arrays(table, result, kept, rows.shape.arrays);
    return damaged_arrays(table, result, 0, kept) > 0 ? &backlog_.damaged : nullptr;
  }

  std::size_t damaged_arrays(const Table& table, const ResultRow& result, std::size_t first,
                             std::size_t end) const {
    stop_.throw_if_requested();
    std::size_t damaged = 0;
    for (std::size_t array = first; array < end; ++array)
      damaged += table.read_array(array, result.place(array)) ? 0 : 1;
    return damaged;
  }

  const sweep::Plan& plan_;
  Verify verify_;
  const StopFlag& stop_;
  Backlog backlog_;
  /// Of the window in hand, when all is verified.
  Messages messages_;
};

std::vector<Draft> drafts_for(const sweep::Plan& plan, const ArraySlots& slots) {
  std::vector<Draft> drafts;
  for (std::size_t job = 0; job < plan.jobs().size(); ++job) {
    Draft& draft = drafts.emplace_back(Draft{planned_table(plan, job)});
    draft.set_inputs = [&plan, job](Rows& rows) { set_inputs(rows, plan, job); };
    draft.planned_arrays = draft.info.arrays.size();
    draft.planned_room = [&slots, first = plan.jobs()[job].tasks.first](
                             std::uint64_t row, std::size_t array) { return slots.room(first + row, array); };
  }
  return drafts;
}

Backlog rewrite_for(const sweep::Plan& plan, const Destination& destination,
                    const std::vector<ArchiveFile>& old, Verify verify, const StopFlag& stop) {
  Stock stock(old, stop);
  Header header{.studies = {plan.study().resolved_text}, .layout = layout_of(plan)};
  if (!stock.empty()) inherit(header, old);
  add_once(header.builds, this_build());
  const ArraySlots slots(plan);
  Survey survey(plan, verify, stop);
  rewrite(destination, header, drafts_for(plan, slots), stock, stop,
          [&](const Table& table, std::size_t index, Rows& rows) { survey.add(table, index, rows); });
  return survey.finish(header);
}

/// The file's metadata never changes, so even a new build is entered by a rewrite.
bool accepts_rows(const ArchiveFile& file) {
  return contains(file.header().builds, this_build()) &&
         std::all_of(file.tables().begin(), file.tables().end(),
                     [](const Table& table) { return table.is_writable_in_place(); });
}

/// Nothing if a run of the plan must rewrite the archive first.
std::optional<Backlog> backlog_in_place(const ArchiveFile& file, const sweep::Plan& plan, Verify verify,
                                        const StopFlag& stop) {
  if (file.header().layout != layout_of(plan)) return std::nullopt;
  std::optional<Backlog> backlog = Survey(plan, verify, stop).of(file);
  return backlog && (backlog->tasks == 0 || accepts_rows(file)) ? backlog : std::nullopt;
}

bool has_open_ended_arrays(const sweep::Plan& plan) {
  return std::ranges::any_of(plan.blocks(), [](const sweep::Block& block) {
    return std::ranges::any_of(block.arrays, &ArraySpec::open_ended);
  });
}

}  // namespace

Backlog prepare_archive(const std::filesystem::path& path, const sweep::Plan& plan, Verify verify,
                        const StopFlag& stop) {
  std::filesystem::remove(unfinished_path(path));
  const Destination destination(path);
  std::vector<ArchiveFile> old;
  if (std::filesystem::exists(path)) {
    if (auto backlog = backlog_in_place(old.emplace_back(path, hdf5::Mode::read), plan, verify, stop)) {
      if (backlog->tasks > 0) require_writable(path);
      if (!destination.is_unchanged()) throw_lost(path);
      // A kill can leave an overflow to which no row refers.
      std::filesystem::remove_all(overflow_folder(path));
      return std::move(*backlog);
    }
  }
  return rewrite_for(plan, destination, old, verify, stop);
}

double free_bytes_needed(const std::filesystem::path& path, const sweep::Plan& plan) {
  // Open-ended arrays end the run with a rewrite, for which the disk holds two copies.
  const double copies = has_open_ended_arrays(plan) ? 2 : 1;
  if (!std::filesystem::exists(path)) return copies * archive_bytes(plan);
  std::vector<ArchiveFile> old;
  const auto old_bytes = static_cast<double>(std::filesystem::file_size(path));
  if (const auto backlog =
          backlog_in_place(old.emplace_back(path, hdf5::Mode::read), plan, Verify::rows, never_stop))
    return backlog->tasks == 0 ? 0 : (copies - 1) * old_bytes;
  Stock stock(old, never_stop);
  const ArraySlots slots(plan);
  std::vector<Draft> drafts = drafts_for(plan, slots);
  const double new_bytes = metadata_bytes(plan) + bytes_of(complete_drafts(drafts, stock, never_stop));
  return std::max(new_bytes, copies * new_bytes - old_bytes);
}

std::uint64_t plan_signature(const sweep::Plan& plan) {
  return Hasher().text(layout_of(plan)).text(this_build()).finish().low;
}

}  // namespace dynasweep::archive
