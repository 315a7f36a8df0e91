#include "comparison_table.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "dynasweep/nets/predictor/long_run.hpp"
#include "dynasweep/report/words.hpp"
#include "ranking.hpp"

namespace dynasweep::jobs {

using namespace report;

namespace {

Heading error_heading(std::string name, bool csv_only = false) {
  return {.name = std::move(name), .digits = 2, .csv_only = csv_only};
}

const Heading exponent_heading{.name = "model_lyapunov", .title = "lyapunov", .digits = 2};

class Comparison {
 public:
  Comparison(const Selection& selection, const Words& keys, Criterion criterion)
      : selection_(selection),
        criterion_(std::move(criterion)),
        table_(selection, keys, subject_of(selection)),
        contests_(form_contests(selection, table_.groups())) {
    for (Contest& contest : contests_) rank(contest, selection, table_.groups(), criterion_);
  }

  Table finish() {
    table_.note("Medians over the runs; the interval is that of test_mse.");
    const bool linear_differs = std::ranges::any_of(contests_, [&](const Contest& contest) {
      return !contested(selection_, rows_of(contest),
                        selection_.group().job_columns({"embedding", "delay", "period", "frequency"}))
                  .empty();
    });
    for (const Contest& contest : contests_) {
      for (const Entrant& entrant : contest) {
        TableRow& row = table_.add_row(table_.groups()[entrant.group]);
        row.starts_block = &entrant == contest.data();
        row.emphasised = entrant.standing == Standing::best;
        put_errors(entrant, linear_differs);
        put_forecasts(table_.groups()[entrant.group]);
        put_long_run(table_.groups()[entrant.group]);
        table_.put_median({.name = "seconds", .digits = 2}, table_.groups()[entrant.group]);
      }
      put_baselines(rows_of(contest), linear_differs);
    }
    explain_ranks();
    for (const Contest& contest : contests_) qualify_best(contest);
    table_.note(linear_differs ? "Baselines: persistence is next = current, and linear_mse is the test error "
                                 "of a least-squares map from the row's own inputs."
                               : "Baselines: persistence is next = current, linear is a least-squares map.");
    return table_.finish();
  }

 private:
  static std::string subject_of(const Selection& selection) {
    const Rows all = selection.all_rows();
    return "one-step prediction, learned from data, at " +
           counted(group_rows(selection, all, point_axes(selection, all)).size(), "point");
  }

  Rows rows_of(const Contest& contest) const {
    Rows rows;
    for (const Entrant& entrant : contest)
      rows.insert(rows.end(), table_.groups()[entrant.group].begin(), table_.groups()[entrant.group].end());
    return rows;
  }

  /// The rows of earlier revisions lack some scores, and a regular orbit has no Lyapunov time.
  bool has_values(const std::string& name) const {
    return has_column(name) && std::ranges::any_of(selection_.job_column(name).values,
                                                   [](double value) { return !std::isnan(value); });
  }

  void put_test_error(const std::string& column, RowSpan rows) {
    const SampleSummary runs = table_.summary(selection_.job_column(column), rows, {"median_ci"});
    table_.put(error_heading("test_mse"), runs.median);
    table_.put(error_heading("test_mse_quartiles", true), runs.count > 1 ? runs.quartiles : Range{});
    table_.put({.name = "test_mse_ci", .title = "95% CI", .digits = 2}, runs.median_interval);
  }

