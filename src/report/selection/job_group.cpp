#include "dynasweep/report/job_group.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/labels.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/report/commands/presentations.hpp"
#include "dynasweep/report/selection.hpp"
#include "dynasweep/report/words.hpp"
#include "dynasweep/sweep/column_names.hpp"
#include "dynasweep/sweep/windowed_store.hpp"

namespace dynasweep::report {
namespace {

bool has_column(const StoredJob& job, std::string_view name) {
  return std::ranges::find(job.columns, name, &ColumnSpec::name) != job.columns.end();
}

/// The columns of the settings that are not the same in every variant.
Words varying_settings(const std::vector<const StoredJob*>& jobs) {
  std::map<std::string, std::vector<const Value*>> values;
  std::size_t variants = 0;
  for (const StoredJob* job : jobs) {
    variants += job->variants.size();
    for (const Settings& variant : job->variants) {
      for (const auto& [name, value] : variant.all()) values[name].push_back(&value);
    }
  }
  Words names;
  for (const auto& [name, seen] : values) {
    const Value& first = *seen.front();
    if (seen.size() < variants || std::ranges::any_of(seen, [&](const Value* v) { return *v != first; })) {
      names.push_back(column_name_of(name));
    }
  }
  return names;
}

Words coordinates_in(const ResultStore& store) {
  Words names;
  for (const StoredJob& job : store.jobs()) {
    for (const ColumnSpec& column : job.columns) {
      if (sweep::is_coordinate(column)) add_once(names, column.name);
    }
  }
  return names;
}

void clear_failed_cells(Frame& frame, const Words& names) {
  const Numbers& statuses = frame.at("status").values;
  for (Column& column : frame.columns) {
    if (!contains(names, column.spec.name)) continue;
    for (std::size_t row = 0; row < frame.rows(); ++row) {
      if (is_failure(static_cast<Status>(static_cast<int>(statuses[row])))) column.values[row] = missing;
    }
  }
}

Words columns_in(const StoredJob& job, Words names) {
  std::erase_if(names, [&](const std::string& name) { return name == "status" || !has_column(job, name); });
  return names;
}

Rows all_rows_of(const Frame& frame) {
  Rows rows(frame.rows());
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  return rows;
}

/// Puts rows of several frames below each other, under given columns.
class Stack {
 public:
  explicit Stack(const std::vector<ColumnSpec>& specs) {
    for (const ColumnSpec& spec : specs) whole_.columns.push_back({spec});
    for (Column& column : whole_.columns) labels_.emplace_back(column.spec.labels);
  }

  void append(const Frame& frame, RowSpan rows) {
    for (const std::size_t row : rows) whole_.tasks.push_back(frame.tasks[row]);
    for (std::size_t index = 0; index < whole_.columns.size(); ++index) {
      Column& column = whole_.columns[index];
      const Column* part = frame.find(column.spec.name);
      if (part == nullptr) {
        column.values.resize(whole_.rows(), missing);
      } else if (column.spec.type == ColumnType::label) {
        append_as_labels(column.values, labels_[index], *part, rows);
      } else {
        for (const std::size_t row : rows) column.values.push_back(part->values[row]);
      }
    }
  }

  Frame take() { return std::move(whole_); }

 private:
  static void append_as_labels(Numbers& cells, Labels& labels, const Column& part, RowSpan rows) {
    // All labels are kept, in their order, but for the messages: there can be one for every row.
    Numbers codes;
    if (part.spec.role != ColumnRole::bookkeeping || part.spec.name != "message") {
      for (const std::string& label : part.spec.labels) codes.push_back(labels.code_of(label));
    }
    for (const std::size_t row : rows) {
      const double value = part.values[row];
      if (std::isnan(value)) {
        cells.push_back(missing);
      } else if (!codes.empty()) {
        cells.push_back(codes.at(static_cast<std::size_t>(value)));
      } else {
        cells.push_back(labels.code_of(cell_text(part.spec, value)));
      }
    }
  }

