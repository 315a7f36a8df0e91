#include "dynasweep/archive/prepare.hpp"

#include "dynasweep/archive/disk.hpp"
#include "dynasweep/core/words.hpp"
#include "planned.hpp"
#include "rewrite.hpp"

namespace dynasweep::archive {
namespace {

/// Finds the tasks that must run, in an archive that is laid out for the plan.
class Survey {
 public:
  Survey(const sweep::Plan& plan, Verify verify, const StopFlag& stop)
      : plan_(plan), verify_(verify), stop_(stop) {}

  /// Nothing if the archive needs a rewrite first: its inputs are damaged, or it has arrays in its overflow.
  std::optional<Backlog> of(const ArchiveFile& file) {
    backlog_ = {};
    for (std::size_t index = 0; index < file.tables().size(); ++index) {
      const Table& table = file.tables()[index];
      if (!table.info().current) {
        add_earlier(table);
      } else if (!add_job(table, index)) {
        return std::nullopt;
      }
    }
    backlog_.mixes_builds = file.header().builds != Words{this_build()};
    return std::move(backlog_);
  }

 private:
  bool add_job(const Table& table, std::size_t job) {
    bool is_whole = true;
    Rows expected(table.info().shape(), 0, 0);
    const sweep::TaskRange tasks = plan_.jobs()[job].tasks;
    const std::size_t kept = plan_.block_of(tasks.first).arrays.size();
    table.scan(0, tasks.count, [&](Rows& rows) {
      stop_.throw_if_requested();
      expected.move_to(rows.first, rows.count);
      set_inputs(expected, plan_, job);
      is_whole = is_whole && expected.inputs == rows.inputs;
      for (std::size_t row = 0; is_whole && row < rows.count; ++row) {
        if (rows.result(row).has_overflow() && rows.is_finished(row)) is_whole = false;
        if (must_run(table, rows, row, kept)) add_task(tasks.first + rows.first + row);
      }
    });
    return is_whole;
  }

  void add_earlier(const Table& table) {
    backlog_.earlier_rows += table.info().rows;
    if (verify_ == Verify::rows) return;
    table.scan(0, table.info().rows, [&](Rows& rows) {
      for (std::size_t row = 0; row < rows.count; ++row) {
        if (rows.is_finished(row))
          backlog_.damaged_elsewhere += damaged_arrays(table, rows.result(row), 0, rows.shape.arrays);
      }
    });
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

  void add_task(std::uint64_t task) {
    std::vector<sweep::TaskRange>& ranges = backlog_.ranges;
    if (ranges.empty() || ranges.back().end() != task || plan_.block_of(task).tasks.first == task)
      ranges.push_back({task, 0});
    ++ranges.back().count;
    ++backlog_.tasks;
  }

  const sweep::Plan& plan_;
  Verify verify_;
  const StopFlag& stop_;
  Backlog backlog_;
};

void rewrite_for(const sweep::Plan& plan, const std::filesystem::path& path,
                 const std::vector<ArchiveFile>& old, const StopFlag& stop) {
  Stock stock(old, stop);
  Header header{.studies = {plan.study().resolved_text}, .layout = layout_of(plan)};
  if (!stock.empty()) inherit(header, old);
  add_once(header.builds, this_build());
  const ArraySlots slots(plan);
  std::vector<Draft> drafts;
  for (std::size_t job = 0; job < plan.jobs().size(); ++job) {
    Draft& draft = drafts.emplace_back(Draft{planned_table(plan, job)});
    draft.set_inputs = [&plan, job](Rows& rows) { set_inputs(rows, plan, job); };
    draft.planned_arrays = draft.info.arrays.size();
    draft.planned_room = [&slots, first = plan.jobs()[job].tasks.first](
                             std::uint64_t row, std::size_t array) { return slots.room(first + row, array); };
  }
  rewrite(path, std::move(header), std::move(drafts), stock, stop);
}

/// The file's metadata never changes, so even a new build is entered by a rewrite.
bool accepts_rows(const ArchiveFile& file) {
  return contains(file.header().builds, this_build()) &&
         std::all_of(file.tables().begin(), file.tables().end(),
                     [](const Table& table) { return table.is_writable_in_place(); });
}

}  // namespace

Backlog prepare_archive(const std::filesystem::path& path, const sweep::Plan& plan, Verify verify,
                        const StopFlag& stop) {
  std::filesystem::remove(unfinished_path(path));
  if (!std::filesystem::exists(path)) {
    rewrite_for(plan, path, {}, stop);
    Backlog all{.tasks = plan.size()};
    for (const sweep::Block& block : plan.blocks()) all.ranges.push_back(block.tasks);
    return all;
  }
  Survey survey(plan, verify, stop);
  std::vector<ArchiveFile> old;
  const ArchiveFile& file = old.emplace_back(path, hdf5::Mode::read);
  if (file.header().layout == layout_of(plan)) {
    std::optional<Backlog> backlog = survey.of(file);
    if (backlog && backlog->tasks > 0) require_writable(path);
    if (backlog && (backlog->tasks == 0 || accepts_rows(file))) {
      // A kill can leave an overflow to which no row refers.
      std::filesystem::remove_all(overflow_folder(path));
      return std::move(*backlog);
    }
  }
  rewrite_for(plan, path, old, stop);
  old.clear();
  return survey.of(ArchiveFile(path, hdf5::Mode::read)).value();
}

std::uint64_t plan_signature(const sweep::Plan& plan) {
  return Hasher().text(layout_of(plan)).text(this_build()).finish().low;
}

}  // namespace dynasweep::archive
