#include "dynasweep/archive/summary.hpp"

#include "archive_file.hpp"
#include "dynasweep/sweep/messages.hpp"
#include "inference.hpp"
#include "job_view.hpp"

namespace dynasweep::archive {
namespace {

void add_causes(const Table& table, Rows& rows, JobSummary& job) {
  const Messages messages = table.read_messages(rows);
  for (std::size_t row = 0; row < rows.count; ++row) {
    const Status status = rows.result(row).status();
    const std::string_view message = table.message_of(messages, rows.first + row, status);
    if (message.empty() || !rows.is_finished(row)) continue;
    Cause& cause = job.causes[status][sweep::cause_of(message)];
    if (++cause.rows == 1) cause.first_message = message;
    if (message != cause.first_message) cause.messages_differ = true;
  }
}

void add_rows(const Table& table, Detail detail, JobSummary& job, ArchiveSummary& all) {
  Inference inference(Inferred::blank);
  table.scan(0, table.info().rows, [&](Rows& rows) {
    if (detail == Detail::counts_and_causes) add_causes(table, rows, job);
    for (std::size_t row = 0; row < rows.count; ++row) {
      const ResultRow result = rows.result(row);
      if (result.is_blank() && inference.of(table, rows.first + row) != nullptr) {
        ++job.inferred;
        continue;
      }
      if (!rows.is_finished(row)) {
        ++job.statuses[Status::pending];
        all.damaged_rows += result.is_blank() ? 0 : 1;
        continue;
      }
      ++job.statuses[result.status()];
      all.earlier_rows += table.info().current ? 0 : 1;
      job.seconds += result.seconds();
      all.overflowing_rows += result.has_overflow() ? 1 : 0;
      if (result.status() != Status::error)
        all.progress_mark += rows.input(row).id().low ^ std::bit_cast<Word>(result.seconds());
    }
  });
}

}  // namespace

ArchiveSummary summarise_archive(const std::filesystem::path& path, Scope scope, Detail detail) {
  const ArchiveFile file(path, hdf5::Mode::read);
  ArchiveSummary summary{.subject = file.tables().at(0).info().subject};
  for (const JobView& view : job_views(file, Scope::all)) {
    JobSummary job{view.name()};
    JobSummary out_of_scope;
    for (const Table* table : view.tables())
      add_rows(*table, detail, table->info().current || scope == Scope::all ? job : out_of_scope, summary);
    if (!job.statuses.empty()) summary.jobs.push_back(std::move(job));
  }
  return summary;
}

}  // namespace dynasweep::archive
