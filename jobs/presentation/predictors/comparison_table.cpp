#include "comparison_table.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "dynasweep/report/words.hpp"
#include "ranking.hpp"

namespace dynasweep::jobs {

using namespace report;

namespace {

Heading error_heading(std::string name, bool csv_only = false) {
  return {.name = std::move(name), .digits = 2, .csv_only = csv_only};
}

/// Repeats on one orbit say nothing of other orbits, so the interval is over the points' medians if it can
/// be.
void put_test_error(GroupedTable& table, const Selection& selection, const std::string& column,
                    RowSpan rows) {
  const SampleSummary runs = summarise(table.values(column, rows));
  Numbers medians;
  for (const Rows& repeats : group_rows(selection, rows, point_axes(selection, rows))) {
    if (const double middle = median(table.values(column, repeats)); !std::isnan(middle))
      medians.push_back(middle);
  }
  Range interval = summarise(medians).median_interval;
  if (std::isnan(interval.low)) {
    interval = runs.median_interval;
    if (medians.size() > 1 && !std::isnan(interval.low))
      table.note("With fewer than six points, an interval holds for those points only.");
  }
  table.put(error_heading("test_mse"), runs.median);
  table.put({.name = "test_mse_quartiles", .title = "quartiles", .digits = 2},
            runs.count > 1 ? runs.quartiles : Range{});
  table.put({.name = "test_mse_ci", .title = "95% CI", .digits = 2}, interval);
}

void put_standing(GroupedTable& table, const Entrant& entrant) {
  static const Words names{"", "best", "tied", "worse", "?"};
  table.put({.name = "rank"}, names[static_cast<std::size_t>(entrant.standing)]);
  table.put({.name = "p_value", .csv_only = true}, entrant.p_value);
  table.put({.name = "paired_orbits", .style = CellStyle::count, .csv_only = true},
            entrant.pairs > 0 ? static_cast<double>(entrant.pairs) : missing);
}

/// A baseline belongs to an orbit, so each orbit counts once, however many models learned it.
void put_baselines(GroupedTable& table, const Selection& selection, const Rows& rows) {
  Rows orbits;
  for (const Rows& alike :
       group_rows(selection, rows,
                  orbit_keys(selection, rows) +
                      contested(selection, rows, selection.group().job_columns({"embedding", "delay"})))) {
    orbits.push_back(lowest_row(selection.job_column("persistence_mse"), alike));
  }
  for (const std::string baseline : {"persistence", "linear"}) {
    const std::string name = baseline + "_mse";
    if (table.values(name, orbits).empty()) continue;
    table.add_row(rows).skipped_in_csv = true;
    for (const std::string& key : contested(selection, rows, table.keys())) table.put(key_heading(key), "");
    table.put(key_heading(selection.group().job_column("architecture")), baseline);
    put_test_error(table, selection, name, orbits);
  }
}

/// Failed or pending runs leave the rows' medians over different orbits.
bool best_looks_beaten(const GroupedTable& table, const Contest& contest) {
  const auto shown = [&](const Entrant& entrant) {
    return median(table.values("val_mse", table.groups()[entrant.group]));
  };
  const auto best = std::ranges::find(contest, Standing::best, &Entrant::standing);
  if (best == contest.end()) return false;
  const double to_beat = shown(*best);
  return std::ranges::any_of(contest, [&](const Entrant& entrant) { return shown(entrant) < to_beat; });
}

void explain(GroupedTable& table, const std::vector<Contest>& contests) {
  const auto any = [&](auto holds) {
    return std::ranges::any_of(contests,
                               [&](const Contest& contest) { return std::ranges::any_of(contest, holds); });
  };
  if (any([](const Entrant& entrant) { return entrant.standing == Standing::best; })) {
    table.note(contests.size() > 1
                   ? "Best: the lowest val_mse in its block, whose rows learned the same data."
                   : "Best: the lowest val_mse.");
  }
  if (std::ranges::any_of(contests,
                          [&](const Contest& contest) { return best_looks_beaten(table, contest); })) {
    table.note(
        "A row with a lower val_mse than the best's has other orbits; only those that they share count.");
  }
  Words tests;
  if (any([](const Entrant& entrant) { return entrant.pairs > 1; })) tests.emplace_back("paired by point");
  if (any([](const Entrant& entrant) { return entrant.pairs == 1 && !std::isnan(entrant.p_value); })) {
    tests.emplace_back("over the repeats");
  }
  if (!tests.empty()) {
    table.note(fmt::format("Tied: cannot be told from the best (t-test on log val_mse {}, Holm, 5%).",
                           joined(tests, " or ")));
  }
  if (any([](const Entrant& entrant) { return entrant.standing == Standing::untested; })) {
    table.note("?: too few runs on the best's orbits to tell them apart.");
  }
  table.note("Baselines: persistence is next = current, linear is a least-squares map.");
}

}  // namespace

Table comparison_table(const Selection& selection, const TableRequest& request) {
  const Rows all = selection.all_rows();
  Words keys = united(request.by, variant_keys(selection, all));
  const std::string architecture = selection.group().job_column("architecture");
  std::erase(keys, architecture);
  keys.push_back(architecture);
  const std::size_t points = group_rows(selection, all, point_axes(selection, all)).size();
  GroupedTable table(selection, keys,
                     fmt::format("one-step prediction, learned from data, at {}", counted(points, "point")));

  table.note("Medians over the runs; the quartiles and the interval are those of test_mse.");

  // The published errors are read against the training error too.
  const bool shows_training = std::ranges::any_of(selection.group().jobs(), [](const StoredJob* job) {
    return std::ranges::any_of(job->variants,
                               [](const Settings& settings) { return settings.is("recipe", "paper"); });
  });
  const std::vector<Contest> contests = rank_on_validation(selection, table.groups());
  for (const Contest& contest : contests) {
    Rows contest_rows;
    for (const Entrant& entrant : contest) {
      const Rows& rows = table.groups()[entrant.group];
      TableRow& row = table.add_row(rows);
      row.starts_block = contest_rows.empty();
      row.emphasised = entrant.standing == Standing::best;
      contest_rows.insert(contest_rows.end(), rows.begin(), rows.end());
      table.put_median(count_heading("weights"), rows);
      table.put_tally(rows);
      table.put_median(error_heading("train_mse", !shows_training), rows);
      table.put_median(error_heading("val_mse"), rows);
      put_standing(table, entrant);
      put_test_error(table, selection, "test_mse", rows);
      table.put_median(error_heading("persistence_mse", true), rows);
      table.put_median(error_heading("linear_mse", true), rows);
      table.put_median({.name = "forecast_time", .title = "forecast"}, rows);
      table.put_median({.name = "seconds", .digits = 2}, rows);
    }
    put_baselines(table, selection, contest_rows);
  }
  explain(table, contests);
  return table.finish();
}

}  // namespace dynasweep::jobs
