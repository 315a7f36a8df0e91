#include "figures/map_classes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "dynasweep/report/presentation.hpp"
#include "dynasweep/report/words.hpp"

namespace dynasweep::report {
namespace {

/// From 0, and the last for any larger count. They keep clear of the colours of labels, and a count differs
/// in lightness from its double, which is its usual neighbour.
constexpr std::array<std::string_view, 10> count_colours{"#c9b99b", "#bfe3f7", "#332288", "#a6e05a",
                                                         "#f7a8d8", "#00d5c8", "#7a0c2e", "#8c8cff",
                                                         "#a01fb8", "#ffe9b8"};
constexpr std::size_t largest_count = count_colours.size() - 2;

MapClasses::Class class_without_value(Status status) {
  if (status == Status::ok) return {"no value", pale_grey};
  const std::string& name = status_names()[static_cast<std::size_t>(status)];
  if (status == Status::pending) return {name, pale_grey};
  const std::string_view shade = status == Status::step_limit   ? "#777777"
                                 : status == Status::non_finite ? "#b8b8b8"
                                                                : grey;
  return {failure_text(status), shade};
}

bool is_among(const JobGroup& group, const Column& column, const Words& declared) {
  return column.spec.role == ColumnRole::result && contains(group.job_columns(declared), column.spec.name);
}

}  // namespace

const Column* explanation_of(const Selection& selection, const Column& column) {
  const JobGroup& group = selection.group();
  if (!is_among(group, column, group.presentation().explained_by_score)) return nullptr;
  const Column& score = selection.column(group.score());
  return score.spec.type == ColumnType::label ? &score : nullptr;
}

bool is_small_count(const JobGroup& group, const Column& column) {
  return is_among(group, column, group.presentation().small_counts);
}

MapClasses::MapClasses(const Selection& selection, const Column* labels, const Column* counts)
    : selection_(selection), labels_(labels), counts_(counts), by_status_(status_names().size()) {
  if (counts != nullptr) {
    for (std::size_t count = 0; count <= largest_count; ++count)
      classes_.push_back({fmt::format("{} = {}", counts->spec.name, count), count_colours[count]});
    classes_.push_back({fmt::format("{} > {}", counts->spec.name, largest_count), count_colours.back()});
  }
  first_label_ = classes_.size();
  if (labels != nullptr) {
    const Words& names = labels->spec.labels;
    for (std::size_t index = 0; index < names.size(); ++index)
      classes_.push_back({names[index], label_colour(selection.group(), names, index)});
  }
  std::vector<bool> is_needed(by_status_.size());
  for (std::size_t row = 0; row < selection.size(); ++row) {
    if (!has_count(row) && !has_label(row)) is_needed[static_cast<std::size_t>(selection.status(row))] = true;
  }
  for (std::size_t status = 0; status < is_needed.size(); ++status) {
    if (!is_needed[status]) continue;
    by_status_[status] = classes_.size();
    classes_.push_back(class_without_value(static_cast<Status>(status)));
  }
}

bool MapClasses::has_label(std::size_t row) const {
  return labels_ != nullptr && !std::isnan(labels_->values[row]);
}

std::size_t MapClasses::of(std::size_t row) const {
  if (has_count(row)) return static_cast<std::size_t>(std::min(counts_->values[row], largest_count + 1.0));
  if (has_label(row)) return first_label_ + static_cast<std::size_t>(labels_->values[row]);
  return by_status_[static_cast<std::size_t>(selection_.status(row))];
}

std::size_t MapClasses::of(RowSpan rows) const {
  std::vector<std::size_t> tasks(classes_.size());
  for (const std::size_t row : rows) ++tasks[of(row)];
  return static_cast<std::size_t>(std::ranges::max_element(tasks) - tasks.begin());
}

}  // namespace dynasweep::report
