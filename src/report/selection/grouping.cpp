#include "dynasweep/report/grouping.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>

#include "dynasweep/report/presentation.hpp"
#include "dynasweep/report/words.hpp"

namespace dynasweep::report {
namespace {

/// Equal for equal cells, missing ones included.
std::uint64_t identity(double value) {
  return std::isnan(value) ? ~0ULL : std::bit_cast<std::uint64_t>(value + 0.0);
}

void split(const Numbers& values, RowSpan rows, std::vector<Rows>& groups) {
  const auto first = static_cast<std::ptrdiff_t>(groups.size());
  std::unordered_map<std::uint64_t, std::size_t> places;
  for (const std::size_t row : rows) {
    const auto [place, is_new] = places.try_emplace(identity(values[row]), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(row);
  }
  std::sort(groups.begin() + first, groups.end(), [&](const Rows& a, const Rows& b) {
    return !std::isnan(values[a.front()]) && !(values[a.front()] >= values[b.front()]);
  });
}

bool is_constant(const Numbers& values, RowSpan rows) {
  return std::ranges::all_of(
      rows, [&](std::size_t row) { return identity(values[row]) == identity(values[rows[0]]); });
}

std::vector<Rows> split_each(std::vector<Rows> groups, const Column& column) {
  std::vector<Rows> finer;
  for (Rows& group : groups) {
    if (is_constant(column.values, group)) {
      finer.push_back(std::move(group));
    } else {
      split(column.values, group, finer);
    }
  }
  return finer;
}

}  // namespace

std::vector<Rows> group_rows(const Selection& selection, RowSpan rows, const Words& keys) {
  selection.load(keys);
  std::vector<Rows> groups;
  if (!rows.empty()) groups.emplace_back(rows.begin(), rows.end());
  for (const std::string& key : keys) groups = split_each(std::move(groups), selection.column(key));
  return groups;
}

Numbers values_of(const Column& column, RowSpan rows) {
  Numbers values;
  values.reserve(rows.size());
  for (const std::size_t row : rows) {
    if (!std::isnan(column.values[row])) values.push_back(column.values[row]);
  }
  return values;
}

Numbers levels_of(const Column& column, RowSpan rows) {
  // Hashing is quickest for the few values of an axis, and sorting for a sample's many.
  constexpr std::size_t most_hashed = 1 << 14;
  std::unordered_set<std::uint64_t> seen;
  Numbers levels;
  for (const std::size_t row : rows) {
    const double value = column.values[row];
    if (std::isnan(value)) continue;
    if (seen.size() >= most_hashed || seen.insert(identity(value)).second) levels.push_back(value);
  }
  std::ranges::sort(levels);
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
  return levels;
}

Words varying(const Selection& selection, RowSpan rows, const Words& names) {
  selection.load(names);
  Words found;
  for (const std::string& name : names) {
    if (!is_constant(selection.column(name).values, rows)) found.push_back(name);
  }
  return found;
}

Words contested(const Selection& selection, RowSpan rows, const Words& names) {
  Words found;
  for (const std::string& name : names) {
    if (selection.group().find(name) != nullptr && levels_of(selection.column(name), rows).size() > 1)
      found.push_back(name);
  }
  return found;
}

Words distinguishing(const Selection& selection, RowSpan rows, const Words& names, const Words& given) {
  const Words candidates = varying(selection, rows, names);
  if (candidates.empty()) return {};
  Words found;
  std::vector<Rows> groups = group_rows(selection, rows, given);
  for (const std::string& name : candidates) {
    const Column& column = selection.column(name);
    if (std::ranges::all_of(groups, [&](const Rows& group) { return is_constant(column.values, group); }))
      continue;
    found.push_back(name);
    if (&name != &candidates.back()) groups = split_each(std::move(groups), column);
  }
  return found;
}

Words coordinates_of(const JobGroup& group) {
  return group.names({ColumnRole::parameter, ColumnRole::initial});
}

bool are_tied(const Column& first, const Column& second, RowSpan rows) {
  return std::ranges::all_of(rows, [&](std::size_t row) { return first.values[row] == second.values[row]; });
}

Words point_axes(const Selection& selection, RowSpan rows) {
  Words axes;
  for (const std::string& name : varying(selection, rows, coordinates_of(selection.group()))) {
    const auto is_twin = [&](const std::string& axis) {
      return are_tied(selection.column(name), selection.column(axis), rows);
    };
    if (std::ranges::none_of(axes, is_twin)) axes.push_back(name);
  }
  return axes;
}

Words variant_columns(const JobGroup& group) {
  return group.names({ColumnRole::setting, ColumnRole::description});
}

Words variant_keys(const Selection& selection, RowSpan rows) {
  const JobGroup& group = selection.group();
  selection.load(variant_columns(group));
  const Words settings = group.names({ColumnRole::setting});
  Words candidates = contested(selection, rows, settings);
  Words named_otherwise{"job"};
  for (const StoredJob* job : group.jobs())
    named_otherwise =
        united(named_otherwise, group.job_columns(group.presentation_of(*job).spelled_out_settings));
  std::erase_if(candidates, [&](const std::string& name) { return contains(named_otherwise, name); });
  const Presentation& shown = group.presentation();
  const Words leading = group.job_columns(shown.leading_settings);
  std::ranges::stable_sort(candidates, {}, [&](const std::string& name) { return index_of(leading, name); });
  if (!shown.variant_name.empty()) candidates.push_back(group.job_column(shown.variant_name));
  return distinguishing(selection, rows, candidates + settings);
}

Words input_keys(const Selection& selection, RowSpan rows, const Words& by) {
  // A few coordinates are all named, even those that change together, so that a reader knows the point.
  constexpr std::size_t most_named = 4;
  Words axes = point_axes(selection, rows);
  if (axes.size() > most_named) axes = distinguishing(selection, rows, axes);
  return united(united(by, axes), variant_keys(selection, rows));
}

Words scenario_keys(const Selection& selection, RowSpan rows) {
  constexpr std::size_t most_scenarios = 6;
  const bool are_scenarios =
      !varying(selection, rows, {"repeat"}).empty() &&
      group_rows(selection, rows, point_axes(selection, rows)).size() <= most_scenarios;
  return are_scenarios ? input_keys(selection, rows, {}) : variant_keys(selection, rows);
}

std::string describe(const Selection& selection, std::size_t row, const Words& names) {
  Words parts;
  for (const std::string& name : names) {
    const Column& column = selection.column(name);
    const double value = column.values[row];
    if (std::isnan(value)) continue;
    if (column.spec.type == ColumnType::real) {
      parts.push_back(fmt::format("{} = {:.6g}", name, value));
    } else {
      const bool explains_itself =
          std::ranges::count(selection.group().all_presentations(), name, &Presentation::variant_name) > 0;
      parts.push_back((explains_itself ? "" : column.spec.name + " = ") + cell_text(column.spec, value));
    }
  }
  return joined(parts);
}

std::size_t lowest_row(const Column& column, RowSpan rows) {
  std::size_t lowest = rows.front();
  for (const std::size_t row : rows) {
    if (!std::isnan(column.values[row]) && !(column.values[row] >= column.values[lowest])) lowest = row;
  }
  return lowest;
}

Tally tally(const Selection& selection, RowSpan rows) {
  Tally counts;
  for (const std::size_t row : rows) {
    if (selection.is_inferred(row)) {
      ++counts.inferred;
      continue;
    }
    const Status status = selection.status(row);
    ++(status == Status::pending ? counts.pending : counts.finished);
    if (status != Status::pending && status != Status::ok) ++counts.failed;
  }
  return counts;
}

std::string failure_text(Status status) {
  return fmt::format("failed ({})", status_names()[static_cast<std::size_t>(status)]);
}

std::string shortfall(const Selection& selection, RowSpan rows) {
  std::vector<std::size_t> counts(status_names().size());
  std::size_t inferred = 0;
  for (const std::size_t row : rows)
    ++(selection.is_inferred(row) ? inferred : counts[static_cast<std::size_t>(selection.status(row))]);
  Words parts;
  for (std::size_t status = 0; status < counts.size(); ++status) {
    if (counts[status] == 0 || static_cast<Status>(status) == Status::ok) continue;
    parts.push_back(fmt::format("{} {}", counts[status], status_names()[status]));
  }
  if (inferred > 0) parts.push_back(fmt::format("{} inferred", inferred));
  Words sentences;
  if (!parts.empty())
    sentences.push_back(fmt::format("Of {}: {}.", counted(rows.size(), "task"), joined(parts)));
  if (inferred > 0) {
    sentences.emplace_back(
        "Inferred tasks were not computed, and take the refined columns from their neighbours. Other columns "
        "have values only for computed tasks, which crowd near borders.");
  }
  if (!selection.lenders_marks().empty()) {
    sentences.push_back(fmt::format("Columns from a refined job are inferred or empty where {} is 1.",
                                    alternatives(selection.lenders_marks())));
  }
  if (selection.untested() > 0) {
    sentences.push_back(fmt::format("Left out: {} without a value for --where to test.",
                                    counted(selection.untested(), "task")));
  }
  return joined(sentences, " ");
}

std::size_t find_task(const Selection& selection, const std::string& prefix) {
  const TaskId id = selection.group().store().task(prefix).id;
  const auto found = std::ranges::find(selection.tasks(), id);
  if (found == selection.tasks().end()) {
    throw UnknownColumn(
        fmt::format("task {} is not among the chosen tasks of {}", prefix, selection.group().name()));
  }
  return static_cast<std::size_t>(found - selection.tasks().begin());
}

}  // namespace dynasweep::report
