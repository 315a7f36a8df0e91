#pragma once

#include "dynasweep/report/scene.hpp"

namespace dynasweep::jobs {

/// The variables of `--y`, or the first few, without those that the model behind this array did not see.
Words observed_variables(const report::Scene& scene, const Array& array, report::Figure& figure);

report::Figure draw_learning(const report::Scene& scene);
report::Figure draw_prediction(const report::Scene& scene);
report::Figure draw_scatter(const report::Scene& scene);
report::Figure draw_predicted_portrait(const report::Scene& scene);
report::Figure draw_skill(const report::Scene& scene);
report::Figure draw_climate(const report::Scene& scene);

}  // namespace dynasweep::jobs
