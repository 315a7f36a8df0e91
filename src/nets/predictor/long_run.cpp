#include "dynasweep/nets/predictor/long_run.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "nets/predictor/climate.hpp"
#include "nets/predictor/ensemble.hpp"

namespace dynasweep::nets {
namespace {

/// The runs are looked at after this many steps. It is a prime, so as not to fall in with short cycles.
constexpr std::size_t steps_per_look = 5;
/// The exponent and the climate leave out this share of a run.
constexpr double settling_share = 0.1;
/// In a regular run, the separation of neighbours grows no faster than the time, and so by at most log 2 from
/// the first half to the second. A run in which its logarithm gains more than this is chaotic.
constexpr double chaotic_growth = 1.5;
/// A regular run proves a loss of chaos if the truth's would have gained the first of these. With the second
/// it takes most of the runs, since weak chaos can look regular for a while.
constexpr double sure_growth = 10, likely_growth = 4, most_runs = 0.75 * forecast_count;
/// A run has collapsed if its spread falls below this share of the truth's, unless the truth is all but
/// still.
constexpr double collapsed_share = 0.25, still_spread = 0.05;
constexpr double resting_spread = 1e-3;

/// Measures how fast each run parts from a twin that is kept close to it, as Benettin's method does.
class Twins {
 public:
  /// The twins start far off, in the training part. That gives a direction without knowing the units
  /// of a model's memory.
  Twins(const Predictor& model, const Dataset& data, Examples starts, Ensemble& runs)
      : data_(data), runs_(runs), twins_(model, data, other_starts(std::move(starts))) {
    constexpr double least_distance = 1e-7, most_distance = 1e-3, above_rounding = 1e5;
    distance_ = least_distance;
    for (std::size_t variable = 0; variable < data.variables(); ++variable) {
      const Spread& spread = data.spread(variable);
      if (spread.highest == spread.lowest) continue;
      const double rounding =
          std::numeric_limits<double>::epsilon() * std::abs(spread.standard.offset) / spread.standard.scale;
      distance_ = std::clamp(above_rounding * rounding, distance_, most_distance);
    }
    pull_back();
  }

  /// False for a constant series, which gives no direction.
  bool are_apart() const { return are_apart_; }

  void step(const PerRun& times, const PerRun& next_times) { twins_.step(times, next_times); }

  /// Restores each twin's distance, and returns the logarithm of how much it had grown.
  PerRun pull_back() {
    // A twin that falls onto its run has shrunk by more than can be seen.
    constexpr double least_growth = 1e-8;
    PerRun squares{};
    for (std::size_t variable = 0; variable < data_.variables(); ++variable) {
      const PerRun ours = runs_.present(variable);
      const PerRun theirs = twins_.present(variable);
      const double inverse_scale = data_.spread(variable).standard.inverse_scale();
      for (std::size_t run = 0; run < forecast_count; ++run)
        squares[run] += std::pow((theirs[run] - ours[run]) * inverse_scale, 2);
    }
    PerRun factors{}, logarithms{};
    for (std::size_t run = 0; run < forecast_count; ++run) {
      const double growth = std::fmax(std::sqrt(squares[run]) / distance_, least_growth);
      factors[run] = 1 / growth;
      logarithms[run] = std::log(growth);
    }
    twins_.scale_difference(runs_, factors);
    return logarithms;
  }

 private:
  /// For each run, a start in the training part whose state differs from its own. Readings repeat, and orbits
  /// come to rest.
  Examples other_starts(Examples starts) {
    const Examples candidates = spread_starts(data_.split().training);
    for (std::size_t& start : starts.picks) {
      const auto other = std::ranges::find_if(candidates.picks, [&](std::size_t sample) {
        return !std::ranges::equal(data_.series().state(sample), data_.series().state(start));
      });
      are_apart_ = are_apart_ && other != candidates.picks.end();
      if (other != candidates.picks.end()) start = *other;
    }
    return starts;
  }

