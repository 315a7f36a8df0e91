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
  /// For each array, the first row behind the planned room. `complete_drafts` sets it.
  std::vector<std::uint64_t> first_packed_rows;

  std::optional<Room> room_for(std::uint64_t row, std::size_t array, std::uint64_t length) const {
    if (array >= planned_arrays) return std::nullopt;
    const Room room = planned_room(row, array);
    return length <= room.rows ? std::optional(room) : std::nullopt;
  }
};

/// A table with some rows of one of the stock's.
Draft draft_of_rows(Stock& stock, std::size_t table, std::vector<std::uint64_t> rows);

/// Gives the current tables room for the arrays that their tasks have in the stock, and adds earlier tables
/// for all its other rows, so that none is lost. `rewrite` starts with this.
std::vector<TableInfo> complete_drafts(std::vector<Draft>& drafts, Stock& stock, const StopFlag& stop);

/// Sees each window of rows once it is written, with its table and that table's place in the archive.
using WindowObserver = std::function<void(const Table& table, std::size_t index, Rows& rows)>;

/// Replaces the archive by one with these current tables, filled with what the stock has for their tasks.
void rewrite(const Destination& destination, Header header, std::vector<Draft> drafts, Stock& stock,
             const StopFlag& stop, const WindowObserver& observe = {});

/// Lists the builds and studies of the old archives in the header of the new one.
void inherit(Header& header, const std::vector<ArchiveFile>& archives);

}  // namespace dynasweep::archive
