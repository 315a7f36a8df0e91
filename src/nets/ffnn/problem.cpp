#include "nets/ffnn/problem.hpp"

#include <algorithm>
#include <numeric>

namespace dynasweep::nets {

FfnnProblem::FfnnProblem(const Architecture& architecture, const Dataset& data, Random& random,
                         const Options& options)
    : architecture_(architecture),
      data_(data),
      random_(random),
      options_(options),
      solver_(options.solver == Solver::cholesky
                  ? cholesky_solver(architecture, data, *options.stop)
                  : conjugate_gradient_solver(architecture, data, random, *options.stop)),
      block_(2 * architecture.rows()),
      velocities_(architecture.rows()),
      accelerations_(architecture.rows()),
      squared_errors_(data.variables()) {}

void FfnnProblem::fill_residuals(std::span<const double> weights, const Examples& examples, std::size_t strip,
                                 Strip* rows, Strip* residuals) const {
  data_.load_inputs(examples, strip, rows);
  data_.load_targets(examples, strip, residuals);
  const Strip* outputs = architecture_.forward(weights, rows);
  for (std::size_t k = 0; k < data_.variables(); ++k) residuals[k] = outputs[k] - residuals[k];
}

double FfnnProblem::cost(std::span<const double> weights) {
  const Examples& training = data_.split().training;
  Strip* rows = block_.strip(0);
  Strip* residuals = rows + architecture_.rows();
  std::fill(squared_errors_.begin(), squared_errors_.end(), Strip{});
  for (std::size_t strip = 0; strip < training.strips(); ++strip) {
    options_.stop->throw_if_requested();
    fill_residuals(weights, training, strip, rows, residuals);
    const Strip weight = training.weights_of(strip);
    for (std::size_t k = 0; k < data_.variables(); ++k) {
      squared_errors_[k] = squared_errors_[k] + residuals[k] * residuals[k] * weight;
    }
  }
  double total = options_.decay * std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  for (const Strip& squares : squared_errors_) total += squares.sum();
  return total;
}

double FfnnProblem::training_mse() const {
  double total = 0;
  for (std::size_t k = 0; k < data_.variables(); ++k) {
    const double scale = data_.encoding().output_scalers[k].scale;
    total += scale * scale * squared_errors_[k].sum();
  }
  return total / static_cast<double>(data_.variables() * data_.split().training.count);
}

template <class Fill>
void FfnnProblem::multiply_transposed(std::span<const double> weights, const Examples& examples, Fill fill,
                                      std::span<double> result) {
  const std::size_t first_signal = architecture_.rows();
  const auto fill_signals = [&](std::size_t strip, Strip* rows) {
    Strip* signal = rows + first_signal + architecture_.output().output_row();
    fill(strip, rows, signal);
    const Strip weight = examples.weights_of(strip);
    for (std::size_t k = 0; k < data_.variables(); ++k) signal[k] = signal[k] * weight;
    architecture_.back_propagate(weights, rows, rows + first_signal);
  };
  std::fill(result.begin(), result.end(), 0);
  block_.sweep(examples, *options_.stop, fill_signals, [&](std::size_t /*first*/, std::size_t strips) {
    architecture_.add_gradient(block_.rows(0, first_signal), block_.rows(first_signal, first_signal), strips,
                               result);
  });
}

void FfnnProblem::linearise(std::span<const double> weights, std::span<double> gradient) {
  const Examples& training = data_.split().training;
  const auto residuals = [&](std::size_t strip, Strip* rows, Strip* result) {
    fill_residuals(weights, training, strip, rows, result);
  };
  multiply_transposed(weights, training, residuals, gradient);
  for (std::size_t index = 0; index < weights.size(); ++index)
    gradient[index] += options_.decay * weights[index];
  steering_ = data_.subsample(options_.steering_examples, random_);
  solver_->linearise(weights, steering_);
}

void FfnnProblem::fill_second_derivatives(std::span<const double> weights, std::span<const double> direction,
                                          const Strip* rows, Strip* result) {
  // The rows of the inputs and of the constant 1 stay 0 in both.
  for (const Layer& layer : architecture_.layers()) {
    Strip* velocity = &velocities_[layer.output_row()];
    Strip* acceleration = &accelerations_[layer.output_row()];
    optim::multiply(layer.matrix(direction), rows + layer.input_row, optim::Update::assign, velocity);
    if (layer.input_row == 0) {
      std::fill_n(acceleration, layer.units, Strip{});
    } else {
      optim::multiply(layer.matrix(direction), &velocities_[layer.input_row], optim::Update::assign,
                      acceleration);
      optim::multiply(layer.matrix(weights), &accelerations_[layer.input_row], optim::Update::add,
                      acceleration);
    }
    if (&layer == &architecture_.output()) {
      for (std::size_t k = 0; k < layer.units; ++k) result[k] = acceleration[k] * 2.0;
      return;
    }
    if (layer.input_row > 0)
      optim::multiply(layer.matrix(weights), &velocities_[layer.input_row], optim::Update::add, velocity);
    for (std::size_t unit = 0; unit < layer.units; ++unit) {
      const Strip& value = rows[layer.output_row() + unit];
      const Strip first = slope(architecture_.activation(), value);
      const Strip bent = bend(architecture_.activation(), value) * velocity[unit] * velocity[unit];
      acceleration[unit] = first * (acceleration[unit] + bent);
      velocity[unit] = first * velocity[unit];
    }
  }
}

void FfnnProblem::curvature(std::span<const double> weights, std::span<const double> direction,
                            std::span<double> result) {
  const auto second_derivatives = [&](std::size_t strip, Strip* rows, Strip* derivatives) {
    data_.load_inputs(steering_, strip, rows);
    architecture_.forward(weights, rows);
    fill_second_derivatives(weights, direction, rows, derivatives);
  };
  multiply_transposed(weights, steering_, second_derivatives, result);
}

}  // namespace dynasweep::nets