  Frame whole_;
  std::deque<Labels> labels_;
};

}  // namespace

JobGroup::JobGroup(const ResultStore& store, const Presentations& presentations,
                   std::vector<const StoredJob*> jobs)
    : store_(&store),
      presentations_(&presentations),
      jobs_(std::move(jobs)),
      taken_names_(coordinates_in(store)),
      varying_settings_(job_columns(varying_settings(jobs_))) {
  for (const Presentation& presentation : presentations.all()) by_precedence_.push_back(&presentation);
  std::stable_partition(by_precedence_.begin(), by_precedence_.end(),
                        [this](const Presentation* presentation) {
                          return std::ranges::count(jobs_, presentation->kind, &StoredJob::kind) > 0;
                        });

  ColumnSpec job_column{.name = "job", .type = ColumnType::label, .role = ColumnRole::setting};
  for (const StoredJob* job : jobs_) {
    job_column.labels.push_back(job->name);
    // A column that the earlier jobs lack goes behind the one that it follows in this job.
    auto place = columns_.begin();
    for (const ColumnSpec& spec : job->columns) {
      const auto known = std::ranges::find(columns_, spec.name, &ColumnSpec::name);
      place = known == columns_.end() ? columns_.insert(place, spec) : known;
      if (spec.type == ColumnType::label) place->type = ColumnType::label;
      ++place;
    }
  }
  if (find("job") != nullptr) return;
  columns_.insert(columns_.begin(), std::move(job_column));
  if (jobs_.size() > 1) varying_settings_.emplace_back("job");
}

JobGroup JobGroup::with_jobs(std::vector<const StoredJob*> jobs) const {
  return {*store_, *presentations_, std::move(jobs)};
}

std::string JobGroup::name() const {
  Words names;
  for (const StoredJob* job : jobs_) names.push_back(job->name);
  return joined(names);
}

bool JobGroup::keeps(std::string_view array) const {
  return std::ranges::any_of(jobs_, [&](const StoredJob* job) { return contains(job->arrays, array); });
}

std::size_t JobGroup::tasks() const {
  std::size_t count = 0;
  for (const StoredJob* job : jobs_) count += job->tasks;
  return count;
}

const Presentation& JobGroup::presentation_of(const StoredJob& job) const {
  return presentations_->of(job.kind);
}

std::string JobGroup::declared_result(std::string Presentation::*field) const {
  const Words results = names({ColumnRole::result});
  if (std::string own = job_column(presentation().*field); contains(results, own)) return own;
  for (const Presentation* other : by_precedence_) {
    if (std::string name = job_column(other->*field); contains(results, name)) return name;
  }
  return "";
}

std::string JobGroup::score() const {
  if (std::string declared = declared_result(&Presentation::score); !declared.empty()) return declared;
  const Words results = names({ColumnRole::result});
  return results.empty() ? "seconds" : results.front();
}

std::string JobGroup::number_behind_score() const {
  return declared_result(&Presentation::number_behind_score);
}

std::string JobGroup::numeric_score() const {
  const std::string number = number_behind_score();
  return find(score())->type == ColumnType::label && !number.empty() ? number : score();
}

std::string JobGroup::job_column(std::string_view declared) const {
  return sweep::shown_name(declared, taken_names_);
}

Words JobGroup::job_columns(Words declared) const {
  for (std::string& name : declared) name = job_column(name);
  return declared;
}

const ColumnSpec* JobGroup::find(std::string_view name) const {
  const auto found = std::ranges::find(columns_, name, &ColumnSpec::name);
  return found == columns_.end() ? nullptr : &*found;
}

Words JobGroup::names(std::initializer_list<ColumnRole> roles) const {
  Words names;
  for (const ColumnSpec& spec : columns_) {
    if (spec.role == ColumnRole::setting && !contains(varying_settings_, spec.name)) continue;
    if (std::ranges::find(roles, spec.role) != roles.end()) names.push_back(spec.name);
  }
  return names;
}

Words JobGroup::exported() const {
  using enum ColumnRole;
  return names({bookkeeping, parameter, initial, setting, description, repeat, result});
}

Words JobGroup::inputs() const {
  using enum ColumnRole;
  return names({parameter, initial, setting, description, repeat});
}

Words JobGroup::all_names() const {
  Words names;
  for (const ColumnSpec& spec : columns_) names.push_back(spec.name);
  return names;
}

void JobGroup::complete(Frame& frame, const StoredJob& job, const Words& names, Cells cells) const {
  if (cells == Cells::meaningful)
    clear_failed_cells(frame, job_columns(presentation_of(job).void_on_failure));
  if (contains(names, "job") && !has_column(job, "job")) {
    frame.columns.push_back(
        {{.name = "job", .type = ColumnType::label, .labels = {job.name}, .role = ColumnRole::setting},
         Numbers(frame.rows(), 0)});
  }
}

std::vector<ColumnSpec> JobGroup::specs_of(const Words& names) const {
  std::vector<ColumnSpec> specs;
  for (const ColumnSpec& spec : columns_) {
    if (spec.name == "status" || contains(names, spec.name)) specs.push_back(spec);
  }
  return specs;
}

Frame JobGroup::read(const Words& names, Cells cells) const {
  if (jobs_.size() > 1) return read(names, cells, nullptr);
  Frame frame = store_->read(*jobs_.front(), columns_in(*jobs_.front(), names));
  complete(frame, *jobs_.front(), names, cells);
  return frame;
}

Frame JobGroup::read(const Words& names, Cells cells, const Choose& choose) const {
  std::vector<ColumnSpec> specs = specs_of(names);
  Stack whole(specs);
  // Each window brings its own.
  for (ColumnSpec& spec : specs) spec.labels.clear();
  std::size_t first = 0;
  for (const StoredJob* job : jobs_) {
    sweep::scan(*store_, *job, columns_in(*job, names), [&](Frame window) {
      complete(window, *job, names, cells);
      if (choose && jobs_.size() > 1) {
        // The choice must see the group's columns, and not only this job's.
        Stack widened(specs);
        widened.append(window, all_rows_of(window));
        window = widened.take();
      }
      whole.append(window, choose ? choose(window, first) : all_rows_of(window));
      first += window.rows();
    });
  }
  return whole.take();
}

}  // namespace dynasweep::report
