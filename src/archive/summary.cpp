#include "dynasweep/archive/summary.hpp"

#include "archive_file.hpp"

namespace dynasweep {
namespace {

using namespace archive;

void add_rows(const Table& table, JobSummary& job, ArchiveSummary& all) {
  table.scan(0, table.info().rows, [&](Rows& rows) {
    for (std::size_t row = 0; row < rows.count; ++row) {
      const ResultRow result = rows.result(row);
      if (!rows.is_finished(row)) {
        ++job.statuses[Status::pending];
        all.damaged_rows += result.is_blank() ? 0 : 1;
        continue;
      }
      ++job.statuses[result.status()];
      job.seconds += result.seconds();
      if (result.status() == Status::error) {
        ++job.messages[table.read_message(rows.first + row)];
      } else {
        all.progress_mark += rows.input(row).id().low ^ std::bit_cast<Word>(result.seconds());
      }
    }
  });
}

}  // namespace

ArchiveSummary summarise_archive(const std::filesystem::path& path) {
  const ArchiveFile file(path, hdf5::Mode::read);
  ArchiveSummary summary{.subject = file.tables().at(0).info().subject};
  JobSummary earlier;
  for (const Table& table : file.tables()) {
    const TableInfo& info = table.info();
    if (info.current) {
      const std::size_t job = index_of(summary.jobs, info.name).value_or(summary.jobs.size());
      if (job == summary.jobs.size()) summary.jobs.push_back({info.name});
      add_rows(table, summary.jobs[job], summary);
    } else {
      add_rows(table, earlier, summary);
    }
  }
  for (const auto& [status, rows] : earlier.statuses)
    summary.earlier_rows += status == Status::pending ? 0 : rows;
  return summary;
}

}  // namespace dynasweep
