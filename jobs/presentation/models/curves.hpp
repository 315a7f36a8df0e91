#pragma once

#include <cstddef>
#include <string>

#include "dynasweep/report/scene.hpp"

namespace dynasweep::jobs {

/// The values of several columns together.
Numbers pooled(const Array& array, const Words& columns);

/// An axis over the array's first column.
report::Axis time_axis(const Array& array);

/// Draws a column against the first, and enters it in the legend if it has a title.
void add_curve(report::Panel& panel, report::Figure& figure, const std::string& data, std::size_t place,
               const std::string& title, const std::string& style);

/// The first column, and how far each of `columns` is from the column `from`, or from zero if that is empty.
Array absolute_differences(const Array& array, const Words& columns, const std::string& from);

/// About `count` rows, evenly spread, for marks that must not merge into a line.
Array thinned(const Array& array, std::size_t count);

}  // namespace dynasweep::jobs
