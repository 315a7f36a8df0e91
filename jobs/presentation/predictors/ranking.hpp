#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "dynasweep/report/selection.hpp"

namespace dynasweep::jobs {

/// The family of the jobs whose models compete in one table.
inline constexpr std::string_view predictor_family = "predictor";

enum class Standing { unranked, best, tied, worse, untested };

struct Entrant {
  /// Its place among the groups that were ranked.
  std::size_t group = 0;
  Standing standing = Standing::unranked;
  /// Against the best, after Holm's correction.
  double p_value = missing;
  /// The orbits that it shares with the best.
  std::size_t pairs = 0;
};

/// Models that learned the same orbits. Errors on other orbits, or other samples of them, do not compare.
using Contest = std::vector<Entrant>;

/// The columns that are equal in runs on one orbit.
Words orbit_keys(const report::Selection& selection, report::RowSpan rows);

/// Ranks groups of runs on `val_mse`. Every group enters one contest.
std::vector<Contest> rank_on_validation(const report::Selection& selection,
                                        const std::vector<report::Rows>& groups);

}  // namespace dynasweep::jobs