  bool are_apart_ = true;
  const Dataset& data_;
  Ensemble& runs_;
  Ensemble twins_;
  /// In standard deviations.
  double distance_;
};

/// What is known of one free run.
struct Run {
  bool has_diverged = false;
  /// The logarithm of its separation's growth: so far, after settling, and at its highest in each half of the
  /// run.
  double growth = 0, settled_growth = 0;
  std::array<double, 2> highest_growth{0, -HUGE_VAL};
  /// Of each variable's place among its bins, over the second half.
  std::vector<double> sums, squares;
  std::vector<Histogram> histograms;
  /// Its last states, up to `last_step`.
  std::vector<double> ending;
  std::size_t last_step = 0;

  bool is_chaotic() const { return highest_growth[1] - highest_growth[0] > chaotic_growth; }
};

class FreeRuns {
 public:
  FreeRuns(const Predictor& model, const Dataset& data, const Climate& climate, const LongRunOptions& options)
      : data_(data),
        climate_(climate),
        looks_(std::max<std::size_t>(2, options.steps / steps_per_look)),
        settling_looks_(static_cast<std::size_t>(settling_share * static_cast<double>(looks_))),
        recent_(std::max<std::size_t>(1, options.excerpt_rows) * data.variables()) {
    const Examples starts = spread_starts(data.split().validation);
    Ensemble ensemble(model, data, starts);
    Twins twins(model, data, starts, ensemble);
    has_exponents_ = twins.are_apart();
    PerRun times{};
    for (std::size_t run = 0; run < forecast_count; ++run) {
      times[run] = data.series().times[starts.sample(run)];
      runs[run].sums = runs[run].squares = std::vector<double>(data.variables());
      runs[run].histograms.assign(data.variables(), Histogram(Bins::count));
    }
    for (std::size_t look = 0; look < looks_ && !std::ranges::all_of(runs, &Run::has_diverged); ++look) {
      options.stop->throw_if_requested();
      for (std::size_t step = 0; step < steps_per_look; ++step) {
        PerRun next_times = times;
        for (double& time : next_times) time += time_step_;
        ensemble.step(times, next_times);
        twins.step(times, next_times);
        times = next_times;
        ++steps_;
        for (std::size_t variable = 0; variable < data.variables(); ++variable)
          recent_[slot(steps_, variable)] = ensemble.present(variable);
      }
      const PerRun growths = twins.pull_back();
      for (std::size_t run = 0; run < forecast_count; ++run) {
        if (!runs[run].has_diverged) look_at(run, look, growths[run]);
      }
    }
    for (std::size_t run = 0; run < forecast_count; ++run) {
      if (!runs[run].has_diverged) finish(run);
    }
  }

  double half_time() const { return static_cast<double>(late_looks() * steps_per_look) * time_step_; }
  double exponent_of(const Run& run) const {
    if (!has_exponents_) return missing;
    return run.settled_growth /
           (static_cast<double>((looks_ - settling_looks_) * steps_per_look) * time_step_);
  }

  /// As `Climate::late_spread`.
  double late_spread_of(const Run& run) const {
    const auto count = static_cast<double>(late_looks());
    double sum = 0;
    for (std::size_t variable = 0; variable < data_.variables(); ++variable) {
      const double variance = run.squares[variable] / count - std::pow(run.sums[variable] / count, 2);
      sum += std::max(0.0, variance) *
             std::pow(climate_.bins[variable].width / data_.spread(variable).standard.scale, 2);
    }
    return std::sqrt(sum / static_cast<double>(data_.variables()));
  }

  std::array<Run, forecast_count> runs;

 private:
  std::size_t late_looks() const { return looks_ - looks_ / 2; }
  std::size_t slot(std::size_t step, std::size_t variable) const {
    return (step * data_.variables()) % recent_.size() + variable;
  }

