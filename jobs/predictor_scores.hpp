#pragma once

#include "dynasweep/nets/predictor/predictor.hpp"
#include "dynasweep/sweep/job.hpp"
#include "predictor_series.hpp"

namespace dynasweep::jobs {

/// Declares what `write_scores` writes.
void add_score_outputs(const Subject& subject, const Settings& settings, Outputs& outputs);

/// Scores a one-step predictor and its baselines. The status is `non_finite` if its errors are.
Status write_scores(const nets::Predictor& model, const nets::Dataset& data, Lesson& lesson,
                    const Batch& batch, std::size_t row, Records& records);

/// The third revision of the built-in predictors.
RevisionNote long_run_note();

}  // namespace dynasweep::jobs
