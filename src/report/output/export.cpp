#include "dynasweep/report/commands/export.hpp"

#include <fmt/format.h>

#include "dynasweep/report/commands/csv.hpp"
#include "dynasweep/report/commands/presentations.hpp"
#include "dynasweep/report/grouping.hpp"
#include "dynasweep/report/selection.hpp"
#include "dynasweep/report/words.hpp"
#include "dynasweep/sweep/refine.hpp"
#include "selection/job_choice.hpp"

namespace dynasweep::report {
namespace {

[[noreturn]] void refuse_array(const std::string& owner, const std::string& name, const Words& kept) {
  throw InputError(fmt::format(
      "{} has no array '{}'{}", owner, name,
      kept.empty() ? "; the setting `keep` chooses the arrays to store" : suggestion(name, kept)));
}

/// The notices for the requested array, or with whole rows for every array.
template <class Notice>
Words cut_short_notices(const Presentation& presentation, const ExportRequest& request, Notice notice_of) {
  Words notices;
  for (const LimitedArray& list : presentation.limited_arrays) {
    const bool is_concerned = request.array.empty() ? request.columns.empty() : request.array == list.array;
    if (!is_concerned) continue;
    if (std::string notice = notice_of(list); !notice.empty()) notices.push_back(std::move(notice));
  }
  return notices;
}

void export_task(const StoredTask& task, const ExportRequest& request, std::FILE* out) {
  if (!request.array.empty()) {
    Words kept;
    for (const auto& [name, array] : task.arrays) kept.push_back(name);
    if (!contains(kept, request.array)) refuse_array("task " + request.task, request.array, kept);
    write_csv(out, task.arrays.at(request.array));
    return;
  }
  std::vector<const Column*> columns;
  for (const std::string& name : request.columns) {
    if (name != "task") columns.push_back(&task.row.at(name));
  }
  if (request.columns.empty()) {
    for (const Column& column : task.row.columns) columns.push_back(&column);
  }
  write_csv(out, task.row.tasks, columns, Rows{0});
}

void export_arrays(const Selection& selection, RowSpan rows, const std::string& name, std::FILE* out) {
  Words header;
  for (const std::size_t row : rows) {
    const Array array = selection.array(row, name);
    if (array.rows() == 0) continue;
    if (header.empty()) {
      header = array.columns;
      write_csv(out, {.columns = Words{"task"} + header});
    }
    if (array.columns != header)
      throw InputError(fmt::format("the tasks' '{}' differ in their columns", name));
    append_csv(out, array, selection.tasks()[row].hex() + ",");
  }
}

/// 1 for a task that is inferred, or that borrows a column from one that is.
Column inferred_marks(const Selection& selection) {
  Column marks{{.name = selection.group().job_column(sweep::inferred_column), .type = ColumnType::integer}};
  for (std::size_t row = 0; row < selection.size(); ++row)
    marks.values.push_back(selection.is_inferred(row) ? 1 : 0);
  for (const std::string& name : Words(selection.lenders_marks())) {
    const Numbers& lent = selection.column(name).values;
    for (std::size_t row = 0; row < selection.size(); ++row) {
      if (lent[row] == 1) marks.values[row] = 1;
    }
  }
  return marks;
}

/// A filled export always has the column `inferred`: where it is named, or else last.
void export_rows(const Selection& selection, RowSpan rows, const Words& names, bool is_filled,
                 std::FILE* out) {
  const std::string mark = selection.group().job_column(sweep::inferred_column);
  Column marks;
  std::vector<const Column*> columns;
  for (const std::string& name : is_filled ? united(names, {mark}) : names)
    columns.push_back(is_filled && name == mark ? &marks : &selection.column(name));
  if (is_filled) marks = inferred_marks(selection);
  write_csv(out, selection.tasks(), columns, rows);
}

Words left_out_notices(const Selection& selection, bool is_filled) {
  const Tally counts = tally(selection, selection.all_rows());
  Words notices;
  if (counts.pending > 0) notices.push_back(fmt::format("Pending tasks left out: {}.", counts.pending));
  if (counts.inferred > 0 && !is_filled)
    notices.push_back(fmt::format("Inferred tasks left out: {}; --fill adds them.", counts.inferred));
  if (selection.untested() > 0) {
    const bool may_be_inferred =
        !is_filled && (inferred_mark(selection.group()) != nullptr || !selection.lenders_marks().empty());
    notices.push_back(fmt::format("Tasks left out for lack of a value that --where tests: {}{}.",
                                  selection.untested(),
                                  may_be_inferred ? "; --fill tests inferred values too" : ""));
  }
  return notices;
}

}  // namespace

Words export_csv(const ResultStore& store, const Presentations& presentations, const ExportRequest& request,
                 std::FILE* out) {
  if (!request.array.empty() && !request.columns.empty())
    throw InputError("give either --array or --columns");
  if (request.fill && !(request.array.empty() && request.task.empty()))
    throw InputError("--fill goes with neither --array nor --task, which show only what was computed");
  if (!request.task.empty()) {
    if (!request.where.empty()) throw InputError("give either --task or --where");
    const StoredTask task = store.task(request.task);
    export_task(task, request, out);
    return cut_short_notices(presentations.of(task.kind), request, [&](const LimitedArray& list) {
      return task.arrays.contains(list.array) ? list.notice(task.row) : "";
    });
  }
  const JobGroup group = choose_jobs(store, presentations, request.job);
  if (!request.array.empty() && !group.keeps(request.array)) {
    refuse_array(group.name(), request.array, group.jobs().front()->arrays);
  }
  Words names = request.columns.empty() && request.array.empty() ? group.exported() : request.columns;
  std::erase(names, "task");
  if (const ColumnSpec* mark = inferred_mark(group); mark != nullptr && request.columns.empty())
    std::erase(names, mark->name);
  const Selection selection(group, request.where, names, Cells::as_stored);
  const Rows rows = selection.finished_rows();
  if (request.array.empty()) {
    export_rows(selection, rows, names, request.fill, out);
  } else {
    export_arrays(selection, rows, request.array, out);
  }

  const Words notices = cut_short_notices(
      group.presentation(), request, [&](const LimitedArray& list) { return list.notice(selection, rows); });
  return notices + left_out_notices(selection, request.fill);
}

}  // namespace dynasweep::report
