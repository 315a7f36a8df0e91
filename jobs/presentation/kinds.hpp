#pragma once

#include "dynasweep/sweep/job.hpp"

namespace dynasweep::jobs {

// What the built-in jobs' `present` do. Each is in the presentation.cpp of its folder.

void present_orbit(Presentation& shown);
void present_regime(Presentation& shown);
void present_lenn(Presentation& shown);

/// What all predictors share.
void present_predictor(Presentation& shown);
/// What each adds to that.
void present_ffnn(Presentation& shown);
void present_legendre(Presentation& shown);

}  // namespace dynasweep::jobs
