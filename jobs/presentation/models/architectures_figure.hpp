#pragma once

#include "dynasweep/report/scene.hpp"

namespace dynasweep::jobs {

/// Every run's score, with a line for each variant of the models.
report::Figure draw_architectures(const report::Scene& scene);

}  // namespace dynasweep::jobs
