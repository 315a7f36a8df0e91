#include "job_view.hpp"

#include <deque>
#include <map>
#include <set>

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/core/labels.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/core/words.hpp"
#include "dynasweep/sweep/column_names.hpp"

namespace dynasweep::archive {
namespace {

bool can_share_columns(const TableInfo& a, const TableInfo& b) {
  for (const ColumnSpec& column : a.columns) {
    const auto other = find_named(b.columns, column.name);
    if (other && (b.columns[*other].type != column.type || b.columns[*other].labels != column.labels))
      return false;
  }
  return a.name == b.name && a.kind == b.kind && a.subject_digest == b.subject_digest;
}

Words coordinates_of(const TableInfo& table) {
  Words coordinates = table.parameters;
  coordinates.insert(coordinates.end(), table.initial_columns.begin(), table.initial_columns.end());
  return coordinates;
}

const Settings& part_of(const Variant& variant, ColumnRole role) {
  return role == ColumnRole::setting ? variant.settings : variant.descriptions;
}

/// A setting whose values are all numbers gives a column of numbers, and any other a column of labels.
ColumnSpec column_of_values(const std::string& name, ColumnRole role,
                            const std::vector<const Value*>& values) {
  ColumnSpec column{.name = name, .type = ColumnType::integer, .role = role};
  for (const Value* value : values) {
    const double* number = std::get_if<double>(value);
    if (number == nullptr) {
      column.type = ColumnType::label;
      break;
    }
    if (*number != std::floor(*number) || std::abs(*number) > 1e15) column.type = ColumnType::real;
  }
  if (column.type == ColumnType::label) {
    Labels labels(column.labels);
    for (const Value* value : values) labels.code_of(format_value(*value));
  }
  return column;
}

void add_variant_columns(const std::vector<const Variant*>& variants, ColumnRole role, const Words& taken,
                         std::vector<ColumnSpec>& columns) {
  std::map<std::string, std::vector<const Value*>> values;
  for (const Variant* variant : variants) {
    for (const auto& [name, value] : part_of(*variant, role).all())
      values[sweep::shown_name(column_name_of(name), taken)].push_back(&value);
  }
  for (const auto& [name, all] : values) columns.push_back(column_of_values(name, role, all));
}

/// The cell of a setting or description for each of a table's variants.
Numbers cells_by_variant(const std::vector<Variant>& variants, const Words& taken, ColumnSpec& column) {
  Labels labels(column.labels);
  Numbers cells;
  for (const Variant& variant : variants) {
    double& cell = cells.emplace_back(missing);
    for (const auto& [name, value] : part_of(variant, column.role).all()) {
      if (sweep::shown_name(column_name_of(name), taken) != column.name) continue;
      cell = column.type == ColumnType::label ? labels.code_of(format_value(value)) : std::get<double>(value);
    }
  }
  return cells;
}

/// Appends to one column the cells that it takes from one table.
class ColumnReader {
 public:
  ColumnReader(const Table& table, const std::vector<Variant>& variants, const Words& taken, Column& column)
      : table_(table), column_(column), messages_(std::in_place, column.spec.labels) {
    const TableInfo& info = table.info();
    const ColumnSpec& spec = column.spec;
    coordinate_ = index_of(coordinates_of(info), spec.name);
    for (std::size_t cell = 0; cell < info.columns.size(); ++cell) {
      if (sweep::shown_name(info.columns[cell].name, taken) == spec.name) cell_ = cell;
    }
    if (spec.role == ColumnRole::setting || spec.role == ColumnRole::description)
      by_variant_ = cells_by_variant(variants, taken, column.spec);
  }

  void clear() {
    column_.values.clear();
    if (column_.spec.role != ColumnRole::bookkeeping || column_.spec.name != "message") return;
    column_.spec.labels.clear();
    messages_.emplace(column_.spec.labels);
  }

