#include "rewrite.hpp"

#include <map>

#include "dynasweep/core/stopwatch.hpp"
#include "dynasweep/core/words.hpp"

namespace dynasweep::archive {
namespace {

/// Calls `visit(rows)` for one window of a draft after another, with the inputs set.
template <class Visit>
void scan_draft(const Draft& draft, const StopFlag& stop, Visit&& visit) {
  Rows rows(draft.info.shape(), 0, 0);
  for (std::uint64_t first = 0; first < draft.info.rows; first += rows.count) {
    stop.throw_if_requested();
    rows.move_to(first, std::min<std::uint64_t>(rows.shape.window(), draft.info.rows - first));
    draft.set_inputs(rows);
    visit(rows);
  }
}

/// One array of one task, in an old archive.
struct OldArray {
  const Table* table = nullptr;
  std::size_t index = 0;
  ArrayPlace place;

  const ArrayInfo& info() const { return table->info().arrays[index]; }
  bool is_whole() const { return table->read_array(index, place).has_value(); }
};

/// Each array that a task has, from the best of its rows that holds it whole and agrees with the first.
void find_arrays(Stock& stock, Stock::Copies copies, std::vector<OldArray>& found) {
  found.clear();
  for (const Stock::Entry* copy : copies) {
    const Table& table = stock.table_of(*copy);
    if (table.info().arrays.empty() || (copy != copies.front() && !stock.agree(*copies.front(), *copy)))
      continue;
    const ResultRow result = stock.row(*copy).result;
    for (std::size_t index = 0; index < table.info().arrays.size(); ++index) {
      const OldArray array{&table, index, result.place(index)};
      const auto is_same = [&](const OldArray& other) { return other.info().name == array.info().name; };
      if (!array.place.is_stored()) continue;
      const auto earlier = std::ranges::find_if(found, is_same);
      if (earlier == found.end()) {
        found.push_back(array);
      } else if (!earlier->is_whole()) {
        *earlier = array;
      }
    }
  }
}

/// Claims the draft's tasks, and makes room in it for those of their arrays that have too little planned.
void claim_tasks(Draft& draft, Stock& stock, const StopFlag& stop) {
  std::vector<ArrayInfo> arrays = draft.info.arrays;
  for (const ArrayInfo& array : arrays) draft.first_packed_rows.push_back(array.rows);
  std::vector<OldArray> old_arrays;
  scan_draft(draft, stop, [&](Rows& rows) {
    for (std::size_t row = 0; row < rows.count; ++row) {
      const Stock::Copies copies = stock.find(rows.input(row).id());
      for (Stock::Entry* copy : copies) copy->is_claimed = true;
      find_arrays(stock, copies, old_arrays);
      for (const OldArray& old : old_arrays) {
        const std::size_t index = find_named(arrays, old.info().name).value_or(arrays.size());
        if (index == arrays.size()) arrays.push_back({old.info().name, old.info().columns});
        if (!draft.room_for(rows.first + row, index, old.place.rows)) arrays[index].rows += old.place.rows;
      }
    }
  });
  draft.first_packed_rows.resize(arrays.size());
  draft.info.arrays = std::move(arrays);
}

std::vector<Draft> drafts_of_unclaimed(Stock& stock) {
  std::vector<std::vector<std::uint64_t>> rows(stock.tables().size());
  stock.for_each_task([&](Stock::Copies copies) {
    if (!copies.front()->is_claimed) rows[copies.front()->table].push_back(copies.front()->row);
  });
  std::vector<Draft> drafts;
  for (std::size_t table = 0; table < rows.size(); ++table) {
    if (rows[table].empty()) continue;
    drafts.push_back(draft_of_rows(stock, table, std::move(rows[table])));
    drafts.back().info.current = false;
  }
  return drafts;
}

/// Copies the stock's results into one new table.
class Filler {
 public:
  Filler(const Draft& draft, const Table& table, Stock& stock)
      : draft_(draft), table_(table), stock_(stock), next_packed_rows_(draft.first_packed_rows) {
    for (std::size_t array = 0; array < draft.info.arrays.size(); ++array) {
      planned_parts_.emplace_back(table, array);
      packed_parts_.emplace_back(table, array);
    }
  }

