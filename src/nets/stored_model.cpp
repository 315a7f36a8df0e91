#include "dynasweep/nets/stored_model.hpp"

#include <stdexcept>

namespace dynasweep {
namespace {

/// In both kinds of `weights` array, the columns before the weights say where they belong.
constexpr std::size_t place_columns = 3;

void require_weights(const Array& array, std::size_t rows, std::size_t weights) {
  if (array.rows() != rows || array.values.size() != rows * place_columns + weights) {
    throw std::runtime_error("the stored weights do not fit the task's settings");
  }
}

void add_place(std::vector<double>& rows, std::initializer_list<std::size_t> indices) {
  for (const std::size_t index : indices) rows.push_back(static_cast<double>(index));
}

}  // namespace

ArraySpec scalers_spec(std::size_t variables) {
  return {"scalers",
          "for each variable: a value is offset + scale * the model's input or output",
          {"input_offset", "input_scale", "output_offset", "output_scale"},
          variables};
}

std::vector<double> scaler_rows(const Encoding& encoding) {
  std::vector<double> rows;
  for (std::size_t variable = 0; variable < encoding.variables(); ++variable) {
    const Scaler& input = encoding.input_scalers[variable];
    const Scaler& output = encoding.output_scalers[variable];
    rows.insert(rows.end(), {input.offset, input.scale, output.offset, output.scale});
  }
  return rows;
}

Encoding read_encoding(const Array& scalers, const Window& window, Target target) {
  Encoding encoding{.window = window, .target = target};
  for (std::size_t variable = 0; variable < scalers.rows(); ++variable) {
    const auto row = scalers.row(variable);
    encoding.input_scalers.push_back({row[0], row[1]});
    encoding.output_scalers.push_back({row[2], row[3]});
  }
  return encoding;
}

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

ArraySpec expansion_weights_spec(const Words& variables, std::size_t terms) {
  Words columns{"parent", "input", "degree"};
  for (const std::string& variable : variables) columns.push_back(variable + "_weight");
  return {"weights", "for each term: the earlier term and the polynomial that it multiplies, and its weights",
          columns, terms};
}

std::vector<double> weight_rows(const Expansion& expansion) {
  std::vector<double> rows;
  const std::vector<Term>& terms = expansion.terms();
  for (std::size_t index = 0; index < terms.size(); ++index) {
    add_place(rows, {terms[index].parent, terms[index].input, terms[index].degree});
    for (std::size_t at = index; at < expansion.weights.size(); at += terms.size())
      rows.push_back(expansion.weights[at]);
  }
  return rows;
}

Expansion read_expansion(const Array& weights, Expansion expansion) {
  const std::size_t terms = expansion.terms().size();
  require_weights(weights, terms, expansion.weights.size());
  for (std::size_t at = 0; at < expansion.weights.size(); ++at) {
    expansion.weights[at] = weights.row(at % terms)[place_columns + at / terms];
  }
  return expansion;
}

}  // namespace dynasweep
