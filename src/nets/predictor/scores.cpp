#include "dynasweep/nets/predictor/scores.hpp"

#include <numeric>

namespace dynasweep::nets {
namespace {

/// For each variable, the mean over the test part of `term(variable, present value, next value)`.
template <class Term>
std::vector<double> test_means(const Dataset& data, Term term) {
  const Examples& test = data.split().test;
  std::vector<double> means(data.variables());
  for (std::size_t variable = 0; variable < means.size(); ++variable) {
    Strip sum{};
    for (std::size_t strip = 0; strip < test.strips(); ++strip) {
      const Strip value =
          term(variable, data.values(variable, test, strip, 0), data.values(variable, test, strip, 1));
      sum = sum + value * test.weights_of(strip);
    }
    means[variable] = sum.sum() / static_cast<double>(test.count);
  }
  return means;
}

Strip square(const Strip& value) { return value * value; }

}  // namespace

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::vector<double> variable_mse(const Regressor& regressor, const Dataset& data, const Examples& examples,
                                 const StopFlag& stop) {
  std::vector<Strip> rows(regressor.scratch_rows());
  std::vector<Strip> sums(data.variables());
  for (std::size_t strip = 0; strip < examples.strips(); ++strip) {
    stop.throw_if_requested();
    data.load_inputs(examples, strip, rows.data());
    const Strip* outputs = regressor.evaluate(rows.data());
    const Strip weight = examples.weights_of(strip);
    for (std::size_t variable = 0; variable < sums.size(); ++variable) {
      const Strip predicted =
          data.encoding().next_value(variable, data.values(variable, examples, strip, 0), outputs[variable]);
      sums[variable] =
          sums[variable] + square(predicted - data.values(variable, examples, strip, 1)) * weight;
    }
  }
  std::vector<double> means;
  for (const Strip& sum : sums) means.push_back(sum.sum() / static_cast<double>(examples.count));
  return means;
}

double mse(const Regressor& regressor, const Dataset& data, const Examples& examples, const StopFlag& stop) {
  return mean_of(variable_mse(regressor, data, examples, stop));
}

double persistence_mse(const Dataset& data) {
  return mean_of(test_means(
      data, [](std::size_t, const Strip& present, const Strip& next) { return square(next - present); }));
}

std::vector<double> test_variances(const Dataset& data) {
  // Measuring from one of the values gives a constant variable a variance of exactly 0.
  const auto origin = data.series().state(data.split().test.first + 1);
  const std::vector<double> means = test_means(
      data, [&](std::size_t variable, const Strip&, const Strip& next) { return next - origin[variable]; });
  return test_means(data, [&](std::size_t variable, const Strip&, const Strip& next) {
    return square(next - origin[variable] - means[variable]);
  });
}

double share_outside_training(const Dataset& data) {
  const Examples& test = data.split().test;
  std::size_t outside = 0;
  for (std::size_t index = 0; index < test.count; ++index) {
    const auto state = data.series().state(test.sample(index));
    for (std::size_t variable = 0; variable < state.size(); ++variable) {
      const Spread& spread = data.spread(variable);
      if (state[variable] < spread.lowest || state[variable] > spread.highest) {
        ++outside;
        break;
      }
    }
  }
  return static_cast<double>(outside) / static_cast<double>(test.count);
}

}  // namespace dynasweep::nets
