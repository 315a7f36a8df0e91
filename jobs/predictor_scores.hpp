#pragma once

#include "dynasweep/nets/predictor/predictor.hpp"
#include "dynasweep/sweep/job.hpp"

namespace dynasweep {

/// Declares what `write_scores` writes.
void add_score_outputs(const Subject& subject, Outputs& outputs);

/// Scores a one-step predictor and its baselines. The status is `non_finite` if its errors are.
Status write_scores(const nets::Predictor& model, const nets::Dataset& data, const StopFlag& stop,
                    std::size_t row, Records& records);

}  // namespace dynasweep