  void put_errors(const Entrant& entrant, bool shows_linear) {
    static const Words standings{"", "best", "tied", "worse", "?", "unstable"};
    const Rows& rows = table_.groups()[entrant.group];
    table_.put_median(count_heading("weights"), rows);
    table_.put_tally(rows);
    table_.put_median(error_heading("train_mse", !shows_training_), rows);
    table_.put_median(error_heading("val_mse"), rows);
    if (std::ranges::any_of(selection_.group().variables(), [&](const std::string& variable) {
          return criterion_.column.starts_with(variable + "_");
        }))
      table_.put_median(error_heading(criterion_.column), rows);
    table_.put({.name = "rank"}, standings[static_cast<std::size_t>(entrant.standing)]);
    table_.put({.name = "p_value", .digits = 2}, entrant.p_value);
    table_.put({.name = "paired_orbits", .style = CellStyle::count, .csv_only = true},
               entrant.pairs > 0 ? static_cast<double>(entrant.pairs) : missing);
    put_test_error("test_mse", rows);
    table_.put_median(error_heading("persistence_mse", true), rows);
    table_.put_median(error_heading("linear_mse", !shows_linear), rows);
  }

  /// Returns whether runs that were cut short could have raised the median.
  bool put_forecast_median(const Heading& heading, RowSpan rows) {
    const Numbers& times = selection_.job_column(heading.name).values;
    Numbers sorted = table_.values(heading.name, rows);
    std::ranges::sort(sorted);
    const auto cell = [&](const std::string& name, std::size_t row) {
      return has_column(name) ? selection_.job_column(name).values[row] : missing;
    };
    const bool is_bound = !sorted.empty() && std::ranges::any_of(rows, [&](std::size_t row) {
      // Version 0.1 stored only how many forecasts outlasted the series.
      const double flag = cell("forecast_at_least", row);
      return (std::isnan(flag) ? cell("forecast_unfailed", row) : flag) > 0 &&
             times[row] <= sorted[sorted.size() / 2];
    });
    const double middle = median(std::move(sorted));
    table_.put(heading, is_bound ? Cell(AtLeast{middle}) : Cell(middle));
    return is_bound;
  }

  bool has_column(const std::string& name) const {
    return selection_.group().find(selection_.group().job_column(name)) != nullptr;
  }

  void put_forecasts(RowSpan rows) {
    if (!has_column("forecast_time")) return;
    const bool is_bound =
        put_forecast_median({.name = "forecast_time", .title = "forecast", .starts_part = true}, rows);
    table_.put({.name = "forecast_at_least", .style = CellStyle::count, .csv_only = true},
               is_bound ? 1.0 : 0.0);
    if (is_bound)
      table_.note(
          "At least: forecasts outlasted the data, or the time for which a regular orbit is followed.");
    if (!has_column("forecast_lyapunov")) return;
    put_forecast_median({.name = "forecast_lyapunov", .title = "in T_L", .csv_only = !has_lyapunov_times_},
                        rows);
    if (has_lyapunov_times_)
      table_.note("T_L: Lyapunov times, on the chaotic orbits alone (forecast_lyapunov).");
  }

  /// For an unstable model, the commoner way in which its runs fail.
  std::string fate_of(RowSpan rows, double stable_share) const {
    if (std::isnan(stable_share)) return "";
    const Column& fates = selection_.job_column("long_run");
    const auto count = [&](const std::string& fate) {
      return std::ranges::count_if(
          rows, [&](std::size_t row) { return cell_text(fates.spec, fates.values[row]) == fate; });
    };
    if (stable_share < nets::least_stable_share)
      return count("collapses") > count("diverges") ? "collapses" : "diverges";
    return count("regular") == 0 ? "chaotic" : count("chaotic") == 0 ? "regular" : "stable";
  }

  void put_long_run(RowSpan rows) {
    if (!has_long_run_) return;
    const double stable_share = stable_share_of(selection_, rows);
    table_.put({.name = "stable_share", .title = "stable", .style = CellStyle::percent}, stable_share);
    const std::string fate = fate_of(rows, stable_share);
    table_.put({.name = "long_run"}, fate);
    table_.put_median(exponent_heading, rows);
    table_.put_median({.name = "true_lyapunov", .csv_only = true}, rows);
    table_.put_median({.name = "climate_error", .title = "climate", .digits = 2}, rows);
    table_.note(
        "In long free runs: the share that neither diverge nor collapse to a point or a false cycle "
        "(stable_share), the model's largest exponent (model_lyapunov), "
        "and the distance of their distribution from the truth's, in standard deviations (climate_error).");
    if (fate == "regular" && has_lyapunov_times_ &&
        table_.values("forecast_lyapunov", rows).size() == rows.size()) {
      table_.note(
          "A model is regular where the truth is chaotic: its free runs are too short to tell whether it "
          "has collapsed, so raise free_run.");
    }
  }

