#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "attributes.hpp"
#include "dynasweep/core/settings.hpp"
#include "dynasweep/sweep/refine.hpp"
#include "hdf5.hpp"
#include "messages.hpp"
#include "overflow.hpp"
#include "rows.hpp"

namespace dynasweep::archive {

struct Variant {
  Settings settings;
  Settings descriptions;
};

struct ArrayInfo {
  std::string name;
  Words columns;
  /// Of all tasks together.
  std::uint64_t rows = 0;
};

/// Describes the rows that one study has, or had, for one job.
struct TableInfo {
  std::string name;
  std::string kind;
  unsigned revision = 1;
  /// The values of the settings that earlier rows of this kind lack.
  Settings implied;
  bool current = true;
  std::uint64_t rows = 0;

  std::string subject;
  std::string subject_digest;
  std::string equations;
  Words variables;
  Words parameters;
  /// Empty for a measured series.
  Words initial_columns;

  std::vector<Variant> variants;
  std::vector<ColumnSpec> columns;
  /// First those that the study keeps, then those that only rows from earlier studies hold.
  std::vector<ArrayInfo> arrays;
  /// If it is on, the rows are a whole grid, and the blank ones may be inferred.
  sweep::Refine refine;

  RowShape shape() const {
    return {parameters.size() + initial_columns.size(), columns.size(), arrays.size()};
  }
  /// Of its datasets.
  double bytes() const;
};

/// The place of the column, array or job with this name.
template <class Named>
std::optional<std::size_t> find_named(const std::vector<Named>& all, std::string_view name) {
  const auto found = std::find_if(all.begin(), all.end(), [&](const Named& one) { return one.name == name; });
  return found == all.end() ? std::nullopt : std::optional<std::size_t>(found - all.begin());
}

/// One group of the archive.
class Table {
 public:
  static void create(hid_t group, const TableInfo& info);
  /// `seeds` are those of the archive's studies, for a group that does not state its revision.
  Table(hid_t group, const AttributeReader& attributes, bool current, std::span<const std::uint64_t> seeds,
        std::shared_ptr<OverflowReader> overflow);

  const TableInfo& info() const { return info_; }
  bool is_writable_in_place() const;

  /// Fills `rows` from where it stands.
  void read(Rows& rows) const;
  Rows read_row(std::uint64_t row) const;
  /// Calls `visit(rows)` for one window of rows after another.
  template <class Visit>
  void scan(std::uint64_t first, std::uint64_t end, Visit&& visit) const {
    Rows rows(info_.shape(), first, 0);
    while (rows.first + rows.count < end) {
      const std::uint64_t next = rows.first + rows.count;
      rows.move_to(next, std::min<std::uint64_t>(rows.shape.window(), end - next));
      read(rows);
      visit(rows);
    }
  }
  /// Nothing if it fails its checksum, or is gone from the overflow.
  std::optional<std::vector<double>> read_array(std::size_t array, const ArrayPlace& place) const;
  /// Whatever those rows of the dataset hold.
  void read_array_rows(std::size_t array, std::uint64_t first, std::span<double> values) const;
  /// Those of the rows that have one. Take each from the result with `message_of`.
  Messages read_messages(Rows& rows) const;
  /// Empty if the row has none.
  std::string_view message_of(const Messages& messages, std::uint64_t row, Status status) const {
    return has_message(status) ? messages.of(row) : std::string_view();
  }

  void drop_from_cache(std::uint64_t first, std::uint64_t count) const {
    inputs_.drop_from_cache(first, count);
    results_.drop_from_cache(first, count);
  }

  void write_inputs(const Rows& rows) const { inputs_.write(rows.first, rows.count, rows.inputs.data()); }
  void write_results(const Rows& rows) const { results_.write(rows.first, rows.count, rows.results.data()); }
  void write_array(std::size_t array, std::uint64_t first, std::span<const double> values) const;
  void write_messages(const Messages& messages) const { messages.write(messages_); }

 private:
  unsigned revision_from_ids(std::span<const std::uint64_t> seeds) const;
  /// Version 0.1 wrote a message only for `error`, and left it there when a later try ended otherwise.
  bool has_message(Status status) const {
    return is_of_first_release_ ? status == Status::error : is_failure(status);
  }

  TableInfo info_;
  bool is_of_first_release_;
  hdf5::Dataset inputs_;
  hdf5::Dataset results_;
  MessageDatasets messages_;
  std::vector<hdf5::Dataset> arrays_;
  std::shared_ptr<OverflowReader> overflow_;
};

}  // namespace dynasweep::archive
