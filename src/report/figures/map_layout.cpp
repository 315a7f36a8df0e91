#include "figures/map_layout.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "dynasweep/report/words.hpp"
#include "figures/style.hpp"

namespace dynasweep::report {

double MapAxis::place(double value) const { return is_log ? std::log10(value) : value; }

Numbers MapAxis::edges() const {
  if (levels.size() == 1) return {place(levels[0]) - 0.5, place(levels[0]) + 0.5};
  Numbers edges(levels.size() + 1);
  for (std::size_t index = 1; index < levels.size(); ++index)
    edges[index] = (place(levels[index - 1]) + place(levels[index])) / 2;
  edges.front() = 2 * place(levels.front()) - edges[1];
  edges.back() = 2 * place(levels.back()) - edges[levels.size() - 1];
  return edges;
}

Words ranked_axes(const Selection& selection, RowSpan rows) {
  Words axes = point_axes(selection, rows);
  if (axes.size() > 2) {
    // A sample's axes all have as many values as points, which its start shows as well as its whole.
    constexpr std::size_t sample_start = 1 << 14;
    std::map<std::string, std::size_t> counts;
    for (const std::string& name : axes) {
      const Column& column = selection.column(name);
      const bool is_sampled =
          rows.size() > sample_start && levels_of(column, rows.first(sample_start)).size() == sample_start;
      counts[name] = is_sampled ? rows.size() : levels_of(column, rows).size();
    }
    std::ranges::stable_sort(axes, std::greater(), [&](const std::string& name) { return counts[name]; });
  }
  return axes + variant_keys(selection, rows);
}

MapAxis map_axis(const Selection& selection, RowSpan rows, const std::string& name) {
  const Column& column = selection.column(name);
  MapAxis axis{.name = name, .label = name, .levels = levels_of(column, rows)};
  if (axis.levels.empty() || std::isinf(axis.levels.front()) || std::isinf(axis.levels.back())) {
    throw InputError(fmt::format("'{}' has no finite range to draw", name));
  }
  axis.is_log = column.spec.type != ColumnType::label && is_log_spaced(axis.levels);
  for (const std::string& other : varying(selection, rows, coordinates_of(selection.group()))) {
    if (other != name && are_tied(column, selection.column(other), rows)) axis.label += " = " + other;
  }
  return axis;
}

MapLayout lay_out_map(const Selection& selection, RowSpan rows, const Words& ranked,
                      const PlotRequest& request) {
  if (request.y.size() > 1) throw InputError("a map takes one --y");
  Words shown{request.x, request.y.empty() ? "" : request.y.front()};
  const auto is_shown = [&](const std::string& name) {
    return std::ranges::any_of(shown, [&](const std::string& axis) {
      return !axis.empty() &&
             (axis == name || are_tied(selection.column(axis), selection.column(name), rows));
    });
  };
  for (std::string& axis : shown) {
    const auto unused = std::ranges::find_if_not(ranked, is_shown);
    if (axis.empty() && unused != ranked.end()) axis = *unused;
    if (axis.empty()) throw InputError("a map needs two inputs that vary");
  }
  const Words order = selection.group().all_names();
  if (request.x.empty() && request.y.empty() && index_of(order, shown[1]) < index_of(order, shown[0]))
    std::swap(shown[0], shown[1]);

  MapLayout layout{.x = map_axis(selection, rows, shown[0]), .y = map_axis(selection, rows, shown[1])};
  layout.x.is_log = wants_log(request, "x", layout.x.is_log) && layout.x.levels.front() > 0;
  layout.y.is_log = wants_log(request, "y", layout.y.is_log) && layout.y.levels.front() > 0;
  // A grid may have holes, as one that a condition has cut does.
  constexpr std::size_t sparsest = 8;
  const std::size_t spots = std::max(layout.x.levels.size(), layout.y.levels.size());
  const std::size_t cells = layout.x.levels.size() * layout.y.levels.size();
  layout.is_grid = cells <= sparsest * rows.size() && (cells <= rows.size() || spots < rows.size());

  Words others = ranked;
  std::erase_if(others, is_shown);
  layout.facet_keys = request.by;
  // Where each task has a level to itself, no two share a spot.
  if (spots < rows.size())
    layout.facet_keys = request.by + distinguishing(selection, rows, others, shown + request.by);
  std::erase_if(others, [&](const std::string& name) { return contains(layout.facet_keys, name); });
  for (const std::string& name : others) {
    if (!distinguishing(selection, rows, {name}, layout.facet_keys).empty()) layout.projected.push_back(name);
  }
  return layout;
}

}  // namespace dynasweep::report
