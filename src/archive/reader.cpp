#include "dynasweep/archive/reader.hpp"

#include <cctype>
#include <map>

#include <fmt/format.h>

#include "archive_file.hpp"
#include "dynasweep/archive/disk.hpp"
#include "dynasweep/core/error.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/sweep/windowed_store.hpp"
#include "inference.hpp"
#include "job_view.hpp"

namespace dynasweep::archive {
namespace {

/// The ids that start with some hexadecimal digits.
class IdPrefix {
 public:
  explicit IdPrefix(std::string_view digits) {
    const auto is_digit = [](unsigned char letter) { return std::isxdigit(letter) != 0; };
    if (digits.empty() || digits.size() > id_digits || !std::all_of(digits.begin(), digits.end(), is_digit)) {
      throw InputError(
          fmt::format("'{}' is no task id, which has up to {} hexadecimal digits", digits, id_digits));
    }
    lowest_ = completed(digits, '0');
    highest_ = completed(digits, 'f');
  }
  bool matches(const TaskId& id) const { return lowest_ <= id && id <= highest_; }

 private:
  static constexpr std::size_t id_digits = 32;

  static TaskId completed(std::string_view digits, char filler) {
    std::string hex(digits);
    hex.resize(id_digits, filler);
    return TaskId::from_hex(hex);
  }

  TaskId lowest_;
  TaskId highest_;
};

class ArchiveReader final : public sweep::WindowedStore {
 public:
  ArchiveReader(const std::filesystem::path& path, Scope scope, Notify notify, Inferred inferred)
      : path_(path.string()),
        notify_(std::move(notify)),
        file_(path, hdf5::Mode::read),
        views_(job_views(file_, scope)),
        inference_(inferred) {
    for (const JobView& view : views_) {
      jobs_.push_back(view.describe());
      views_by_name_[view.name()] = &view;
    }
    const Header& header = file_.header();
    const TableInfo& first = file_.tables().at(0).info();
    provenance_ = {static_cast<int>(header.version), header.studies, first.subject, first.equations,
                   header.builds};
  }

  const Provenance& provenance() const override { return provenance_; }
  const std::vector<StoredJob>& jobs() const override { return jobs_; }

  Frame read(const StoredJob& job, const Words& columns) const override {
    Frame frame = view_of(job).read(job, columns, 0, job.tasks);
    complete(job, 0, frame);
    return frame;
  }

  void scan(const StoredJob& job, const Words& columns, const Visit& visit) const override {
    std::uint64_t first = 0;
    view_of(job).scan(job, columns, [&](Frame& window) {
      complete(job, first, window);
      first += window.rows();
      visit(window);
    });
  }

  Array array(const StoredJob& job, std::size_t row, std::string_view name) const override {
    const auto [table, number] = view_of(job).locate(row);
    const auto index = find_named(table->info().arrays, name);
    if (!index) return {};
    Array result{table->info().arrays[*index].columns, {}};
    Rows rows = table->read_row(number);
    if (!rows.is_finished(0)) return result;
    const ArrayPlace place = rows.result(0).place(*index);
    auto values = table->read_array(*index, place);
    if (!values && place.home == ArrayPlace::Home::overflow) {
      throw std::runtime_error(fmt::format(
          "{}: the array '{}' of task {} is not in {}, which must stay beside the archive until its run is "
          "complete; `dynasweep run` recomputes it",
          path_, name, rows.input(0).id().hex(), overflow_folder(path_).string()));
    }
    if (!values) {
      throw std::runtime_error(
          fmt::format("{}: the array '{}' of task {} is damaged; `dynasweep run --verify` recomputes it",
                      path_, name, rows.input(0).id().hex()));
    }
    result.values = std::move(*values);
    return result;
  }