  void read(Rows& rows, const std::vector<Status>& statuses) {
    const auto append = [&](auto&& cell_of) {
      for (std::size_t row = 0; row < rows.count; ++row) column_.values.push_back(cell_of(row));
    };
    const auto append_if_finished = [&](auto&& cell_of) {
      append([&](std::size_t row) {
        return statuses[row] == Status::pending ? missing : cell_of(rows.result(row));
      });
    };
    const ColumnSpec& spec = column_.spec;
    if (spec.role == ColumnRole::result) {
      append_if_finished(
          [&](const ResultRow& result) { return cell_ ? result.cell(*cell_, spec.type) : missing; });
    } else if (spec.role == ColumnRole::parameter || spec.role == ColumnRole::initial) {
      append([&](std::size_t row) { return rows.input(row).coordinate(coordinate_); });
    } else if (spec.role == ColumnRole::repeat) {
      append([&](std::size_t row) { return static_cast<double>(rows.input(row).repeat()); });
    } else if (spec.role != ColumnRole::bookkeeping) {
      append([&](std::size_t row) {
        const std::size_t variant = rows.input(row).variant();
        return variant < by_variant_.size() ? by_variant_[variant] : missing;
      });
    } else if (spec.name == "status") {
      append([&](std::size_t row) { return static_cast<double>(statuses[row]); });
    } else if (spec.name == "seconds") {
      append_if_finished([](const ResultRow& result) { return result.seconds(); });
    } else if (spec.name != "message") {
      // The column `inferred`.
      append([](std::size_t) { return 0.0; });
    } else {
      const Messages messages = table_.read_messages(rows);
      append([&](std::size_t row) {
        const std::string_view message = table_.message_of(messages, rows.first + row, statuses[row]);
        return message.empty() ? missing : messages_->code_of(message);
      });
    }
  }

 private:
  const Table& table_;
  Column& column_;
  std::optional<Labels> messages_;
  std::size_t coordinate_ = 0;
  std::optional<std::size_t> cell_;
  Numbers by_variant_;
};

Frame empty_frame(const StoredJob& job, const Words& names, std::uint64_t rows) {
  Frame frame;
  frame.tasks.reserve(rows);
  const auto add = [&](const std::string& name) {
    const auto index = find_named(job.columns, name);
    if (!index) {
      Words known;
      for (const ColumnSpec& column : job.columns) known.push_back(column.name);
      throw InputError(fmt::format("job '{}' has no column '{}'{}", job.name, name, suggestion(name, known)));
    }
    if (frame.find(name) != nullptr) return;
    frame.columns.push_back({job.columns[*index], {}});
    frame.columns.back().values.reserve(rows);
  };
  add("status");
  for (const std::string& name : names) add(name);
  return frame;
}

/// Appends rows of one table to a frame.
class FrameReader {
 public:
  FrameReader(const Table& table, const std::vector<Variant>& variants, const Words& taken, Frame& frame)
      : table_(table), frame_(frame) {
    for (Column& column : frame.columns) readers_.emplace_back(table, variants, taken, column);
  }

  void append(std::uint64_t first, std::uint64_t end) {
    std::vector<Status> statuses;
    table_.scan(first, end, [&](Rows& rows) {
      statuses.clear();
      for (std::size_t row = 0; row < rows.count; ++row) {
        frame_.tasks.push_back(rows.input(row).id());
        statuses.push_back(rows.is_finished(row) ? rows.result(row).status() : Status::pending);
      }
      for (ColumnReader& reader : readers_) reader.read(rows, statuses);
    });
  }

  /// Empties the frame.
  void clear() {
    frame_.tasks.clear();
    for (ColumnReader& reader : readers_) reader.clear();
  }