  /// A baseline belongs to an orbit, so each orbit counts once, however many models learned it.
  void put_baselines(const Rows& rows, bool linear_differs) {
    Rows orbits;
    for (const Rows& alike : group_rows(selection_, rows, {selection_.group().job_column("orbit_hash")}))
      orbits.push_back(lowest_row(selection_.job_column("persistence_mse"), alike));
    const auto start_row = [&](const std::string& name, const std::string& column) {
      if (!has_column(column) || table_.values(column, orbits).empty()) return false;
      table_.add_row(rows).skipped_in_csv = true;
      for (const std::string& key : varying(selection_, rows, table_.keys()))
        table_.put(key_heading(key), "");
      table_.put(key_heading(selection_.group().job_column("architecture")), name);
      return true;
    };
    if (start_row("persistence", "persistence_mse")) put_test_error("persistence_mse", orbits);
    if (!linear_differs && start_row("linear", "linear_mse")) put_test_error("linear_mse", orbits);
    if (has_long_run_ && start_row("truth", "true_lyapunov")) {
      Heading heading = exponent_heading;
      heading.name = selection_.group().job_column(heading.name);
      table_.put(heading, median(table_.values("true_lyapunov", orbits)));
    }
  }

  /// The entrants whose median score is better than the best's.
  Contest ahead_of_best(const Contest& contest) const {
    const auto shown = [&](const Entrant& entrant) {
      return (criterion_.is_higher_better ? -1 : 1) *
             median(table_.values(criterion_.column, table_.groups()[entrant.group]));
    };
    const auto best = std::ranges::find(contest, Standing::best, &Entrant::standing);
    if (best == contest.end()) return {};
    Contest ahead = contest;
    std::erase_if(
        ahead, [&, to_beat = shown(*best)](const Entrant& entrant) { return !(shown(entrant) < to_beat); });
    return ahead;
  }

  bool best_looks_beaten(const Contest& contest) const {
    return std::ranges::any_of(ahead_of_best(contest),
                               [](const Entrant& entrant) { return entrant.standing != Standing::unstable; });
  }

  /// Some row is always the best, even where no model has learned anything or the test asks too much.
  void qualify_best(const Contest& contest) {
    constexpr double least_gain = 0.1, most_outside = 0.25, close_share = 0.1;
    const auto best = contest.size() == 1 ? contest.begin()
                                          : std::ranges::find(contest, Standing::best, &Entrant::standing);
    if (best == contest.end()) return;
    const Rows& rows = table_.groups()[best->group];
    const auto middle = [&](const std::string& name) {
      return has_column(name) ? median(table_.values(name, rows)) : missing;
    };
    for (const Entrant& rival : ahead_of_best(contest)) {
      const double gap =
          stable_share_of(selection_, rows) - stable_share_of(selection_, table_.groups()[rival.group]);
      if (rival.standing == Standing::unstable && gap < close_share) {
        table_.note(
            "A close call: an unstable row scores better than the best and is almost as stable, so other "
            "seeds may reverse them.");
      }
    }
    const std::string where = contests_.size() > 1 ? "In at least one block, the" : "The";
    if (middle("test_mse") >= (1 - least_gain) * std::fmin(middle("persistence_mse"), middle("linear_mse"))) {
      table_.note(fmt::format(
          "{} best model does not beat both baselines by {:.0f}% in test_mse, so a linear map or no "
          "change does about as well, or better.",
          where, 100 * least_gain));
    }
    if (middle("outside_share") > most_outside) {
      table_.note(fmt::format(
          "{} test part lies outside the training range in over {:.0f}% of its states (outside_share). The "
          "series drifts or is too short, so the scores measure extrapolation.",
          where, 100 * most_outside));
    }
  }