  void look_at(std::size_t index, std::size_t look, double growth) {
    Run& run = runs[index];
    const bool is_settled = look >= settling_looks_;
    const bool is_late = look >= looks_ / 2;
    run.growth += growth;
    if (is_settled) run.settled_growth += growth;
    double& highest = run.highest_growth[is_late ? 1 : 0];
    highest = std::max(highest, run.growth);
    const std::size_t first = slot(steps_, 0);
    for (std::size_t variable = 0; variable < data_.variables(); ++variable) {
      const double place = climate_.bins[variable].place(recent_[first + variable][index]);
      if (!Bins::holds(place)) {
        run.has_diverged = true;
        return keep_ending(index);
      }
      if (is_settled) ++run.histograms[variable][static_cast<std::size_t>(place)];
      if (!is_late) continue;
      run.sums[variable] += place;
      run.squares[variable] += place * place;
    }
  }

  /// A run that settles outside the true range has diverged too.
  void finish(std::size_t index) {
    Run& run = runs[index];
    run.has_diverged = !std::ranges::all_of(
        run.sums, [&](double sum) { return Bins::is_in_range(sum / static_cast<double>(late_looks())); });
    keep_ending(index);
  }

  void keep_ending(std::size_t index) {
    Run& run = runs[index];
    run.last_step = steps_;
    const std::size_t rows = std::min(steps_, recent_.size() / data_.variables());
    for (std::size_t step = steps_ + 1 - rows; step <= steps_; ++step) {
      for (std::size_t variable = 0; variable < data_.variables(); ++variable)
        run.ending.push_back(recent_[slot(step, variable)][index]);
    }
  }

