#include "dynasweep/archive/merge.hpp"

#include <fmt/format.h>

#include "dynasweep/archive/lock.hpp"
#include "dynasweep/core/error.hpp"
#include "dynasweep/core/words.hpp"
#include "inference.hpp"
#include "rewrite.hpp"

namespace dynasweep::archive {
namespace {

namespace fs = std::filesystem;

void require_one_subject(const std::vector<ArchiveFile>& archives, const std::vector<fs::path>& paths) {
  const TableInfo& first = archives.front().tables().at(0).info();
  for (std::size_t index = 1; index < paths.size(); ++index) {
    const TableInfo& other = archives[index].tables().at(0).info();
    if (other.subject_digest == first.subject_digest) continue;
    throw InputError(
        {paths[index].string()},
        fmt::format("its system '{}' differs from '{}' of {}; only archives of the same equations or "
                    "data can be merged",
                    other.subject, first.subject, paths.front().string()));
  }
}

/// The rows of a table whose tasks are not among the `known`. Their ids are added to `found`. A damaged row
/// is left out, as it may not be the task that it seems.
std::vector<std::uint64_t> new_rows(const Table& table, const std::vector<TaskId>& known,
                                    std::vector<TaskId>& found) {
  std::vector<std::uint64_t> numbers;
  table.scan(0, table.info().rows, [&](Rows& rows) {
    for (std::size_t row = 0; row < rows.count; ++row) {
      const bool is_sound = rows.result(row).is_blank()
                                ? rows.input(row).variant() < table.info().variants.size()
                                : rows.is_finished(row);
      if (!is_sound || std::binary_search(known.begin(), known.end(), rows.input(row).id())) continue;
      numbers.push_back(rows.first + row);
      found.push_back(rows.input(row).id());
    }
  });
  return numbers;
}

/// The current tables of the archives, each without the tasks that an archive before it has.
std::vector<Draft> current_drafts(std::span<const ArchiveFile> archives, Stock& stock) {
  std::vector<Draft> drafts;
  std::vector<TaskId> known;
  std::size_t index = 0;
  for (const ArchiveFile& archive : archives) {
    std::sort(known.begin(), known.end());
    std::vector<TaskId> found;
    for (const Table& table : archive.tables()) {
      std::vector<std::uint64_t> rows;
      if (table.info().current) rows = new_rows(table, known, found);
      if (!rows.empty()) drafts.push_back(draft_of_rows(stock, index, std::move(rows)));
      ++index;
    }
    known.insert(known.end(), found.begin(), found.end());
  }
  return drafts;
}

}  // namespace

MergeSummary merge_archives(const std::vector<fs::path>& inputs, const fs::path& output) {
  const ArchiveLock lock(output, ArchiveLock::Role::owner);
  const Destination destination(output);
  std::vector<ArchiveFile> archives;
  Header header;
  for (const fs::path& path : inputs) {
    for (const std::string& study : archives.emplace_back(path, hdf5::Mode::read).header().studies)
      add_once(header.studies, study);
  }
  require_one_subject(archives, inputs);
  const auto is_output = [&](const fs::path& path) { return fs::equivalent(path, output); };
  if (fs::exists(output) && std::none_of(inputs.begin(), inputs.end(), is_output))
    archives.emplace_back(output, hdf5::Mode::read);
  inherit(header, archives);

  Stock stock(archives, never_stop);
  std::vector<Draft> drafts = current_drafts(std::span(archives).first(inputs.size()), stock);
  MergeSummary summary;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    std::uint64_t inferred = 0;
    for (const Table& table : archives[index].tables()) inferred += count_inferred(table);
    if (stock.unfinished_rows(index) > inferred) summary.incomplete.push_back(inputs[index]);
  }
  if (drafts.empty()) throw InputError({inputs.front().string()}, "every row of the archives is damaged");
  for (const Draft& draft : drafts) summary.tasks += draft.info.rows;
  stock.for_each_task([&](Stock::Copies copies) {
    if (copies.size() == 1) return;
    const auto differs = [&](const Stock::Entry* copy) {
      return !copy->is_error && !stock.agree(*copies.front(), *copy);
    };
    ++summary.shared;
    summary.differing += std::any_of(copies.begin() + 1, copies.end(), differs) ? 1 : 0;
  });
  rewrite(destination, std::move(header), std::move(drafts), stock, never_stop);
  return summary;
}

}  // namespace dynasweep::archive