  template <class Holds>
  bool any_entrant(Holds holds) const {
    return std::ranges::any_of(contests_,
                               [&](const Contest& contest) { return std::ranges::any_of(contest, holds); });
  }

  void explain_ranks() {
    const auto has_standing = [&](Standing standing) {
      return any_entrant([&](const Entrant& entrant) { return entrant.standing == standing; });
    };
    if (!has_standing(Standing::best)) return;
    const std::string score = selection_.group().job_column(criterion_.column);
    table_.note(
        fmt::format("Best: the {} {} of {}{}.", criterion_.is_higher_better ? "highest" : "lowest",
                    criterion_.is_logarithmic ? "geometric mean" : "mean", score,
                    contests_.size() > 1 ? " in its block, whose rows are scored on the same targets" : ""));
    if (std::ranges::any_of(contests_, [&](const Contest& contest) { return best_looks_beaten(contest); }))
      table_.note(fmt::format(
          "A row with a better median {} did worse than the best on the orbits that they share.", score));
    const bool best_is_unstable = any_entrant([&](const Entrant& entrant) {
      return entrant.standing == Standing::best &&
             stable_share_of(selection_, table_.groups()[entrant.group]) < nets::least_stable_share;
    });
    if (best_is_unstable) table_.note("Where the best diverges or collapses, so do all its rivals.");
    if (has_standing(Standing::worse)) table_.note("Worse: behind the best, with p_value below 0.05.");
    if (has_standing(Standing::tied))
      table_.note("Tied: cannot be told from the best, which is no proof that they are equal.");
    if (has_standing(Standing::unstable))
      table_.note(
          "Unstable: too many of its free runs diverge or collapse for it to be best, whatever its score.");
    if (has_standing(Standing::untested)) {
      table_.note(
          "?: no test is possible. On one series, give a random model such as ffnn 'repeats: 5'. The test "
          "there also takes val_mse or test_mse with the array block_errors, or forecasts that are short "
          "beside the test part.");
    }
    Words tests;
    if (any_entrant([](const Entrant& entrant) { return entrant.pairs > 1; }))
      tests.emplace_back("paired by orbit");
    if (any_entrant(
            [](const Entrant& entrant) { return entrant.pairs == 1 && !std::isnan(entrant.p_value); }))
      tests.emplace_back("over paired blocks of the series and over the repeats");
    if (!tests.empty())
      table_.note(fmt::format("p_value: a t-test against the best, {}, with Holm's correction for all pairs.",
                              joined(tests, " or ")));
    if (criterion_.column != "val_mse" && criterion_.column != "train_mse" && criterion_.column != "seconds")
      table_.note(fmt::format("Chosen by {}, the best's score on the test part is optimistic.", score));
  }

  const Selection& selection_;
  Criterion criterion_;
  GroupedTable table_;
  std::vector<Contest> contests_;
  bool has_long_run_ = has_values("stable_share");
  bool has_lyapunov_times_ = has_values("forecast_lyapunov");
  /// The published errors are read against the training error too.
  bool shows_training_ = criterion_.column == "train_mse" ||
                         std::ranges::any_of(selection_.group().jobs(), [](const StoredJob* job) {
                           return std::ranges::any_of(job->variants, [](const Settings& settings) {
                             return settings.is("recipe", "paper");
                           });
                         });
};

}  // namespace

Table comparison_table(const Selection& selection, const TableRequest& request) {
  Words keys = united(request.by, variant_keys(selection, selection.all_rows()));
  const std::string architecture = selection.group().job_column("architecture");
  std::erase(keys, architecture);
  keys.push_back(architecture);
  return Comparison(selection, keys, criterion_named(selection.group(), request.rank)).finish();
}

}  // namespace dynasweep::jobs
