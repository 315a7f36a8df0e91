#pragma once

#include <map>

#include "dynasweep/sweep/refinement.hpp"
#include "job_view.hpp"

/// The cells that a refined job leaves out are blank rows. What they are taken to be is worked out on
/// reading.
namespace dynasweep::archive {

/// Of a finished row of a refined table.
sweep::Outcome outcome_of(const TableInfo& table, const ResultRow& result);

/// The rows of the table that are inferred. It takes a pass over a refined table, and none over another.
std::uint64_t count_inferred(const Table& table);

/// Marks the inferred rows in what is read from an archive. Each refined table is surveyed once, when it is
/// first needed.
class Inference {
 public:
  explicit Inference(Inferred shown) : shown_(shown) {}

  /// The frame holds the view's rows from `first` on. Gives the number of its rows that are inferred.
  std::size_t apply(const JobView& view, std::uint64_t first, Frame& frame);
  /// Null unless the row is inferred.
  const sweep::Outcome* of(const Table& table, std::uint64_t row);

 private:
  Inferred shown_;
  std::map<const Table*, sweep::Refinement> refinements_;
};

}  // namespace dynasweep::archive
