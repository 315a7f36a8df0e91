#pragma once

#include <vector>

#include "dynasweep/core/schema.hpp"
#include "dynasweep/nets/ffnn/network.hpp"

namespace dynasweep::nets {

// A network as the `weights` array of an archive, and back.

ArraySpec ffnn_weights_spec(const Architecture& architecture);
std::vector<double> weight_rows(const Ffnn& network);
Ffnn read_ffnn(const Array& weights, const Architecture& architecture);

}  // namespace dynasweep::nets
