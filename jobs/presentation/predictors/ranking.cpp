#include "ranking.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "dynasweep/report/grouping.hpp"
#include "dynasweep/report/presentation.hpp"
#include "dynasweep/report/statistics.hpp"

namespace dynasweep::jobs {

using namespace report;

namespace {

constexpr double significance = 0.05;

/// Validation errors, by the number of the orbit that they were made on.
using Scores = std::map<std::size_t, Numbers>;

std::vector<Scores> scores_by_orbit(const Selection& selection, const std::vector<Rows>& groups) {
  const Rows all = selection.all_rows();
  std::vector<std::size_t> orbit_of(selection.size());
  std::size_t orbit = 0;
  for (const Rows& rows : group_rows(selection, all, orbit_keys(selection, all))) {
    for (const std::size_t row : rows) orbit_of[row] = orbit;
    ++orbit;
  }
  const Numbers& errors = selection.job_column("val_mse").values;
  std::vector<Scores> scores(groups.size());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const std::size_t row : groups[group]) {
      if (!std::isfinite(errors[row])) continue;
      // A fit that draws no random numbers has one run, which stands for a sample without spread.
      const bool is_exact = !selection.group().presentation_of(selection.job_of(row)).stochastic;
      Numbers& sample = scores[group][orbit_of[row]];
      sample.insert(sample.end(), is_exact ? 2 : 1, errors[row]);
    }
  }
  return scores;
}

/// A group joins the first contest that has one of its orbits; one without scores stays with its neighbour.
std::vector<Contest> form_contests(const std::vector<Scores>& scores) {
  std::vector<Contest> contests;
  std::map<std::size_t, std::size_t> contest_of_orbit;
  std::size_t contest = 0;
  for (std::size_t group = 0; group < scores.size(); ++group) {
    if (!scores[group].empty() && !contest_of_orbit.empty()) contest = contests.size();
    for (const auto& [orbit, errors] : scores[group]) {
      if (contest_of_orbit.contains(orbit)) contest = std::min(contest, contest_of_orbit[orbit]);
    }
    for (const auto& [orbit, errors] : scores[group]) contest_of_orbit.try_emplace(orbit, contest);
    contests.resize(std::max(contests.size(), contest + 1));
    contests[contest].push_back({.group = group});
  }
  return contests;
}

/// The lowest median over the orbits that the most entrants have, so that none wins by missing a hard orbit.
Entrant& pick_best(const std::vector<Entrant*>& entrants, const std::vector<Scores>& scores) {
  std::map<std::size_t, std::size_t> attendance;
  std::size_t fullest = 0;
  for (const Entrant* entrant : entrants) {
    for (const auto& [orbit, errors] : scores[entrant->group])
      fullest = std::max(fullest, ++attendance[orbit]);
  }
  return **std::ranges::min_element(entrants, {}, [&](const Entrant* entrant) {
    Numbers shared;
    for (const auto& [orbit, errors] : scores[entrant->group]) {
      if (attendance[orbit] == fullest) shared.insert(shared.end(), errors.begin(), errors.end());
    }
    return shared.empty() ? std::numeric_limits<double>::infinity() : median(shared);
  });
}

/// Errors span decades, so they are compared as logarithms.
Numbers logarithms(Numbers errors) {
  for (double& error : errors) error = std::log(std::max(error, std::numeric_limits<double>::min()));
  return errors;
}

struct Duel {
  double p_value = missing;
  std::size_t pairs = 0;
  bool lost = false;
};

Duel duel(const Scores& challenger, const Scores& best) {
  Numbers differences;
  Numbers ours;
  Numbers theirs;
  for (const auto& [orbit, errors] : challenger) {
    const auto rival = best.find(orbit);
    if (rival == best.end()) continue;
    ours = logarithms(errors);
    theirs = logarithms(rival->second);
    differences.push_back(median(ours) - median(theirs));
  }
  Duel outcome{.p_value = paired_test(differences), .pairs = differences.size()};
  // On a single orbit the repeats are the sample.
  if (differences.size() == 1)
    outcome.p_value = t_test(summarise(ours).mean - summarise(theirs).mean,
                             std::vector{error_of_mean(ours), error_of_mean(theirs)});
  outcome.lost = summarise(differences).mean > 0;
  return outcome;
}

void judge(Contest& contest, const std::vector<Scores>& scores) {
  std::vector<Entrant*> entrants;
  for (Entrant& entrant : contest) {
    if (!scores[entrant.group].empty()) entrants.push_back(&entrant);
  }
  if (entrants.size() < 2) return;
  Entrant& best = pick_best(entrants, scores);
  best.standing = Standing::best;
  std::erase(entrants, &best);

  std::vector<Duel> duels;
  Numbers p_values;
  for (const Entrant* entrant : entrants) {
    p_values.push_back(duels.emplace_back(duel(scores[entrant->group], scores[best.group])).p_value);
  }
  p_values = holm_adjusted(p_values);
  for (std::size_t index = 0; index < entrants.size(); ++index) {
    Entrant& entrant = *entrants[index];
    entrant.p_value = p_values[index];
    entrant.pairs = duels[index].pairs;
    entrant.standing = entrant.p_value < significance && duels[index].lost ? Standing::worse : Standing::tied;
    if (std::isnan(entrant.p_value)) entrant.standing = Standing::untested;
  }
}

}  // namespace

Words orbit_keys(const Selection& selection, RowSpan rows) {
  Words keys = point_axes(selection, rows);
  keys.push_back(selection.group().job_column("orbit_hash"));
  return keys;
}

std::vector<Contest> rank_on_validation(const Selection& selection, const std::vector<Rows>& groups) {
  const std::vector<Scores> scores = scores_by_orbit(selection, groups);
  std::vector<Contest> contests = form_contests(scores);
  for (Contest& contest : contests) judge(contest, scores);
  return contests;
}

}  // namespace dynasweep::jobs
