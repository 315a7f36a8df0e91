#pragma once

#include <cstddef>
#include <vector>

#include "dynasweep/core/schema.hpp"
#include "dynasweep/nets/legendre/expansion.hpp"

namespace dynasweep::nets {

// An expansion as the `weights` array of an archive, and back.

ArraySpec expansion_weights_spec(const Words& variables, std::size_t terms);
std::vector<double> weight_rows(const Expansion& expansion);
/// Takes the shape from `expansion`.
Expansion read_expansion(const Array& weights, Expansion expansion);

}  // namespace dynasweep::nets
