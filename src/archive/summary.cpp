#include "dynasweep/archive/summary.hpp"

#include "archive_file.hpp"
#include "job_view.hpp"

namespace dynasweep::archive {
namespace {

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
      all.earlier_rows += table.info().current ? 0 : 1;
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

ArchiveSummary summarise_archive(const std::filesystem::path& path, Scope scope) {
  const ArchiveFile file(path, hdf5::Mode::read);
  ArchiveSummary summary{.subject = file.tables().at(0).info().subject};
  for (const JobView& view : job_views(file, Scope::all)) {
    JobSummary job{view.name()};
    JobSummary out_of_scope;
    for (const Table* table : view.tables())
      add_rows(*table, table->info().current || scope == Scope::all ? job : out_of_scope, summary);
    if (!job.statuses.empty()) summary.jobs.push_back(std::move(job));
  }
  return summary;
}

}  // namespace dynasweep::archive
