#pragma once

#include <functional>
#include <vector>

#include "stock.hpp"

namespace dynasweep::archive {

/// A table of the archive that is being made.
struct Draft {
  TableInfo info;
  /// Sets the inputs of the rows at which its argument stands.
  std::function<void(Rows&)> set_inputs;
  /// The first arrays of `info` may have room planned for every row. Other arrays are packed tightly.
  std::size_t planned_arrays = 0;
  std::function<Room(std::uint64_t row, std::size_t array)> planned_room;
};

/// A table with some rows of one of the stock's.
Draft draft_of_rows(Stock& stock, std::size_t table, std::vector<std::uint64_t> rows);

/// Replaces the archive at `path` by one with these current tables, filled with what the stock has for their
/// tasks. All other rows of the stock go into earlier tables, so none is lost.
void rewrite(const std::filesystem::path& path, Header header, std::vector<Draft> drafts, Stock& stock,
             const StopFlag& stop);

/// Lists the builds and studies of the old archives in the header of the new one.
void inherit(Header& header, const std::vector<ArchiveFile>& archives);

}  // namespace dynasweep::archive
