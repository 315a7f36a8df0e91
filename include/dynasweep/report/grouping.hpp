#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "dynasweep/report/selection.hpp"

namespace dynasweep::report {

/// The rows of each combination of the keys' values: numbers rising, labels in their order, missing last.
std::vector<Rows> group_rows(const Selection& selection, RowSpan rows, const Words& keys);

/// The cells that are not missing.
Numbers values_of(const Column& column, RowSpan rows);
/// The same, each once and rising.
Numbers levels_of(const Column& column, RowSpan rows);

/// Those of the columns that hold more than one value in these rows.
Words varying(const Selection& selection, RowSpan rows, const Words& names);
/// The same, not counting the rows of jobs that lack a column.
Words contested(const Selection& selection, RowSpan rows, const Words& names);
/// Those of the columns that split the rows further than `given` and the ones before them do.
Words distinguishing(const Selection& selection, RowSpan rows, const Words& names, const Words& given = {});

/// The parameters and initial values.
Words coordinates_of(const JobGroup& group);
bool are_tied(const Column& first, const Column& second, RowSpan rows);
/// The coordinates that vary. Of tied ones, only the first.
Words point_axes(const Selection& selection, RowSpan rows);
/// The fewest settings that tell the variants apart. A leading setting stands for those that follow from it,
/// and the variant's name for those that it spells out.
Words variant_keys(const Selection& selection, RowSpan rows);
/// `by`, and then the inputs that it takes to tell the tasks apart, repeats aside.
Words input_keys(const Selection& selection, RowSpan rows, const Words& by);
/// The variants' keys, and the points' too if they are a few scenarios with several runs each.
Words scenario_keys(const Selection& selection, RowSpan rows);
/// The columns that `variant_keys` reads.
Words variant_columns(const JobGroup& group);

/// "R = 5, mode = fast" for one row, with numbers rounded for reading.
std::string describe(const Selection& selection, std::size_t row, const Words& names);

/// The row with the lowest value, or the first if none has one.
std::size_t lowest_row(const Column& column, RowSpan rows);

struct Tally {
  /// Failed ones included.
  std::size_t finished = 0;
  std::size_t failed = 0;
  std::size_t pending = 0;
  /// They count as none of the others.
  std::size_t inferred = 0;
};
Tally tally(const Selection& selection, RowSpan rows);

/// "failed (step_limit)"
std::string failure_text(Status status);
/// "Of 12 tasks, 2 escaped and 1 pending."; empty if all are computed and ok. It also says what is
/// inferred.
std::string shortfall(const Selection& selection, RowSpan rows);

/// The one row whose id starts with `prefix`.
std::size_t find_task(const Selection& selection, const std::string& prefix);

}  // namespace dynasweep::report
