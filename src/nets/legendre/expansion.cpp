#include "dynasweep/nets/legendre/expansion.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "dynasweep/core/schema.hpp"
#include "dynasweep/nets/predictor/scores.hpp"
#include "dynasweep/optim/cholesky.hpp"
#include "nets/predictor/example_block.hpp"

namespace dynasweep::nets {
namespace {

constexpr int lowest_ridge_exponent = -14;

/// The normal equations of the least-squares fit.
struct Moments {
  /// The lower triangle of the terms' dot products.
  std::vector<double> gram;
  /// Output after output, its dot product with each term.
  std::vector<double> targets;
};

Moments moments_of(const Expansion& expansion, const Dataset& data, const StopFlag& stop) {
  constexpr std::size_t panel_rows = 48;
  const Examples& training = data.split().training;
  const std::size_t terms = expansion.terms().size();
  const std::size_t term_row = expansion.term_row();
  Moments moments{std::vector<double>(terms * terms), std::vector<double>(data.variables() * terms)};
  ExampleBlock block(expansion.scratch_rows());
  const auto fill = [&](std::size_t strip, Strip* rows) {
    data.load_inputs(training, strip, rows);
    Strip* values = expansion.expand(rows);
    data.load_targets(training, strip, values + terms);
    if (strip + 1 < training.strips()) return;
    for (std::size_t term = 0; term < terms; ++term) values[term] = values[term] * training.weights_of(strip);
  };
  block.sweep(training, stop, fill, [&](std::size_t /*first*/, std::size_t strips) {
    for (std::size_t first = 0; first < terms; first += panel_rows) {
      stop.throw_if_requested();
      optim::add_dot_products(block.rows(term_row + first, std::min(panel_rows, terms - first)),
                              block.rows(term_row + first, terms - first), strips,
                              &moments.gram[first * terms + first], terms);
    }
    optim::add_dot_products(block.rows(term_row + terms, data.variables()), block.rows(term_row, terms),
                            strips, moments.targets.data(), terms);
  });
  return moments;
}

}  // namespace

Expansion::Expansion(std::size_t inputs, std::size_t degree, std::size_t outputs)
    : inputs_(inputs), degree_(degree), outputs_(outputs), terms_(1) {
  std::vector<std::size_t> total_degrees{0};
  for (std::size_t input = 0; input < inputs; ++input) {
    const std::size_t without_input = terms_.size();
    for (std::size_t parent = 0; parent < without_input; ++parent) {
      for (std::size_t own = 1; total_degrees[parent] + own <= degree; ++own) {
        terms_.push_back({parent, input, own});
        total_degrees.push_back(total_degrees[parent] + own);
      }
    }
  }
  weights.resize(outputs * terms_.size());
}

double Expansion::term_count(std::size_t inputs, std::size_t degree) {
  double count = 1;
  for (std::size_t k = 1; k <= degree; ++k)
    count = count * static_cast<double>(inputs + k) / static_cast<double>(k);
  return count;
}

Strip* Expansion::expand(Strip* rows) const {
  const auto polynomial = [&](std::size_t degree, std::size_t input) -> Strip& {
    return rows[(degree - 1) * inputs_ + input];
  };
  for (std::size_t degree = 2; degree <= degree_; ++degree) {
    const double inverse = 1 / static_cast<double>(degree);
    for (std::size_t input = 0; input < inputs_; ++input) {
      const Strip two_below = degree == 2 ? Strip::filled(1) : polynomial(degree - 2, input);
      polynomial(degree, input) =
          rows[input] * polynomial(degree - 1, input) * (2 - inverse) - two_below * (1 - inverse);
    }
  }
  Strip* values = rows + term_row();
  values[0] = Strip::filled(1);
  for (std::size_t index = 1; index < terms_.size(); ++index) {
    const Term& term = terms_[index];
    values[index] = values[term.parent] * polynomial(term.degree, term.input);
  }
  return values;
}

const Strip* Expansion::evaluate(Strip* rows) const {
  Strip* values = expand(rows);
  const std::size_t count = terms_.size();
  optim::multiply({weights.data(), outputs_, count, count, 1}, values, optim::Update::assign, values + count);
  return values + count;
}

ExpansionFit fit_expansion(const Dataset& data, std::size_t degree, std::optional<double> ridge,
                           const StopFlag& stop) {
  Expansion trial(data.encoding().inputs(), degree, data.variables());
  const std::size_t terms = trial.terms().size();
  const Moments moments = moments_of(trial, data, stop);
  optim::Cholesky cholesky(terms);
  ExpansionFit best{trial, missing};
  double lowest_error = std::numeric_limits<double>::infinity();

  const auto try_ridge = [&](double value) {
    if (!cholesky.factorise(moments.gram, value * static_cast<double>(data.split().training.count), stop))
      return false;
    trial.weights = moments.targets;
    for (std::size_t k = 0; k < data.variables(); ++k)
      cholesky.solve(std::span(trial.weights).subspan(k * terms, terms));
    const double error = mse(trial, data, data.split().validation, stop);
    if (error < lowest_error || std::isnan(best.ridge)) {
      lowest_error = error;
      best = {trial, value};
    }
    return true;
  };
  if (ridge && try_ridge(*ridge)) return best;
  for (int exponent = lowest_ridge_exponent; exponent <= 0; ++exponent) {
    const double value = 1 / std::pow(10.0, -exponent);
    if (value > ridge.value_or(0) && try_ridge(value) && ridge) break;
  }
  return best;
}

Effort expansion_effort(double terms, std::size_t outputs, std::size_t examples, bool searches_ridge) {
  const double ridges = searches_ridge ? 1 - lowest_ridge_exponent : 1;
  const double evaluation = static_cast<double>(examples) * terms * static_cast<double>(outputs + 4);
  const double products = static_cast<double>(examples) * terms * terms / 2 + 2 * evaluation +
                          ridges * (terms * terms * terms / 6 + evaluation / 5);
  return {.seconds = products * seconds_per_product,
          .bytes = 1.5 * terms * terms * sizeof(double),
          .step_seconds = terms * static_cast<double>(outputs + 4) * seconds_per_product};
}

}  // namespace dynasweep::nets
