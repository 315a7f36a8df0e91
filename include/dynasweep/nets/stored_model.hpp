#pragma once

// A fitted predictor as the arrays of an archive, and back. docs/ffnn.md describes the form to users.

#include <cstddef>
#include <vector>

#include "dynasweep/core/schema.hpp"
#include "dynasweep/nets/expansion.hpp"
#include "dynasweep/nets/ffnn.hpp"

namespace dynasweep {

ArraySpec scalers_spec(std::size_t variables);
std::vector<double> scaler_rows(const Encoding& encoding);
Encoding read_encoding(const Array& scalers, const Window& window, Target target);

ArraySpec ffnn_weights_spec(const Architecture& architecture);
std::vector<double> weight_rows(const Ffnn& network);
Ffnn read_ffnn(const Array& weights, const Architecture& architecture);

ArraySpec expansion_weights_spec(const Words& variables, std::size_t terms);
std::vector<double> weight_rows(const Expansion& expansion);
/// Takes the shape from `expansion`.
Expansion read_expansion(const Array& weights, Expansion expansion);

}  // namespace dynasweep
