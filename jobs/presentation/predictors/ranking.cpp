#include "ranking.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include <fmt/format.h>

#include "dynasweep/nets/predictor/long_run.hpp"
#include "dynasweep/report/presentation.hpp"
#include "dynasweep/report/statistics.hpp"
#include "dynasweep/report/words.hpp"

namespace dynasweep::jobs {

using namespace report;

namespace {

constexpr double significance = 0.05;
/// The degrees of freedom of a test on one series. More would find smaller gaps, but would also mistake a
/// slow swing of the errors for one.
constexpr std::size_t slow_cosines = 6;
/// Squared errors are far from normal. In simulations the test keeps to its 5% with this much more variance,
/// and has 6% without.
constexpr double skew_allowance = 1.3;

/// One model's runs on one orbit.
struct Runs {
  Rows rows;
  /// Lower is better.
  Numbers losses;
  /// Their mean, which is the one measure behind both the ranking and the test.
  double loss = 0;
};

/// By the orbit's hash, so that points with one and the same series count once.
using Record = std::map<double, Runs>;

double loss_of(double value, const Criterion& criterion) {
  // Runs that diverge have an infinite climate error, and an exact fit has no error at all.
  constexpr double smallest = 1e-300, for_infinity = 1e3;
  if (criterion.is_logarithmic)
    value = std::log(std::isinf(value) ? for_infinity : std::max(value, smallest));
  return criterion.is_higher_better ? -value : value;
}

Record record_of(const Selection& selection, RowSpan rows, const Criterion& criterion) {
  const Numbers& values = selection.job_column(criterion.column).values;
  const Numbers& hashes = selection.job_column("orbit_hash").values;
  Record record;
  for (const std::size_t row : rows) {
    if (std::isnan(values[row]) || std::isnan(hashes[row]) || selection.status(row) != Status::ok) continue;
    record[hashes[row]].rows.push_back(row);
    record[hashes[row]].losses.push_back(loss_of(values[row], criterion));
  }
  for (auto& [orbit, runs] : record) runs.loss = summarise(runs.losses).mean;
  return record;
}

/// On each orbit that the two share. They are positive where the first did worse.
Numbers differences(const Record& first, const Record& second) {
  Numbers found;
  for (const auto& [orbit, runs] : first) {
    if (const auto rival = second.find(orbit); rival != second.end())
      found.push_back(runs.loss - rival->second.loss);
  }
  return found;
}

/// The mean over the runs of what `parts_of` makes of a column of each run's array. Empty if a run lacks the
/// array.
template <class Parts>
Numbers mean_parts(const Selection& selection, const Runs& runs, const std::string& array,
                   const std::string& column, Parts parts_of) {
  Numbers means;
  for (const std::size_t row : runs.rows) {
    const Array stored = selection.array(row, array);
    if (stored.rows() == 0) return {};
    const Numbers parts = parts_of(column_of(stored, place_in(stored, column)));
    means.resize(parts.size());
    for (std::size_t index = 0; index < parts.size(); ++index)
      means[index] += parts[index] / static_cast<double>(runs.rows.size());
  }
  return means;
}

/// The jackknife's pseudo-values of the logarithm of the blocks' mean, up to a constant.
Numbers jackknife_of_logarithm(const Numbers& errors) {
  Numbers values;
  for (std::size_t left_out = 0; left_out < errors.size(); ++left_out) {
    double sum = 0;
    for (std::size_t block = 0; block < errors.size(); ++block) sum += block == left_out ? 0 : errors[block];
    values.push_back(static_cast<double>(errors.size() - 1) * loss_of(sum, {}));
  }
  return values;
}

Numbers logarithms(Numbers values) {
  for (double& value : values) value = loss_of(value, {});
  return values;
}

/// Of the mean difference between two models' consecutive parts.
ErrorTerm paired_error(Numbers first, const Numbers& second, std::size_t freedom) {
  if (first.size() != second.size()) return {.variance = missing};
  std::ranges::transform(first, second, first.begin(), std::minus());
  ErrorTerm error = error_of_correlated_mean(first, freedom);
  error.variance *= skew_allowance;
  return error;
}

/// Forecasts that overlap fail together. So there are only as many independent ones as the shorter of the two
/// models' times fits between the first start and the last.
ErrorTerm forecast_error(const Selection& selection, const Runs& first, const Runs& second) {
  // The variance of a median over that of a mean, for normal values.
  constexpr double median_penalty = 1.57;
  const auto times = [&](const Runs& runs) {
    return mean_parts(selection, runs, "forecasts", "forecast_time", logarithms);
  };
  const Numbers ours = times(first), theirs = times(second);
  if (ours.empty() || theirs.empty()) return {.variance = missing};
  const Range starts = extent_of(column_of(selection.array(first.rows.front(), "forecasts"), 0));
  const double independent = (starts.high - starts.low) / std::exp(std::min(median(ours), median(theirs)));
  ErrorTerm error = paired_error(
      ours, theirs, static_cast<std::size_t>(std::clamp<double>(independent - 1, 0, slow_cosines)));
  error.variance *= median_penalty;
  return error;
}

/// How much the difference of two models owes to the stretch of the series on which they were scored.
ErrorTerm sampling_error(const Selection& selection, const Runs& first, const Runs& second,
                         const Criterion& criterion) {
  if (criterion.column.starts_with("forecast_")) return forecast_error(selection, first, second);
  if (criterion.column != "val_mse" && criterion.column != "test_mse") return {.variance = missing};
  const auto parts = [&](const Runs& runs) {
    return mean_parts(selection, runs, "block_errors", criterion.column, jackknife_of_logarithm);
  };
  return paired_error(parts(first), parts(second), slow_cosines);
}

/// How much a model's loss owes to its random numbers. A single run of a random model cannot tell.
ErrorTerm training_error(const Selection& selection, const Runs& runs) {
  const bool is_random = selection.group().presentation_of(selection.job_of(runs.rows.front())).stochastic;
  return is_random ? error_of_mean(runs.losses) : ErrorTerm{};
}

double p_value_of(const Selection& selection, const Record& challenger, const Record& best,
                  const Criterion& criterion) {
  const Numbers found = differences(challenger, best);
  if (found.size() != 1) return paired_test(found);
  const auto& [orbit, ours] =
      *std::ranges::find_if(challenger, [&](const auto& entry) { return best.contains(entry.first); });
  const Runs& theirs = best.at(orbit);
  return t_test(found.front(),
                std::array{sampling_error(selection, ours, theirs, criterion),
                           training_error(selection, ours), training_error(selection, theirs)});
}

struct Contender {
  Entrant* entrant;
  Record record;
  /// On validation, which settles a draw.
  Record errors;
  double stable_share;
  bool may_win = true;
};

/// Stable models come first. Where there is none, those that come closest do.
void bar_unstable(std::vector<Contender>& contenders) {
  double highest = 0;
  for (const Contender& contender : contenders) highest = std::fmax(highest, contender.stable_share);
  const double needed = highest >= nets::least_stable_share ? nets::least_stable_share
                                                            : highest - (1 - nets::least_stable_share);
  for (Contender& contender : contenders) contender.may_win = !(contender.stable_share < needed);
}

/// Only shared orbits count, so that no model wins by missing a hard one.
const Contender& pick_best(const std::vector<Contender>& contenders) {
  const Contender* best = nullptr;
  for (const Contender& contender : contenders) {
    if (!contender.may_win) continue;
    if (best == nullptr) best = &contender;
    double margin = summarise(differences(contender.record, best->record)).mean;
    if (margin == 0) margin = summarise(differences(contender.errors, best->errors)).mean;
    if (margin < 0) best = &contender;
  }
  return *best;
}

}  // namespace

Criterion criterion_named(const JobGroup& group, const std::string& name) {
  if (name.empty()) return {};
  std::vector<Criterion> known{{"val_mse"},
                               {"test_mse"},
                               {"train_mse"},
                               {"forecast_time", true},
                               {"forecast_lyapunov", true},
                               {"stable_share", true, false},
                               {"climate_error"},
                               {"seconds"}};
  for (const std::string& variable : group.variables()) {
    for (const char* ending : {"_mse", "_rmse", "_nmse"}) known.push_back({variable + ending});
  }
  Words names;
  for (const Criterion& criterion : known) {
    const std::string column = group.job_column(criterion.column);
    if (group.find(column) == nullptr) continue;
    if (column == name) return criterion;
    names.push_back(column);
  }
  throw InputError(fmt::format("--rank takes a score that is better when lower or higher, and '{}' is none{}",
                               name, suggestion(group.find(name) == nullptr ? name : "", names)));
}

double stable_share_of(const Selection& selection, RowSpan rows) {
  if (selection.group().find(selection.group().job_column("stable_share")) == nullptr) return missing;
  Numbers shares = values_of(selection.job_column("stable_share"), rows);
  if (shares.empty()) return missing;
  const Numbers& hashes = selection.job_column("orbit_hash").values;
  for (const std::size_t row : rows) {
    if (is_failure(selection.status(row)) && !std::isnan(hashes[row])) shares.push_back(0);
  }
  return summarise(shares).mean;
}

// A group joins the first contest that has one of its orbits. One without any stays with its neighbour.
std::vector<Contest> form_contests(const Selection& selection, const std::vector<Rows>& groups) {
  std::vector<Contest> contests;
  std::map<double, std::size_t> contest_of_orbit;
  std::size_t contest = 0;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const Numbers orbits = levels_of(selection.job_column("orbit_hash"), groups[group]);
    if (!orbits.empty() && !contest_of_orbit.empty()) contest = contests.size();
    for (const double orbit : orbits) {
      if (contest_of_orbit.contains(orbit)) contest = std::min(contest, contest_of_orbit[orbit]);
    }
    for (const double orbit : orbits) contest_of_orbit.try_emplace(orbit, contest);
    contests.resize(std::max(contests.size(), contest + 1));
    contests[contest].push_back({.group = group});
  }
  return contests;
}

