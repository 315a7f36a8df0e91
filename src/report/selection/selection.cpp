#include "dynasweep/report/selection.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include <fmt/format.h>

#include "dynasweep/report/words.hpp"
#include "dynasweep/sweep/refine.hpp"
#include "selection/filter.hpp"

namespace dynasweep::report {
namespace {

template <class T>
void keep_only(std::vector<T>& values, RowSpan rows) {
  for (std::size_t index = 0; index < rows.size(); ++index) values[index] = values[rows[index]];
  values.resize(rows.size());
  values.shrink_to_fit();
}

/// For each row, the bytes of its parameters and initial values.
std::vector<std::string> point_keys(const Selection& selection, const Words& coordinates) {
  std::vector<std::string> keys(selection.size());
  for (const std::string& name : coordinates) {
    const Numbers& values = selection.column(name).values;
    for (std::size_t row = 0; row < keys.size(); ++row) {
      keys[row].append(reinterpret_cast<const char*>(&values[row]), sizeof(double));
    }
  }
  return keys;
}

/// The other job that `name` refers to, and its name for the column.
std::pair<const StoredJob*, std::string> find_lender(const JobGroup& group, const std::string& name) {
  Words known = group.all_names();
  std::vector<std::pair<const StoredJob*, std::string>> lenders;
  for (const StoredJob& job : group.store().jobs()) {
    if (std::ranges::count(group.jobs(), job.subject_digest, &StoredJob::subject_digest) == 0) continue;
    for (const ColumnSpec& spec : job.columns) {
      if (name == job.name + "." + spec.name) return {&job, spec.name};
      if (spec.role != ColumnRole::result) continue;
      if (name == spec.name) lenders.emplace_back(&job, name);
      add_once(known, spec.name);
    }
  }
  if (lenders.empty()) {
    throw UnknownColumn(fmt::format("{} has no column '{}'{}", group.name(), name, suggestion(name, known)));
  }
  if (lenders.size() > 1) {
    throw UnknownColumn(
        fmt::format("{0} has no column '{1}', and several other jobs do; write {2}.{1} or {3}.{1}",
                    group.name(), name, lenders[0].first->name, lenders[1].first->name));
  }
  return lenders.front();
}

Column join_by_point(const Selection& selection, const std::string& name, Words& lenders_marks) {
  const JobGroup& group = selection.group();
  const auto [job, lent_name] = find_lender(group, name);
  const JobGroup lending = group.with_jobs({job});
  if (const ColumnSpec* mark = inferred_mark(lending)) add_once(lenders_marks, job->name + "." + mark->name);
  const Words coordinates = lending.names({ColumnRole::parameter, ColumnRole::initial});
  const Selection lender(lending, "", coordinates + Words{lent_name});
  const Column& lent = lender.column(lent_name);
  selection.load(coordinates);

  const std::vector<std::string> lender_keys = point_keys(lender, coordinates);
  std::unordered_map<std::string_view, double> by_point(lender_keys.size());
  for (std::size_t row = 0; row < lender.size(); ++row) {
    if (!by_point.try_emplace(lender_keys[row], lent.values[row]).second) {
      throw UnknownColumn(
          fmt::format("{} has no column '{}', and cannot take it from {}, which has several "
                      "tasks at a point",
                      group.name(), name, job->name));
    }
  }
  Column column{.spec = lent.spec};
  column.spec.name = name;
  for (const std::string& key : point_keys(selection, coordinates)) {
    const auto found = by_point.find(key);
    // Equal coordinates are not the same point under other equations.
    const bool is_known = found != by_point.end() &&
                          selection.job_of(column.values.size()).subject_digest == job->subject_digest;
    column.values.push_back(is_known ? found->second : missing);
  }
  return column;
}

/// The column and the count in a name such as "R:5".
std::optional<std::pair<std::string, std::size_t>> parse_bins(const std::string& name) {
  constexpr double most_bins = 1000;
  const std::size_t colon = name.rfind(':');
  const auto count = colon == std::string::npos ? std::nullopt : parse_number(name.substr(colon + 1));
  if (!count) return std::nullopt;
  if (*count < 1 || *count > most_bins || *count != std::floor(*count)) {
    throw InputError(fmt::format("'{}': the number of bins must be whole, from 1 to {}", name, most_bins));
  }
  return std::pair(name.substr(0, colon), static_cast<std::size_t>(*count));
}

Column binned(const Column& column, std::size_t count) {
  if (column.spec.type == ColumnType::label) {
    throw InputError(fmt::format("'{}' holds labels, which have no bins", column.spec.name));
  }
  double low = missing;
  double high = missing;
  for (const double value : column.values) {
    if (std::isinf(value)) continue;
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  const double width = (high - low) / static_cast<double>(count);
  Column bins{.spec = {.name = column.spec.name, .type = ColumnType::label, .role = column.spec.role}};
  for (std::size_t bin = 0; bin < count; ++bin) {
    const double start = low + static_cast<double>(bin) * width;
    bins.spec.labels.push_back(fmt::format("{:.4g} to {:.4g}", start, start + width));
  }
  for (const double value : column.values) {
    const double bin = width > 0 ? std::floor((value - low) / width) : 0;
    bins.values.push_back(std::isnan(value) ? missing : std::clamp(bin, 0.0, static_cast<double>(count - 1)));
  }
  return bins;
}

/// With `inferred`, which is read together with the status.
Words own_columns(const JobGroup& group, const Words& names) {
  Words own;
  if (const ColumnSpec* mark = inferred_mark(group)) own.push_back(mark->name);
  for (const std::string& name : names) {
    if (group.find(name) != nullptr) add_once(own, name);
  }
  return own;
}

}  // namespace

const ColumnSpec* inferred_mark(const JobGroup& group) {
  const ColumnSpec* spec = group.find(group.job_column(sweep::inferred_column));
  return spec != nullptr && spec->role == ColumnRole::bookkeeping ? spec : nullptr;
}

Selection::Selection(JobGroup group, std::string_view where, const Words& wanted, Cells cells)
    : group_(std::move(group)), cells_(cells) {
  for (const StoredJob* job : group_.jobs())
    job_ends_.push_back((job_ends_.empty() ? 0 : job_ends_.back()) + job->tasks);
  Filter filter(where);
  if (filter.empty()) {
    take(group_.read(own_columns(group_, wanted), cells_));
  } else if (filter.tests_only([this](const std::string& name) { return group_.find(name); })) {
    read_chosen(filter, wanted);
  } else {
    read_all_and_choose(filter);
    load(wanted);
  }
  filter.require_known_labels();
}

void Selection::take(Frame frame) {
  tasks_ = std::move(frame.tasks);
  keep(std::move(frame.columns));
  status_ = &columns_.at("status");
  if (const ColumnSpec* mark = inferred_mark(group_)) inferred_ = &columns_.at(mark->name);
}

Rows Selection::choose(const std::vector<Truth>& answers, std::size_t first) {
  Rows chosen;
  for (std::size_t row = 0; row < answers.size(); ++row) {
    if (answers[row] == Truth::unknown) ++untested_;
    if (answers[row] != Truth::yes) continue;
    chosen.push_back(row);
    source_rows_.push_back(first + row);
  }
  return chosen;
}

void Selection::read_chosen(Filter& filter, const Words& wanted) {
  const auto choose_in = [&](const Frame& window, std::size_t first) {
    return choose(filter.evaluate([&](const std::string& name) -> const Column& { return window.at(name); }),
                  first);
  };
  take(group_.read(own_columns(group_, wanted + filter.words()), cells_, choose_in));
  filtered_ = true;
}

/// For a condition on bins or on another job's column, which follow from all rows.
void Selection::read_all_and_choose(Filter& filter) {
  take(group_.read(own_columns(group_, filter.words()), cells_));
  choose(filter.evaluate([this](const std::string& name) -> const Column& { return column(name); }), 0);
  filtered_ = true;
  keep_only(tasks_, source_rows_);
  for (auto& [name, column] : columns_) keep_only(column.values, source_rows_);
}

void Selection::keep(std::vector<Column> columns) const {
  for (Column& column : columns) {
    const std::string name = column.spec.name;
    columns_.try_emplace(name, std::move(column));
  }
}

Rows Selection::all_rows() const {
  Rows rows(size());
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  return rows;
}

Rows Selection::finished_rows() const {
  Rows rows = all_rows();
  std::erase_if(rows, [this](std::size_t row) { return status(row) == Status::pending; });
  return rows;
}

void Selection::load(const Words& names) const {
  Words unread = own_columns(group_, names);
  std::erase_if(unread, [this](const std::string& name) { return columns_.contains(name); });
  if (unread.empty()) return;
  auto next = source_rows_.begin();
  const auto chosen_before = [&](const Frame& window, std::size_t first) {
    Rows rows;
    for (; next != source_rows_.end() && *next < first + window.rows(); ++next) rows.push_back(*next - first);
    return rows;
  };
  keep((filtered_ ? group_.read(unread, cells_, chosen_before) : group_.read(unread, cells_)).columns);
}

const Column& Selection::column(const std::string& name) const {
  load({name});
  const auto found = columns_.find(name);
  if (found != columns_.end()) return found->second;
  const auto bins = parse_bins(name);
  Column derived =
      bins ? binned(column(bins->first), bins->second) : join_by_point(*this, name, lenders_marks_);
  return columns_.try_emplace(name, std::move(derived)).first->second;
}

std::pair<const StoredJob*, std::size_t> Selection::locate(std::size_t row) const {
  if (filtered_) row = source_rows_[row];
  const auto end = std::ranges::upper_bound(job_ends_, row);
  const StoredJob* job = group_.jobs()[static_cast<std::size_t>(end - job_ends_.begin())];
  return {job, row + job->tasks - *end};
}

Array Selection::array(std::size_t row, std::string_view name) const {
  const auto [job, own_row] = locate(row);
  return contains(job->arrays, name) ? group_.store().array(*job, own_row, name) : Array{};
}

}  // namespace dynasweep::report
