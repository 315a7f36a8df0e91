#include "dynasweep/nets/predictor/forecast.hpp"

#include <algorithm>
#include <cmath>

#include "dynasweep/core/schema.hpp"
#include "nets/predictor/ensemble.hpp"

namespace dynasweep::nets {
namespace {

/// The test examples with at least as much of their stretch ahead of them as the test part has behind them.
Examples possible_starts(const Dataset& data, const Truth& truth) {
  const Examples& test = data.split().test;
  Examples starts;
  for (std::size_t index = 0; index < test.count; ++index) {
    const std::size_t sample = test.sample(index);
    const std::size_t behind = sample - std::max(test.first, data.gaps().stretch_start(sample));
    if (truth.stretch_end(sample) - sample > behind + 1) starts.picks.push_back(sample);
  }
  starts.count = starts.picks.size();
  return starts.count > 0 ? starts : test;
}

double median_of_sorted(std::span<const double> values) {
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// Follows an ensemble beside the truth.
class Trial {
 public:
  Trial(const Predictor& model, const Dataset& data, Truth& truth)
      : data_(data),
        truth_(truth),
        starts_(spread_starts(possible_starts(data, truth))),
        ensemble_(model, data, starts_) {
    for (std::size_t run = 0; run < forecast_count; ++run) {
      times_[run] = data.series().times[starts_.sample(run)];
      ends_[run] = truth.stretch_end(starts_.sample(run));
      skill.forecasts[run].start = times_[run];
    }
  }

  /// Returns how many forecasts have not failed and still have a truth.
  std::size_t take_step(std::size_t step) {
    PerRun next_times = times_;
    for (std::size_t run = 0; run < forecast_count; ++run) {
      const std::size_t sample = starts_.sample(run) + step;
      if (sample < ends_[run] && !truth_.reach(sample)) ends_[run] = sample;
      if (sample < ends_[run]) next_times[run] = truth_.series().times[sample];
    }
    ensemble_.step(times_, next_times);
    times_ = next_times;
    measure(step);
    std::size_t running = 0;
    for (std::size_t run = 0; run < forecast_count; ++run) {
      Forecast& forecast = skill.forecasts[run];
      if (forecast.has_failed || !has_truth(run, step)) continue;
      forecast.time = times_[run] - forecast.start;
      forecast.has_failed = !(squares_[run] <= forecast_threshold * forecast_threshold);
      if (!forecast.has_failed) ++running;
    }
    return running;
  }

  /// Adds nothing once half the forecasts have lost their truth.
  void record_errors(std::size_t step) {
    std::vector<double> errors;
    for (std::size_t run = 0; run < forecast_count; ++run) {
      if (has_truth(run, step))
        errors.push_back(std::isnan(squares_[run]) ? HUGE_VAL : std::sqrt(squares_[run]));
    }
    if (2 * errors.size() < forecast_count || skill.errors.size() == 4 * most_leads) return;
    std::ranges::sort(errors);
    const std::size_t quarter = (errors.size() - 1) / 4;
    skill.errors.insert(skill.errors.end(), {static_cast<double>(step) * time_step_, errors[quarter],
                                             median_of_sorted(errors), errors[errors.size() - 1 - quarter]});
  }

  ForecastSkill skill;

 private:
  bool has_truth(std::size_t run, std::size_t step) const { return starts_.sample(run) + step < ends_[run]; }

  void measure(std::size_t step) {
    const std::size_t variables = data_.variables();
    std::array<const double*, forecast_count> states{};
    for (std::size_t run = 0; run < forecast_count; ++run)
      states[run] = truth_.series().state(std::min(starts_.sample(run) + step, ends_[run] - 1)).data();
    squares_.fill(0);
    for (std::size_t variable = 0; variable < variables; ++variable) {
      const PerRun values = ensemble_.present(variable);
      const double inverse_scale =
          data_.spread(variable).standard.inverse_scale() / std::sqrt(static_cast<double>(variables));
      for (std::size_t run = 0; run < forecast_count; ++run) {
        const double error = (values[run] - states[run][variable]) * inverse_scale;
        squares_[run] += error * error;
      }
    }
  }

  const Dataset& data_;
  Truth& truth_;
  Examples starts_;
  Ensemble ensemble_;
  double time_step_ = data_.time_step();
  /// The sample at which each forecast's truth has ended.
  std::array<std::size_t, forecast_count> ends_{};
  PerRun times_{};
  /// Each forecast's mean squared error in standard deviations.
  PerRun squares_{};
};

}  // namespace

ForecastSkill forecast_skill(const Predictor& model, const Dataset& data, Truth& truth,
                             std::size_t most_steps, const StopFlag& stop) {
  // Each recorded lead is a sixteenth longer than the last. The errors go on a little past the last failure.
  constexpr std::size_t lead_growth = 16, overrun = 4;
  Trial trial(model, data, truth);
  std::size_t last_running = 1;
  std::size_t next_lead = 1;
  for (std::size_t step = 1; step <= std::min(most_steps, last_running + last_running / overrun + overrun);
       ++step) {
    stop.throw_if_requested();
    if (trial.take_step(step) > 0) last_running = step;
    if (step < next_lead) continue;
    trial.record_errors(step);
    next_lead += 1 + step / lead_growth;
  }

  ForecastSkill& skill = trial.skill;
  PerRun times{};
  std::ranges::transform(skill.forecasts, times.begin(), &Forecast::time);
  std::ranges::sort(times);
  skill.time = median_of_sorted(times);
  for (const Forecast& forecast : skill.forecasts) {
    if (!forecast.has_failed && forecast.time <= times[forecast_count / 2]) skill.is_lower_bound = true;
  }
  skill.unfailed =
      static_cast<double>(std::ranges::count(skill.forecasts, false, &Forecast::has_failed)) / forecast_count;
  return std::move(skill);
}

std::vector<double> prediction_rows(const Predictor& model, const Dataset& data, std::size_t max_rows) {
  const Series& series = data.series();
  const Examples& test = data.split().test;
  const std::size_t width = 1 + 3 * data.variables();
  const std::unique_ptr<Forecaster> one_step = model.forecaster();
  const std::unique_ptr<Forecaster> closed_loop = model.forecaster();
  std::vector<double> rows;
  const auto add_state = [&](const Forecaster& forecast, std::size_t lane) {
    for (std::size_t variable = 0; variable < data.variables(); ++variable) {
      const double value = forecast.present(variable).lanes()[lane];
      rows.push_back(std::isfinite(value) ? value : missing);
    }
  };
  for (std::size_t index = 0; index < std::min(test.count, max_rows); ++index) {
    const std::size_t lane = index % Strip::width;
    if (lane == 0) step_once(*one_step, data, test, index / Strip::width);
    const std::size_t sample = test.sample(index);
    const bool follows_gap = index > 0 && test.sample(index - 1) + 1 < sample;
    if (follows_gap) {
      rows.push_back(series.times[sample]);
      rows.resize(rows.size() + width - 1, missing);
    }
    if (index == 0 || follows_gap) closed_loop->warm_up(pasts_of(data, {.first = sample, .count = 1}, 0));
    closed_loop->step(Strip::filled(series.times[sample]), Strip::filled(series.times[sample + 1]));
    rows.push_back(series.times[sample + 1]);
    rows.insert(rows.end(), series.state(sample + 1).begin(), series.state(sample + 1).end());
    add_state(*one_step, lane);
    add_state(*closed_loop, 0);
  }
  rows.resize(std::min(rows.size(), max_rows * width));
  return rows;
}

}  // namespace dynasweep::nets
