#pragma once

#include "dynasweep/report/scene.hpp"

namespace dynasweep::jobs {

report::Figure draw_solution(const report::Scene& scene);
report::Figure draw_convergence(const report::Scene& scene);
report::Figure draw_weights(const report::Scene& scene);

}  // namespace dynasweep::jobs
