#include "dynasweep/nets/ffnn/network.hpp"

#include <stdexcept>

#include "dynasweep/core/value.hpp"

namespace dynasweep::nets {

Architecture::Architecture(std::size_t inputs, std::span<const std::size_t> hidden, std::size_t outputs,
                           Activation activation)
    : activation_(activation) {
  if (hidden.empty()) throw std::invalid_argument("a network needs a hidden layer");
  layers_.push_back({.units = hidden.front(), .inputs = inputs + 1});
  for (std::size_t index = 1; index <= hidden.size(); ++index) {
    layers_.push_back({.units = index < hidden.size() ? hidden[index] : outputs,
                       .inputs = output().units + 1,
                       .first_weight = weight_count(),
                       .input_row = output().output_row()});
  }
}

std::string Architecture::name() const {
  Numbers units;
  for (const Layer& layer : layers_) units.push_back(static_cast<double>(layer.units));
  return format_value(units);
}

Strip* Architecture::forward(std::span<const double> weights, Strip* rows) const {
  for (const Layer& layer : layers_) {
    Strip* values = rows + layer.output_row();
    values[-1] = Strip::filled(1);
    optim::multiply(layer.matrix(weights), rows + layer.input_row, optim::Update::assign, values);
    if (&layer != &output()) activate(activation_, values, layer.units);
  }
  return rows + output().output_row();
}

void Architecture::back_one_layer(std::span<const double> weights, std::size_t layer, const Strip* values,
                                  const Strip* signal, Strip* earlier_signal) const {
  optim::multiply(layers_[layer].transposed(weights), signal, optim::Update::assign, earlier_signal);
  const Layer& earlier = layers_[layer - 1];
  for (std::size_t unit = 0; unit < earlier.units; ++unit) {
    earlier_signal[unit] = earlier_signal[unit] * slope(activation_, values[earlier.output_row() + unit]);
  }
}

void Architecture::push_forward(std::span<const double> weights, std::span<const double> direction,
                                const Strip* values, Strip* velocities) const {
  for (const Layer& layer : layers_) {
    Strip* velocity = velocities + layer.output_row();
    optim::multiply(layer.matrix(direction), values + layer.input_row, optim::Update::assign, velocity);
    if (layer.input_row > 0)
      optim::multiply(layer.matrix(weights), velocities + layer.input_row, optim::Update::add, velocity);
    if (&layer == &output()) return;
    for (std::size_t unit = 0; unit < layer.units; ++unit) {
      velocity[unit] = velocity[unit] * slope(activation_, values[layer.output_row() + unit]);
    }
  }
}

void Architecture::back_propagate(std::span<const double> weights, const Strip* values,
                                  Strip* signals) const {
  for (std::size_t layer = layers_.size() - 1; layer > 0; --layer) {
    back_one_layer(weights, layer, values, signals + layers_[layer].output_row(),
                   signals + layers_[layer - 1].output_row());
  }
}

void Architecture::add_gradient(const optim::StripRows& values, const optim::StripRows& signals,
                                std::size_t strips, std::span<double> gradient) const {
  for (const Layer& layer : layers_) {
    optim::add_dot_products({signals.data + layer.output_row(), layer.units, signals.stride},
                            {values.data + layer.input_row, layer.inputs, values.stride}, strips,
                            &gradient[layer.first_weight], layer.inputs);
  }
}

}  // namespace dynasweep::nets