 private:
  const Table& table_;
  Frame& frame_;
  std::deque<ColumnReader> readers_;
};

}  // namespace

void ShownTables::add(const TableInfo& table) {
  for (const std::string& coordinate : coordinates_of(table)) add_once(taken_names_, coordinate);
  implied_[{table.kind, table.subject_digest}].set_defaults(table.implied);
  revisions_[table.kind].insert(table.revision);
}

std::vector<Variant> ShownTables::variants_of(const TableInfo& table) const {
  Settings gained = implied_.at({table.kind, table.subject_digest});
  if (revisions_.at(table.kind).size() > 1) gained.set("job_revision", static_cast<double>(table.revision));
  std::vector<Variant> variants = table.variants;
  for (Variant& variant : variants) variant.settings.set_defaults(gained);
  return variants;
}

JobView::JobView(std::string name, const Table& table, const ShownTables& shown)
    : name_(std::move(name)), taken_names_(shown.taken_names()) {
  join(table, shown);
}

bool JobView::join(const Table& table, const ShownTables& shown) {
  for (const Table* member : tables_) {
    if (!can_share_columns(member->info(), table.info())) return false;
  }
  tables_.push_back(&table);
  variants_[&table] = shown.variants_of(table.info());
  return true;
}

bool JobView::is_refined() const {
  return std::ranges::any_of(tables_, [](const Table* table) { return table->info().refine.is_on(); });
}

StoredJob JobView::describe() const {
  const TableInfo& first = tables_.front()->info();
  StoredJob job{.name = name_,
                .kind = first.kind,
                .subject = first.subject,
                .subject_digest = first.subject_digest,
                .variables = first.variables};
  job.columns = {
      {"status", ColumnType::label, "how the task ended", status_names(), ColumnRole::bookkeeping},
      {"seconds", ColumnType::real, "the task's share of its batch's time", {}, ColumnRole::bookkeeping},
      {"repeat", ColumnType::integer, "the repeat, from 0", {}, ColumnRole::repeat}};
  if (is_refined()) {
    job.columns.insert(job.columns.begin() + 1,
                       {.name = sweep::shown_name(sweep::inferred_column, taken_names_),
                        .type = ColumnType::integer,
                        .help = "1 if the task was not computed, and its results are those of its neighbours",
                        .role = ColumnRole::bookkeeping});
  }
  for (const std::string& name : first.parameters)
    job.columns.push_back({.name = name, .role = ColumnRole::parameter});
  for (const std::string& name : first.initial_columns)
    job.columns.push_back({.name = name, .role = ColumnRole::initial});
  std::vector<const Variant*> variants;
  for (const Table* table : tables_) {
    for (const Variant& variant : variants_.at(table)) variants.push_back(&variant);
  }
  add_variant_columns(variants, ColumnRole::setting, taken_names_, job.columns);
  add_variant_columns(variants, ColumnRole::description, taken_names_, job.columns);
  std::set<Settings::Map> seen;
  for (const Variant* variant : variants) {
    if (seen.insert(variant->settings.all()).second) job.variants.push_back(variant->settings);
  }
  for (const Table* table : tables_) {
    job.tasks += table->info().rows;
    for (ColumnSpec column : table->info().columns) {
      column.name = sweep::shown_name(column.name, taken_names_);
      if (!find_named(job.columns, column.name)) job.columns.push_back(std::move(column));
    }
    for (const ArrayInfo& array : table->info().arrays) add_once(job.arrays, array.name);
  }
  job.columns.push_back(
      {"message", ColumnType::label, "why the status is not `ok`", {}, ColumnRole::bookkeeping});
  return job;
}

Frame JobView::read(const StoredJob& job, const Words& names, std::uint64_t first,
                    std::uint64_t count) const {
  Frame frame = empty_frame(job, names, count);
  while (frame.rows() < count) {
    const auto [table, row] = locate(first + frame.rows());
    FrameReader(*table, variants_.at(table), taken_names_, frame)
        .append(row, std::min(table->info().rows, row + count - frame.rows()));
  }
  return frame;
}

void JobView::scan(const StoredJob& job, const Words& names, const std::function<void(Frame&)>& visit) const {
  constexpr std::uint64_t window_rows = 1 << 15;
  for (const Table* table : tables_) {
    const std::uint64_t rows = table->info().rows;
    Frame frame = empty_frame(job, names, std::min(rows, window_rows));
    FrameReader reader(*table, variants_.at(table), taken_names_, frame);
    for (std::uint64_t first = 0; first < rows; first += window_rows) {
      reader.clear();
      reader.append(first, std::min(rows, first + window_rows));
      visit(frame);
    }
  }
}

std::pair<const Table*, std::uint64_t> JobView::locate(std::uint64_t row) const {
  for (const Table* table : tables_) {
    if (row < table->info().rows) return {table, row};
    row -= table->info().rows;
  }
  throw std::out_of_range("no such row in the job");
}

std::vector<JobView> job_views(const ArchiveFile& file, Scope scope) {
  std::vector<const Table*> tables;
  ShownTables shown;
  for (const Table& table : file.tables()) {
    if (scope == Scope::all || table.info().current) shown.add(tables.emplace_back(&table)->info());
  }
  std::vector<JobView> views;
  // By the name that the tables have, which a view may not get.
  std::map<std::string, std::vector<std::size_t>> namesakes;
  DistinctNames names;
  for (const Table* table : tables) {
    std::vector<std::size_t>& candidates = namesakes[table->info().name];
    if (std::ranges::any_of(candidates, [&](std::size_t view) { return views[view].join(*table, shown); }))
      continue;
    candidates.push_back(views.size());
    views.emplace_back(names.take(table->info().name), *table, shown);
  }
  return views;
}

}  // namespace dynasweep::archive