  void fill(Rows& rows, const StopFlag& stop) {
    table_.write_inputs(rows);
    if (stock_.empty()) return;
    std::fill(rows.results.begin(), rows.results.end(), 0);
    Messages messages;
    for (std::size_t row = 0; row < rows.count; ++row) {
      stop.throw_if_requested();
      const Stock::Copies copies = stock_.find(rows.input(row).id());
      if (copies.empty()) continue;
      const Stock::Entry& best = *copies.front();
      if (!copy_verbatim(best, rows.input(row), rows.result(row))) {
        if (!copy_result(best, rows.result(row))) continue;
        copy_arrays(copies, rows.first + row, rows.result(row));
        rows.result(row).seal(rows.input(row));
      }
      if (is_failure(rows.result(row).status())) messages.add(rows.first + row, stock_.message(best));
    }
    for (WriteBehind& parts : planned_parts_) parts.flush();
    for (WriteBehind& parts : packed_parts_) parts.flush();
    table_.write_messages(messages);
    table_.write_results(rows);
  }

 private:
  /// How the rows of an old table become those of the draft.
  struct Source {
    /// For each of the draft's columns, its place there.
    std::vector<std::optional<std::size_t>> cells;
    bool has_same_rows = false;
  };

  const Source& source_of(const Table& old) {
    const auto [entry, is_new] = sources_.try_emplace(&old);
    Source& source = entry->second;
    if (!is_new) return source;
    const TableInfo& info = draft_.info;
    for (const ColumnSpec& column : info.columns)
      source.cells.push_back(find_named(old.info().columns, column.name));
    source.has_same_rows =
        info.arrays.empty() && old.info().arrays.empty() &&
        std::ranges::equal(info.columns, old.info().columns, {}, &ColumnSpec::name, &ColumnSpec::name);
    return source;
  }

  /// A row whose bytes stay the same keeps its checksum, and finding checksums is most of a rewrite's work.
  bool copy_verbatim(const Stock::Entry& entry, const InputRow& input, ResultRow result) {
    if (!source_of(stock_.table_of(entry)).has_same_rows) return false;
    const Stock::Row old = stock_.row(entry);
    if (!std::ranges::equal(old.input.words(), input.words())) return false;
    std::ranges::copy(old.result.words(), result.words().begin());
    return true;
  }

  bool copy_result(const Stock::Entry& entry, ResultRow result) {
    const Stock::Row old = stock_.row(entry);
    // An archive that is being merged may be in use, and its run may be writing this row anew.
    if (!old.result.is_finished(old.input)) return false;
    result.set_status(old.result.status());
    result.set_seconds(old.result.seconds());
    const auto& cells = source_of(stock_.table_of(entry)).cells;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      const ColumnType type = draft_.info.columns[cell].type;
      result.set_cell(cell, type, cells[cell] ? old.result.cell(*cells[cell], type) : missing);
    }
    return true;
  }

  /// An array that is damaged is left out, so its task runs again if the study keeps it.
  void copy_arrays(Stock::Copies copies, std::uint64_t row, ResultRow result) {
    const std::vector<ArrayInfo>& arrays = draft_.info.arrays;
    for (std::size_t index = 0; index < arrays.size(); ++index) {
      const std::optional<Room> room = draft_.room_for(row, index, 0);
      const bool is_never_given = room && room->rows == 0 && !room->open_ended;
      result.set_place(index, is_never_given ? ArrayPlace{.home = ArrayPlace::Home::dataset} : ArrayPlace{});
    }
    find_arrays(stock_, copies, old_arrays_);
    for (const OldArray& old : old_arrays_) {
      const std::size_t index = find_named(arrays, old.info().name).value();
      const std::optional<Room> room = draft_.room_for(row, index, old.place.rows);
      const std::uint64_t first = room ? room->first : next_packed_rows_[index];
      const auto values = stock_.array(*old.table, old.index, old.place);
      if (!values || first + old.place.rows > arrays[index].rows ||
          arrays[index].columns != old.info().columns)
        continue;
      (room ? planned_parts_ : packed_parts_)[index].write(first, *values);
      result.set_place(index, {ArrayPlace::Home::dataset, first, old.place.rows, old.place.checksum});
      if (!room) next_packed_rows_[index] += old.place.rows;
    }
  }

