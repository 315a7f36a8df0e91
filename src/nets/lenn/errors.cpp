#include "dynasweep/nets/lenn/errors.hpp"

#include <algorithm>
#include <cmath>

#include "dynasweep/nets/lenn/solver.hpp"

namespace dynasweep::nets {
namespace {

void find_largest_errors(const Series& solved, const Series& exact, double limit, LennErrors& errors) {
  const std::size_t dimension = exact.variables.size();
  std::vector<double> peaks(dimension);
  for (std::size_t step = 0; step < solved.size(); ++step) {
    for (std::size_t variable = 0; variable < dimension; ++variable) {
      peaks[variable] = std::max(peaks[variable], std::abs(exact.state(step)[variable]));
    }
  }
  const std::vector<double> scales = error_scales(peaks);
  bool trusted = true;
  for (std::size_t step = 0; step < solved.size(); ++step) {
    for (std::size_t variable = 0; variable < dimension; ++variable) {
      const double error = std::abs(solved.state(step)[variable] - exact.state(step)[variable]);
      errors.max_error = std::max(errors.max_error, error);
      trusted = trusted && error <= limit * scales[variable];
    }
    if (trusted) errors.t_trusted = solved.times[step];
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

LennErrors measure_errors(const LennSolution& solution, const ReferenceOrbit& reference, double limit,
                          std::size_t stride) {
  const Series& exact = reference.steps;
  Series solved{
      exact.variables,
      {exact.times.begin(), std::upper_bound(exact.times.begin(), exact.times.end(), solution.t_reached())}};
  solved.states = solution.states_at(solved.times);
  const std::span<const std::size_t> requested(
      reference.requested.begin(),
      std::lower_bound(reference.requested.begin(), reference.requested.end(), solved.size()));

  LennErrors errors;
  find_largest_errors(solved, exact, limit, errors);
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
