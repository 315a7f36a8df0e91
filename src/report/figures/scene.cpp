#include "dynasweep/report/scene.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "dynasweep/report/presentation.hpp"
#include "dynasweep/report/words.hpp"

namespace dynasweep::report {

std::vector<Rows> Scene::facets(const Words& keys, std::size_t most) const {
  std::vector<Rows> groups = group_rows(selection, rows, keys);
  if (groups.size() <= most) return groups;
  Words conditions;
  for (const std::string& key : keys) {
    const Column& column = selection.column(key);
    const Numbers levels = levels_of(column, groups.front());
    if (!levels.empty())
      conditions.push_back(fmt::format("{} == {}", key, cell_text(column.spec, levels.front())));
  }
  throw InputError(
      fmt::format("{} would need a panel for each of {} values of {}, and has room for {}; choose with "
                  "--where, as in --where '{}'",
                  request.figure, groups.size(), joined(keys), most, joined(conditions, " and ")));
}

Words Scene::variables(std::size_t most) const {
  Words names = selection.group().variables();
  for (const std::string& name : request.y) {
    if (!contains(names, name))
      throw InputError(fmt::format("unknown variable '{}'{}", name, suggestion(name, names)));
  }
  names.resize(std::min(most, names.size()));
  return request.y.empty() ? names : request.y;
}

void Scene::note_variables_left_out(Figure& figure, std::size_t most) const {
  const std::size_t all = selection.group().variables().size();
  if (request.y.empty() && all > most)
    figure.add_caption(fmt::format("The first {} of {} variables; --y chooses others.", most, all));
}

Words Scene::variables(Figure& figure, std::size_t most) const {
  note_variables_left_out(figure, most);
  return variables(most);
}

void Scene::draw_best_runs(Figure& figure, const std::string& array, const std::string& score,
                           std::size_t most,
                           const std::function<std::vector<Panel>(const Array&, std::size_t)>& panels) const {
  const Words keys = varying_inputs();
  bool is_empty = true;
  for (const Rows& runs : facets(keys, most)) {
    const std::size_t row = score.empty() ? runs.front() : lowest_row(selection.job_column(score), runs);
    const Array values = selection.array(row, array);
    const std::string title = describe(selection, row, keys);
    if (values.rows() == 0) {
      figure.add_caption(fmt::format("No {} at {}.", array, title));
      continue;
    }
    if (runs.size() > 1 && !score.empty())
      figure.add_caption(fmt::format("Of the repeats, the one with the lowest {}.", score));
    figure.add_facet(title + fate(row), panels(values, row));
    is_empty = false;
  }
  if (is_empty) refuse_empty(array);
}

const Column& Scene::numeric_column(const std::string& name) const {
  const Column& column = selection.column(name);
  if (column.spec.type == ColumnType::label)
    throw InputError(fmt::format("{} needs numbers, and '{}' holds labels", request.figure, name));
  return column;
}

Axis Scene::metric_axis(const std::string& metric, const Numbers& values) const {
  Words endings;
  for (const Presentation* presentation : selection.group().all_presentations())
    endings = united(endings, presentation->error_endings);
  const bool is_error =
      std::ranges::any_of(endings, [&](const std::string& ending) { return metric.ends_with(ending); });
  const bool is_log =
      wants_log(request, "metric", (is_error && extent_of(values).high > 0) || spans_decades(values));
  return is_log ? log_axis_around(metric, values) : axis_around(metric, values);
}

void Scene::note_pooled_points(Figure& figure, const Words& keys) const {
  Words pooled = point_axes(selection, rows);
  std::erase_if(
      pooled, [&](const std::string& axis) { return distinguishing(selection, rows, {axis}, keys).empty(); });
  if (!pooled.empty()) figure.add_caption(fmt::format("Pooled over {}.", joined(pooled)));
}

std::string Scene::fate(std::size_t row) const {
  const Status status = selection.status(row);
  return status == Status::ok ? "" : fmt::format(" ({})", status_names()[static_cast<std::size_t>(status)]);
}

void Scene::refuse_empty(const std::string& what) const {
  throw InputError(fmt::format("no chosen task of {} has any {} to draw. {}", selection.group().name(), what,
                               shortfall(selection, rows)));
}

std::size_t place_in(const Array& array, const std::string& column) {
  if (contains(array.columns, column)) return index_of(array.columns, column);
  throw InputError(fmt::format("unknown variable '{}'{}", column, suggestion(column, array.columns)));
}

Numbers column_of(const Array& array, std::size_t place) {
  Numbers values(array.rows());
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = array.row(row)[place];
  return values;
}

std::size_t bin_of(const Numbers& edges, double value) {
  return static_cast<std::size_t>(std::upper_bound(edges.begin() + 1, edges.end() - 1, value) -
                                  edges.begin() - 1);
}

Axis axis_around(std::string label, std::span<const double> values) {
  const Range extent = extent_of(values);
  if (std::isnan(extent.low)) return {.label = std::move(label), .range = {0, 1}};
  // Rounding noise about a constant must not fill the axis.
  const double span = extent.high - extent.low;
  const double room = span > 1e-4 * std::abs(extent.high) ? 0.04 * span
                      : extent.high == 0                  ? 1
                                                          : 0.01 * std::abs(extent.high);
  return {.label = std::move(label), .range = {extent.low - room, extent.high + room}};
}

Axis log_axis_around(std::string label, std::span<const double> values) {
  Numbers above_zero;
  std::ranges::copy_if(values, std::back_inserter(above_zero), [](double value) { return value > 0; });
  Range extent = extent_of(above_zero);
  if (std::isnan(extent.low)) extent = {1, 1};
  // At least a factor of 6.5 in all, which holds two labelled tics.
  const double room = std::max(std::sqrt(6.5 * extent.low / extent.high),
                               std::pow(10, 0.04 * (std::log10(extent.high) - std::log10(extent.low))));
  return {.label = std::move(label), .is_log = true, .range = {extent.low / room, extent.high * room}};
}

Numbers drawable(Numbers values, const Axis& axis, Figure& figure) {
  const auto hidden =
      std::erase_if(values, [&](double value) { return std::isinf(value) || (axis.is_log && value <= 0); });
  if (hidden > 0)
    figure.add_caption("Infinite values, and on a log scale those not above zero, are left out.");
  return values;
}

Array without_hidden_points(const Array& points, const Axis& x, const Axis& y) {
  constexpr std::size_t side = 1000;
  const auto step = [](const Axis& axis, double value) {
    const Range& range = axis.range;
    const double share = axis.is_log ? std::log(value / range.low) / std::log(range.high / range.low)
                                     : (value - range.low) / (range.high - range.low);
    return share > 0 ? static_cast<std::size_t>(std::min(share, 1.0) * (side - 1)) : 0;
  };
  std::vector<bool> taken(side * side);
  Array visible{.columns = points.columns};
  for (std::size_t row = 0; row < points.rows(); ++row) {
    const auto point = points.row(row);
    auto spot = taken[step(x, point[0]) * side + step(y, point[1])];
    if (!spot) visible.values.insert(visible.values.end(), point.begin(), point.end());
    spot = true;
  }
  return visible;
}

}  // namespace dynasweep::report
