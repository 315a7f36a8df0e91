#pragma once

#include <cstddef>
#include <vector>

#include "dynasweep/core/stop.hpp"
#include "dynasweep/nets/predictor/dataset.hpp"

namespace dynasweep::nets {

double mean_of(const std::vector<double>& values);

/// The one-step mean squared error of each variable, in its own units.
std::vector<double> variable_mse(const Regressor& regressor, const Dataset& data, const Examples& examples,
                                 const StopFlag& stop = never_stop);
/// Its mean over the variables.
double mse(const Regressor& regressor, const Dataset& data, const Examples& examples,
           const StopFlag& stop = never_stop);

/// The same for "next = present", on the test part.
double persistence_mse(const Dataset& data);
/// Of each variable's next values in the test part.
std::vector<double> test_variances(const Dataset& data);
/// The share of the test part's states with a variable outside its range in the training part.
double share_outside_training(const Dataset& data);

}  // namespace dynasweep::nets
