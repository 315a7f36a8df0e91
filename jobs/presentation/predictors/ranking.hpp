#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "dynasweep/report/selection.hpp"

namespace dynasweep::jobs {

/// The family of the jobs whose models compete in one table.
inline constexpr std::string_view predictor_family = "predictor";

/// The score by which models are ranked.
struct Criterion {
  /// As the jobs declare it.
  std::string column = "val_mse";
  bool is_higher_better = false;
  /// Errors and times span decades, so their logarithms are compared.
  bool is_logarithmic = true;
};

/// For an empty name, the validation error. Throws an InputError for a column of which neither end is better.
Criterion criterion_named(const report::JobGroup& group, const std::string& name);

enum class Standing { unranked, best, tied, worse, untested, unstable };

struct Entrant {
  /// Its place among the groups that were ranked.
  std::size_t group = 0;
  Standing standing = Standing::unranked;
  /// Against the best, after Holm's correction for all pairs of entrants.
  double p_value = missing;
  /// The orbits that it shares with the best.
  std::size_t pairs = 0;
};

/// Models that were scored on the same targets. Errors on other orbits, or other samples of them, do not
/// compare.
using Contest = std::vector<Entrant>;

/// Every group enters one contest, as yet unranked.
std::vector<Contest> form_contests(const report::Selection& selection,
                                   const std::vector<report::Rows>& groups);

void rank(Contest& contest, const report::Selection& selection, const std::vector<report::Rows>& groups,
          const Criterion& criterion);

/// The mean over the runs, of which a fit that failed counts as 0. Missing if they have none.
double stable_share_of(const report::Selection& selection, report::RowSpan rows);

}  // namespace dynasweep::jobs