  const Draft& draft_;
  const Table& table_;
  Stock& stock_;
  std::vector<std::uint64_t> next_packed_rows_;
  std::vector<WriteBehind> planned_parts_;
  std::vector<WriteBehind> packed_parts_;
  std::vector<OldArray> old_arrays_;
  std::map<const Table*, Source> sources_;
};

}  // namespace

Draft draft_of_rows(Stock& stock, std::size_t table, std::vector<std::uint64_t> rows) {
  const TableInfo& old = stock.tables()[table]->info();
  Draft draft{old};
  draft.info.rows = rows.size();
  // Some of a grid's rows are no grid.
  if (rows.size() < old.rows) draft.info.refine = {};
  for (ArrayInfo& array : draft.info.arrays) array.rows = 0;
  // Variants without rows would make their settings look like axes.
  draft.info.variants.clear();
  std::map<std::size_t, std::size_t> renumbered;
  for (const std::uint64_t row : rows) {
    const std::size_t variant = stock.row(table, row).input.variant();
    if (renumbered.try_emplace(variant, renumbered.size()).second)
      draft.info.variants.push_back(old.variants.at(variant));
  }
  draft.set_inputs = [&stock, table, numbers = std::move(rows), renumbered](Rows& window) {
    for (std::size_t row = 0; row < window.count; ++row) {
      const InputRow input = stock.row(table, numbers[window.first + row]).input;
      std::copy(input.words().begin(), input.words().end(), window.input(row).words().begin());
      window.input(row).set_variant(renumbered.at(input.variant()));
    }
  };
  return draft;
}

std::vector<TableInfo> complete_drafts(std::vector<Draft>& drafts, Stock& stock, const StopFlag& stop) {
  if (!stock.empty()) {
    for (Draft& draft : drafts) claim_tasks(draft, stock, stop);
    for (Draft& draft : drafts_of_unclaimed(stock))
      claim_tasks(drafts.emplace_back(std::move(draft)), stock, stop);
  }
  std::vector<TableInfo> tables;
  for (const Draft& draft : drafts) tables.push_back(draft.info);
  return tables;
}

void rewrite(const Destination& destination, Header header, std::vector<Draft> drafts, Stock& stock,
             const StopFlag& stop, const WindowObserver& observe) {
  const std::vector<TableInfo> tables = complete_drafts(drafts, stock, stop);
  stock.start_last_pass();
  if (tables.back().current) header.earlier_studies.clear();
  const auto fill = [&](const ArchiveFile& file, const Descriptor& descriptor) {
    // The disk then works while the rest is copied.
    constexpr double seconds_between_writes = 0.05;
    Stopwatch since_writing;
    for (std::size_t index = 0; index < drafts.size(); ++index) {
      Filler filler(drafts[index], file.tables()[index], stock);
      scan_draft(drafts[index], stop, [&](Rows& rows) {
        filler.fill(rows, stop);
        if (observe) observe(file.tables()[index], index, rows);
        if (since_writing.seconds() < seconds_between_writes) return;
        descriptor.start_writing();
        since_writing = {};
      });
    }
  };
  ArchiveFile::replace(destination, header, tables, fill, stop);
}

void inherit(Header& header, const std::vector<ArchiveFile>& archives) {
  for (const ArchiveFile& archive : archives) {
    for (const std::string& build : archive.header().builds) add_once(header.builds, build);
    for (const std::string& study : archive.header().earlier_studies) add_once(header.earlier_studies, study);
    for (const std::string& study : archive.header().studies) add_once(header.earlier_studies, study);
  }
  for (const std::string& study : header.studies) std::erase(header.earlier_studies, study);
}

}  // namespace dynasweep::archive
