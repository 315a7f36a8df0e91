#include <cmath>
#include <cstdlib>

#include "../../src/config/table_files/even_times.hpp"
#include "../../src/config/table_files/table.hpp"
#include "../../src/config/table_files/time_columns.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace dynasweep;
  const Words names{"t", "x", "X", "c1"};
  try {
    const config::Table table({data, size}, "table", names);
    for (const std::optional<std::size_t>& column : table.find_columns(names)) {
      if (!column) continue;
      config::TableRows rows = table.read({&*column, 1});
      if (rows.values.size() != rows.lines.size()) std::abort();
      if (rows.values.size() < 2) continue;
      config::make_evenly_spaced(rows.values,
                                 [&](std::size_t row) { return table.where(rows.lines.at(row)); });
      for (const double time : rows.values) {
        if (!std::isfinite(time)) std::abort();
      }
    }
    config::find_times(table, {}, "", true);
  } catch (const InputError&) {
    // A refusal is a right answer.
  }
  return 0;
}
