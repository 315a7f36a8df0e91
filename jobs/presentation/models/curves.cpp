#include "curves.hpp"

#include <algorithm>
#include <cmath>

#include "dynasweep/report/words.hpp"

namespace dynasweep::jobs {

using namespace report;

Numbers pooled(const Array& array, const Words& columns) {
  Numbers values;
  for (const std::string& name : columns) {
    const Numbers part = column_of(array, place_in(array, name));
    values.insert(values.end(), part.begin(), part.end());
  }
  return values;
}

Axis time_axis(const Array& array) {
  return {.label = array.columns.front(), .range = extent_of(column_of(array, 0))};
}

void add_curve(Panel& panel, Figure& figure, const std::string& data, std::size_t place,
               const std::string& title, const std::string& style) {
  panel.layers.push_back(layer(data, 0, place, style));
  if (!title.empty()) figure.add_legend(title, style);
}

Array absolute_differences(const Array& array, const Words& columns, const std::string& from) {
  Array differences{.columns = Words{array.columns.front()} + columns};
  for (std::size_t index = 0; index < array.rows(); ++index) {
    const auto row = array.row(index);
    differences.values.push_back(row[0]);
    for (const std::string& name : columns)
      differences.values.push_back(
          std::abs(row[place_in(array, name)] - (from.empty() ? 0 : row[place_in(array, from)])));
  }
  return differences;
}

Array thinned(const Array& array, std::size_t count) {
  Array sparse{.columns = array.columns};
  for (std::size_t row = 0; row < array.rows(); row += std::max<std::size_t>(1, (array.rows() - 1) / count)) {
    sparse.values.insert(sparse.values.end(), array.row(row).begin(), array.row(row).end());
  }
  return sparse;
}

}  // namespace dynasweep::jobs