  StoredTask task(std::string_view prefix) const override {
    const std::vector<Match> matches = find(prefix);
    const StoredJob& job = jobs_[matches.front().job];
    const std::uint64_t row = matches.front().row;
    Words columns;
    for (const ColumnSpec& column : job.columns) columns.push_back(column.name);
    const auto [table, number] = view_of(job).locate(row);
    StoredTask stored{
        .id = matches.front().id,
        .job = job.name,
        .kind = job.kind,
        .variables = job.variables,
        .settings = table->info().variants.at(table->read_row(number).input(0).variant()).settings,
        .row = view_of(job).read(job, columns, row, 1)};
    complete(job, row, stored.row);
    // Two jobs of a study can share a task and keep different arrays of it.
    for (const Match& match : matches) {
      for (const std::string& name : jobs_[match.job].arrays) {
        if (stores(match, name)) stored.arrays.try_emplace(name, array(jobs_[match.job], match.row, name));
      }
    }
    return stored;
  }

 private:
  struct Match {
    TaskId id;
    std::size_t job = 0;
    std::uint64_t row = 0;
  };

  const JobView& view_of(const StoredJob& job) const { return *views_by_name_.at(job.name); }

  /// For a frame that holds the job's rows from `first` on.
  void complete(const StoredJob& job, std::uint64_t first, Frame& frame) const {
    const auto blank = std::ranges::count(frame.columns.front().values, static_cast<double>(Status::pending));
    notice_gaps(frame, static_cast<std::size_t>(blank) - inference_.apply(view_of(job), first, frame));
  }

  /// Damage can make a row look pending, so the user hears of both.
  void notice_gaps(const Frame& frame, std::size_t pending) const {
    if (!notify_) return;
    const Column* messages = frame.find("message");
    if (pending > 0) {
      std::exchange(notify_, nullptr)(incomplete_notice(path_));
    } else if (messages != nullptr && contains(messages->spec.labels, damaged_message)) {
      std::exchange(notify_,
                    nullptr)(path_ + ": a message is damaged; `dynasweep run --verify` recomputes its task");
    }
  }

  bool stores(const Match& match, std::string_view name) const {
    const auto [table, number] = views_[match.job].locate(match.row);
    const auto index = find_named(table->info().arrays, name);
    return index && table->read_row(number).result(0).place(*index).is_stored();
  }

  /// The finished rows of the one task whose id starts so.
  std::vector<Match> find(std::string_view digits) const {
    const IdPrefix prefix(digits);
    std::vector<Match> matches;
    std::string_view why_blank;
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      const Frame frame = views_[job].read(jobs_[job], {}, 0, jobs_[job].tasks);
      for (std::size_t row = 0; row < frame.rows(); ++row) {
        const TaskId& id = frame.tasks[row];
        if (!prefix.matches(id)) continue;
        if (frame.columns.front().values[row] == static_cast<double>(Status::pending)) {
          const auto [table, number] = views_[job].locate(row);
          why_blank = inference_.of(*table, number) != nullptr
                          ? "is inferred, and was not computed; a run without `refine` computes it"
                          : "is still pending";
        } else if (matches.empty() || matches.front().id == id) {
          matches.push_back({id, job, row});
        } else {
          throw InputError({path_}, fmt::format("the task id '{}' is ambiguous: it fits {} and {}", digits,
                                                matches.front().id.hex(), id.hex()));
        }
      }
    }
    if (!matches.empty()) return matches;
    throw InputError({path_}, !why_blank.empty()
                                  ? fmt::format("task '{}' {}", digits, why_blank)
                                  : fmt::format("no task has an id that starts with '{}'", digits));
  }

  std::string path_;
  /// Empty once it has been called.
  mutable Notify notify_;
  ArchiveFile file_;
  std::vector<JobView> views_;
  mutable Inference inference_;
  std::map<std::string, const JobView*> views_by_name_;
  std::vector<StoredJob> jobs_;
  Provenance provenance_;
};

}  // namespace

std::unique_ptr<ResultStore> open_archive(const std::filesystem::path& path, Scope scope, Notify notify,
                                          Inferred inferred) {
  return std::make_unique<ArchiveReader>(path, scope, std::move(notify), inferred);
}

std::string incomplete_notice(const std::filesystem::path& path) {
  return path.string() + ": some tasks have no result; `dynasweep status` counts them";
}

}  // namespace dynasweep::archive
