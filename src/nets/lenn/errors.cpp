#include "dynasweep/nets/lenn/errors.hpp"

#include <algorithm>
#include <cmath>

#include "nets/lenn/sizes.hpp"

namespace dynasweep::nets {
namespace {

/// What the errors of one variable are relative to, along the reference.
class Yardstick {
 public:
  Yardstick(const System& system, const Series& exact, std::span<const double> peaks, std::size_t variable)
      : peak_(peaks[variable]),
        is_self_limiting_(std::ranges::count(system.flow().self_limiting(), variable) > 0) {
    // A variable that stays at zero has no size but that of the state.
    if (peak_ == 0) {
      peak_ = std::min(1.0, std::ranges::max(peaks));
      return;
    }
    bool is_positive = false, is_negative = false;
    for (std::size_t step = 0; step < exact.size(); ++step) {
      is_positive = is_positive || exact.state(step)[variable] > 0;
      is_negative = is_negative || exact.state(step)[variable] < 0;
    }
    keeps_sign_ = is_positive != is_negative;
  }

  /// Takes the variable's values in the order of time.
  double size_at(double value) {
    constexpr double far_below = 1000;
    has_peaked_ = has_peaked_ || std::abs(value) == peak_;
    if (is_self_limiting_) return std::abs(value);
    return keeps_sign_ && has_peaked_ ? std::clamp(far_below * std::abs(value), deepest_share * peak_, peak_)
                                      : peak_;
  }

 private:
  double peak_;
  bool is_self_limiting_, keeps_sign_ = false, has_peaked_ = false;
};

void find_largest_errors(const System& system, const Series& solved, const ReferenceOrbit& reference,
                         double limit, LennErrors& errors) {
  const std::vector<double> peaks = reference.peaks();
  std::vector<Yardstick> yardsticks;
  for (std::size_t variable = 0; variable < peaks.size(); ++variable)
    yardsticks.emplace_back(system, reference.steps, peaks, variable);
  errors.t_trusted = solved.times.front();
  for (std::size_t step = 0; step < solved.size(); ++step) {
    for (std::size_t variable = 0; variable < peaks.size(); ++variable) {
      const double exact = reference.steps.state(step)[variable];
      const double error = std::abs(solved.state(step)[variable] - exact);
      errors.max_error = std::max(errors.max_error, error);
      const bool is_within = error <= limit * std::max(yardsticks[variable].size_at(exact), least_size);
      if (!is_within && !errors.first_astray) errors.first_astray = variable;
    }
    if (!errors.first_astray) errors.t_trusted = solved.times[step];
  }
}

void add_means(const Series& solved, const Series& exact, std::span<const std::size_t> steps,
               LennErrors& errors) {
  for (std::size_t variable = 0; variable < exact.variables.size(); ++variable) {
    double error_squares = 0;
    double solved_squares = 0;
    double exact_squares = 0;
    for (const std::size_t step : steps) {
      const double value = solved.state(step)[variable];
      const double truth = exact.state(step)[variable];
      error_squares += (value - truth) * (value - truth);
      solved_squares += value * value;
      exact_squares += truth * truth;
    }
    // Eq. 35 of the paper leaves out the division.
    errors.mse.push_back(error_squares / static_cast<double>(steps.size()));
    errors.tic.push_back(error_squares == 0 ? 0
                                            : std::sqrt(error_squares) /
                                                  (std::sqrt(solved_squares) + std::sqrt(exact_squares)));
  }
}

}  // namespace

LennErrors measure_errors(const System& system, const LennSolution& solution, const ReferenceOrbit& reference,
                          double limit, std::size_t stride) {
  const Series& exact = reference.steps;
  Series solved{
      exact.variables,
      {exact.times.begin(), std::upper_bound(exact.times.begin(), exact.times.end(), solution.t_reached())}};
  solved.states = solution.states_at(solved.times);
  const std::span<const std::size_t> requested(
      reference.requested.begin(),
      std::lower_bound(reference.requested.begin(), reference.requested.end(), solved.size()));

  LennErrors errors;
  find_largest_errors(system, solved, reference, limit, errors);
  add_means(solved, exact, requested, errors);
  for (std::size_t index = 0; index < requested.size(); index += stride) {
    const auto values = solved.state(requested[index]);
    const auto truths = exact.state(requested[index]);
    errors.table.push_back(exact.times[requested[index]]);
    errors.table.insert(errors.table.end(), values.begin(), values.end());
    errors.table.insert(errors.table.end(), truths.begin(), truths.end());
    for (std::size_t variable = 0; variable < values.size(); ++variable) {
      errors.table.push_back(std::abs(values[variable] - truths[variable]));
    }
  }
  return errors;
}

}  // namespace dynasweep::nets
