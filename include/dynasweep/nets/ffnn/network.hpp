#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "dynasweep/nets/ffnn/activation.hpp"
#include "dynasweep/nets/predictor/encoding.hpp"

namespace dynasweep::nets {

/// One layer's place among a network's weights, and among the rows that hold one strip's values.
struct Layer {
  std::size_t units = 0;
  /// The units before it, and a last input that is always 1 and carries the bias.
  std::size_t inputs = 0;
  /// Its weights lie unit after unit.
  std::size_t first_weight = 0;
  std::size_t input_row = 0;

  std::size_t output_row() const { return input_row + inputs; }
  optim::MatrixView matrix(std::span<const double> weights) const {
    return {&weights[first_weight], units, inputs, inputs, 1};
  }
  /// Without the biases.
  optim::MatrixView transposed(std::span<const double> weights) const {
    return {&weights[first_weight], inputs - 1, units, 1, inputs};
  }
};

/// A fully connected network with at least one hidden layer and a linear output layer.
class Architecture {
 public:
  Architecture(std::size_t inputs, std::span<const std::size_t> hidden, std::size_t outputs,
               Activation activation);

  const std::vector<Layer>& layers() const { return layers_; }
  const Layer& output() const { return layers_.back(); }
  Activation activation() const { return activation_; }
  std::size_t weight_count() const { return output().first_weight + output().units * output().inputs; }
  /// The rows that `forward` uses.
  std::size_t rows() const { return output().output_row() + output().units; }
  /// The units of each layer, as in "[32 16 4]".
  std::string name() const;

  /// From the inputs in the first rows, fills in every layer's values. Returns the outputs.
  Strip* forward(std::span<const double> weights, Strip* rows) const;
  /// Carries a signal at the given layer's units back to the units of the layer before.
  void back_one_layer(std::span<const double> weights, std::size_t layer, const Strip* values,
                      const Strip* signal, Strip* earlier_signal) const;

  // These three take the rows that `forward` filled, and further rows in the same layout.

  /// Fills in the derivatives of all values along a direction of the weights. The other rows must be 0.
  void push_forward(std::span<const double> weights, std::span<const double> direction, const Strip* values,
                    Strip* velocities) const;
  /// From a signal at the outputs, fills in the signal at every unit.
  void back_propagate(std::span<const double> weights, const Strip* values, Strip* signals) const;
  /// Adds J' times the signal at the outputs, over several strips.
  void add_gradient(const optim::StripRows& values, const optim::StripRows& signals, std::size_t strips,
                    std::span<double> gradient) const;

 private:
  std::vector<Layer> layers_;
  Activation activation_;
};

struct Ffnn final : Regressor {
  Architecture architecture;
  std::vector<double> weights;

  Ffnn(Architecture shape, std::vector<double> values)
      : architecture(std::move(shape)), weights(std::move(values)) {}

  std::size_t scratch_rows() const override { return architecture.rows(); }
  const Strip* evaluate(Strip* rows) const override { return architecture.forward(weights, rows); }
};

}  // namespace dynasweep::nets
