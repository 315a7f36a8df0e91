#pragma once

#include <map>
#include <string>

#include "dynasweep/archive/reader.hpp"
#include "dynasweep/sweep/catalogue.hpp"

namespace dynasweep::test {

/// The built-in catalogue and a job `probe`, whose results follow from the task's id at no cost.
///
/// Settings: `pause` (seconds to sleep), `length` (of its arrays), `throw_above` (a limit for the second
/// parameter) and `tag`. Results: `value`, the label `parity`, and `extra` when `length` is above 5. Arrays:
/// `ramp`, kept by default, and `square`.
Catalogue probe_catalogue();

/// What a finished task holds, as text that shows every bit.
struct Snapshot {
  std::string content;
  double seconds = 0;

  bool operator==(const Snapshot&) const = default;
};
using Snapshots = std::map<std::string, Snapshot>;

/// Of every finished task, by id. Reading it verifies every array.
Snapshots snapshots_of(const std::filesystem::path& archive, Scope scope = Scope::current);
/// Whether both have the same tasks with the same bits in all but `seconds`.
bool same_results(const Snapshots& a, const Snapshots& b);
/// Whether every row of `part` is in `whole` as it was, `seconds` included, and so was not computed again.
bool keeps_rows(const Snapshots& whole, const Snapshots& part);

}  // namespace dynasweep::test