  const Dataset& data_;
  const Climate& climate_;
  double time_step_ = data_.time_step();
  std::size_t looks_;
  std::size_t settling_looks_;
  std::size_t steps_ = 0;
  bool has_exponents_ = true;
  /// A ring of the last states of all runs.
  std::vector<PerRun> recent_;
};

/// A model's error bounds the noise.
double noise_bound(const Predictor& model, const Dataset& data, const StopFlag& stop) {
  const std::vector<double> errors = model.one_step_mse(data, data.split().validation, stop);
  double sum = 0;
  for (std::size_t variable = 0; variable < errors.size(); ++variable)
    sum += errors[variable] * std::pow(data.spread(variable).standard.inverse_scale(), 2);
  return sum / static_cast<double>(errors.size());
}

using Fates = std::array<Fate, forecast_count>;

/// A regular run counts as regular here, whatever the truth is.
Fates fates_of(const FreeRuns& free, const Climate& climate) {
  Fates fates{};
  std::ranges::transform(free.runs, fates.begin(), [&](const Run& run) {
    if (run.has_diverged) return Fate::diverges;
    const bool has_shrunk = climate.late_spread > still_spread &&
                            free.late_spread_of(run) < collapsed_share * climate.late_spread;
    if (has_shrunk) return Fate::collapses;
    // Neighbours part at an unstable point of rest too.
    return run.is_chaotic() && free.late_spread_of(run) > resting_spread ? Fate::chaotic : Fate::regular;
  });
  return fates;
}

std::vector<double> excerpt_of(const Run& run, const Dataset& data, const Series& truth,
                               std::size_t truth_end) {
  const std::size_t variables = data.variables();
  const std::size_t count = run.ending.size() / variables;
  const std::size_t first_true = truth_end - std::min(count, truth_end);
  const double time_step = data.time_step();
  std::vector<double> rows;
  for (std::size_t row = 0; row < count; ++row) {
    rows.push_back(static_cast<double>(run.last_step + 1 - count + row) * time_step);
    for (std::size_t variable = 0; variable < variables; ++variable)
      rows.push_back(first_true + row < truth_end ? truth.state(first_true + row)[variable] : missing);
    for (const double value : std::span(run.ending).subspan(row * variables, variables))
      rows.push_back(std::isfinite(value) ? value : missing);
  }
  return rows;
}

/// Over the true range and a little more.
std::vector<double> densities_of(const Climate& climate, const std::vector<Histogram>& model) {
  constexpr std::size_t merged = 5;
  constexpr std::size_t first = (Bins::count - merged * density_bins) / 2;
  const std::size_t variables = model.size();
  std::vector<double> rows(density_bins * 3 * variables);
  for (std::size_t variable = 0; variable < variables; ++variable) {
    const Bins& bins = climate.bins[variable];
    const auto density = [&](const Histogram& histogram, std::size_t bin) {
      const auto part = std::span(histogram).subspan(bin, merged);
      return std::reduce(part.begin(), part.end()) / std::reduce(histogram.begin(), histogram.end()) /
             (merged * bins.width);
    };
    for (std::size_t row = 0; row < density_bins; ++row) {
      const std::size_t bin = first + row * merged;
      double* cells = &rows[row * 3 * variables + variable];
      cells[0] = bins.start + (static_cast<double>(bin) + merged / 2.0) * bins.width;
      cells[variables] = density(climate.histograms[variable], bin);
      cells[2 * variables] = density(model[variable], bin);
    }
  }
  return rows;
}

/// Sets the exponent and the climate from the runs that did not diverge.
void pool(const FreeRuns& free, const Dataset& data, const Climate& climate, LongRun& result) {
  std::vector<Histogram> histograms(data.variables(), Histogram(Bins::count));
  double exponents = 0, survivors = 0;
  for (const Run& run : free.runs) {
    if (run.has_diverged) continue;
    exponents += free.exponent_of(run);
    ++survivors;
    for (std::size_t variable = 0; variable < data.variables(); ++variable)
      std::ranges::transform(histograms[variable], run.histograms[variable], histograms[variable].begin(),
                             std::plus());
  }
  result.densities = densities_of(climate, histograms);
  result.climate_error = survivors > 0 ? 0 : HUGE_VAL;
  if (survivors == 0) return;
  result.lyapunov = exponents / survivors;
  for (std::size_t variable = 0; variable < data.variables(); ++variable) {
    const double distance =
        wasserstein_distance(histograms[variable], climate.histograms[variable], climate.bins[variable]);
    result.climate_error +=
        distance / data.spread(variable).standard.scale / static_cast<double>(data.variables());
  }
}

}  // namespace

LongRun run_freely(const Predictor& model, const Dataset& data, Truth& truth, const LongRunOptions& options) {
  const Climate climate(data, truth, options.steps);
  const FreeRuns free(model, data, climate, options);
  Fates fates = fates_of(free, climate);
  const auto count = [&](Fate fate) { return std::ranges::count(fates, fate); };
  const auto truth_is_no_cycle = [&] {
    const double needed = static_cast<double>(count(Fate::regular)) > most_runs ? likely_growth : sure_growth;
    if (options.true_exponent) return *options.true_exponent * free.half_time() > needed;
    return !truth.goes_on() && is_irregular(data, noise_bound(model, data, *options.stop));
  };
  if (count(Fate::regular) > 0 && truth_is_no_cycle())
    std::ranges::replace(fates, Fate::regular, Fate::collapses);

  LongRun result{.stable_share =
                     static_cast<double>(count(Fate::chaotic) + count(Fate::regular)) / forecast_count};
  const auto commoner = [&](Fate first, Fate second) {
    return count(first) >= count(second) ? first : second;
  };
  result.fate = result.stable_share >= least_stable_share ? commoner(Fate::chaotic, Fate::regular)
                                                          : commoner(Fate::diverges, Fate::collapses);
  pool(free, data, climate, result);
  if (options.excerpt_rows > 0) {
    const auto typical = static_cast<std::size_t>(std::ranges::find(fates, result.fate) - fates.begin());
    result.excerpt = excerpt_of(free.runs[typical], data, truth.series(), climate.end);
  }
  return result;
}

}  // namespace dynasweep::nets
