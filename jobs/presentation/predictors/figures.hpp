#pragma once

#include "dynasweep/report/scene.hpp"

namespace dynasweep::jobs {

report::Figure draw_learning(const report::Scene& scene);
report::Figure draw_prediction(const report::Scene& scene);

}  // namespace dynasweep::jobs