void rank(Contest& contest, const Selection& selection, const std::vector<Rows>& groups,
          const Criterion& criterion) {
  std::vector<Contender> contenders;
  for (Entrant& entrant : contest) {
    const Rows& rows = groups[entrant.group];
    Record record = record_of(selection, rows, criterion);
    if (!record.empty())
      contenders.push_back(
          {&entrant, std::move(record), record_of(selection, rows, {}), stable_share_of(selection, rows)});
  }
  if (contenders.size() < 2) return;
  bar_unstable(contenders);
  // Those with the most orbits meet first, since theirs is the surest comparison.
  std::ranges::stable_sort(contenders, std::greater(),
                           [](const Contender& contender) { return contender.record.size(); });
  const Contender& best = pick_best(contenders);

  Numbers p_values;
  for (const Contender& contender : contenders)
    p_values.push_back(&contender == &best ? missing
                                           : p_value_of(selection, contender.record, best.record, criterion));
  // Any model could have come out best, so the pairs without this best belong to the family too.
  const auto tested =
      static_cast<std::size_t>(std::ranges::count_if(p_values, [](double p) { return !std::isnan(p); }));
  p_values = holm_adjusted(p_values, tested > 0 ? tested * (tested - 1) / 2 : 0);
  for (std::size_t index = 0; index < contenders.size(); ++index) {
    const Contender& contender = contenders[index];
    Entrant& entrant = *contender.entrant;
    entrant.standing = Standing::best;
    if (&contender == &best) continue;
    const Numbers found = differences(contender.record, best.record);
    entrant.pairs = found.size();
    entrant.p_value = std::max(p_values[index], std::numeric_limits<double>::min());
    entrant.standing =
        entrant.p_value < significance && summarise(found).mean > 0 ? Standing::worse : Standing::tied;
    if (std::isnan(entrant.p_value)) entrant.standing = Standing::untested;
    if (!contender.may_win) entrant.standing = Standing::unstable;
  }
}

}  // namespace dynasweep::jobs
