#include "dynasweep/nets/ffnn/stored_network.hpp"

#include "nets/predictor/stored_weights.hpp"

namespace dynasweep::nets {

ArraySpec ffnn_weights_spec(const Architecture& architecture) {
  return {"weights",
          "the network at its best epoch; each unit's last input is its bias",
          {"layer", "unit", "input", "weight"},
          architecture.weight_count()};
}

std::vector<double> weight_rows(const Ffnn& network) {
  std::vector<double> rows;
  const std::vector<Layer>& layers = network.architecture.layers();
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const Layer& layer = layers[index];
    for (std::size_t weight = 0; weight < layer.units * layer.inputs; ++weight) {
      add_place(rows, {index, weight / layer.inputs, weight % layer.inputs});
      rows.push_back(network.weights[layer.first_weight + weight]);
    }
  }
  return rows;
}

Ffnn read_ffnn(const Array& weights, const Architecture& architecture) {
  require_weights(weights, architecture.weight_count(), architecture.weight_count());
  Ffnn network(architecture, {});
  for (std::size_t row = 0; row < weights.rows(); ++row) network.weights.push_back(weights.row(row).back());
  return network;
}

}  // namespace dynasweep::nets
