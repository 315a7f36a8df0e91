#include "inference.hpp"

#include "dynasweep/sweep/column_names.hpp"

namespace dynasweep::archive {
namespace {

sweep::Refinement refinement_of(const Table& table) {
  sweep::Refinement refinement(table.info().refine.axes);
  table.scan(0, table.info().rows, [&](Rows& rows) {
    for (std::size_t row = 0; row < rows.count; ++row) {
      if (rows.is_finished(row)) {
        refinement.record(rows.first + row, outcome_of(table.info(), rows.result(row)));
      } else if (!rows.result(row).is_blank()) {
        // A run recomputes every damaged row.
        refinement.expect(rows.first + row);
      }
    }
  });
  return refinement;
}

/// For each of the columns, its cells in the frame, or null.
std::vector<Numbers*> cells_in(Frame& frame, const Words& declared, const Words& taken_names) {
  std::vector<Numbers*> cells;
  for (const std::string& name : declared) {
    const auto place = std::ranges::find(frame.columns, sweep::shown_name(name, taken_names),
                                         [](const Column& column) { return column.spec.name; });
    cells.push_back(place == frame.columns.end() ? nullptr : &place->values);
  }
  return cells;
}

}  // namespace

sweep::Outcome outcome_of(const TableInfo& table, const ResultRow& result) {
  sweep::Outcome outcome{result.status(), {}};
  for (const std::string& name : table.refine.columns) {
    const std::size_t cell = find_named(table.columns, name).value();
    outcome.values.push_back(result.cell(cell, table.columns[cell].type));
  }
  return outcome;
}

std::uint64_t count_inferred(const Table& table) {
  return table.info().refine.is_on() ? refinement_of(table).infer() : 0;
}

const sweep::Outcome* Inference::of(const Table& table, std::uint64_t row) {
  if (!table.info().refine.is_on()) return nullptr;
  auto found = refinements_.find(&table);
  if (found == refinements_.end()) {
    found = refinements_.emplace(&table, refinement_of(table)).first;
    found->second.infer();
  }
  return found->second.inferred(row);
}

std::size_t Inference::apply(const JobView& view, std::uint64_t first, Frame& frame) {
  if (!view.is_refined()) return 0;
  Numbers& statuses = frame.columns.front().values;
  Numbers* marks = cells_in(frame, {std::string(sweep::inferred_column)}, view.taken_names()).front();
  const Table* table_of_cells = nullptr;
  std::vector<Numbers*> cells;
  std::size_t count = 0;
  for (std::size_t row = 0; row < frame.rows(); ++row) {
    if (statuses[row] != static_cast<double>(Status::pending)) continue;
    const auto [table, number] = view.locate(first + row);
    const sweep::Outcome* outcome = of(*table, number);
    if (outcome == nullptr) continue;
    ++count;
    if (marks != nullptr) (*marks)[row] = 1;
    if (shown_ == Inferred::blank) continue;
    if (std::exchange(table_of_cells, table) != table)
      cells = cells_in(frame, table->info().refine.columns, view.taken_names());
    statuses[row] = static_cast<double>(outcome->status);
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (cells[column] != nullptr) (*cells[column])[row] = outcome->values[column];
    }
  }
  return count;
}

}  // namespace dynasweep::archive
