#pragma once

#include <memory>

#include "dynasweep/nets/predictor/predictor.hpp"

namespace dynasweep::nets {

/// A model without a memory of its own: a regressor from the states in its input window to the next one.
std::unique_ptr<Predictor> regression_predictor(std::unique_ptr<const Regressor> regressor,
                                                Encoding encoding);

}  // namespace dynasweep::nets
