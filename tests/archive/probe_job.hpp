#pragma once

#include <map>
#include <string>

#include "dynasweep/archive/reader.hpp"
#include "dynasweep/sweep/catalogue.hpp"

namespace dynasweep::test {

/// The probe job as successive releases might have it. `probe_program` takes the number from $PROBE_VERSION.
enum class ProbeVersion {
  first,
  /// Still revision 1, with the new setting `scale`.
  with_scale,
  /// Revision 2, with the new setting `method` and another default for `throw_above`.
  second,
  third
};

/// The built-in catalogue and a job `probe`, whose results follow from the task's id at no cost.
///
/// Settings: `pause` (seconds to sleep), `length` (of its arrays), `throw_above` (a limit for the second
/// parameter) and `tag`. Results: `value`, the label `parity`, and `extra` when `length` is above 5. Arrays:
/// `ramp`, kept by default, and `square`. A negative second parameter gives `not_converged`, without a
/// message.
Catalogue probe_catalogue(ProbeVersion version = ProbeVersion::first);

/// What a finished task holds, as text that shows every bit.
struct Snapshot {
  std::string content;
  double seconds = 0;

  bool operator==(const Snapshot&) const = default;
};
using Snapshots = std::map<std::string, Snapshot>;

/// Of every finished task, by id. Reading it verifies every array.
Snapshots snapshots_of(const std::filesystem::path& archive, archive::Scope scope = archive::Scope::current);
/// Whether both have the same tasks with the same bits in all but `seconds`.
bool same_results(const Snapshots& a, const Snapshots& b);
/// Whether every row of `part` is in `whole` as it was, `seconds` included, and so was not computed again.
bool keeps_rows(const Snapshots& whole, const Snapshots& part);

}  // namespace dynasweep::test
