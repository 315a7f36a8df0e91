#pragma once

// An encoding as the `scalers` array of an archive, and back. docs/ffnn.md describes the form to users.

#include <cstddef>
#include <vector>

#include "dynasweep/core/schema.hpp"
#include "dynasweep/nets/predictor/encoding.hpp"

namespace dynasweep::nets {

ArraySpec scalers_spec(std::size_t variables);
std::vector<double> scaler_rows(const Encoding& encoding);
Encoding read_encoding(const Array& scalers, const InputWindow& window, Target target);

}  // namespace dynasweep::nets
