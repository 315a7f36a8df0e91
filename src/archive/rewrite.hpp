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
  /// The first arrays of `info` may have room planned for every row. What has no room, or exceeds it, is
  /// packed tightly behind.
  std::size_t planned_arrays = 0;
  std::function<Room(std::uint64_t row, std::size_t array)> planned_room;
  /// For each array, the first row behind the planned room. `rewrite` sets it.
  std::vector<std::uint64_t> first_packed_rows;

  std::optional<Room> room_for(std::uint64_t row, std::size_t array, std::uint64_t length) const {
    if (array >= planned_arrays) return std::nullopt;
    const Room room = planned_room(row, array);
    return length <= room.rows ? std::optional(room) : std::nullopt;
  }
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
