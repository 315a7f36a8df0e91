#pragma once

#include "dynasweep/report/limited_array.hpp"
#include "dynasweep/report/scene.hpp"

namespace dynasweep::jobs {

report::LimitedArray stored_crossings();
report::LimitedArray stored_maxima();

report::Figure draw_bifurcation(const report::Scene& scene);
report::Figure draw_series(const report::Scene& scene);
report::Figure draw_portrait(const report::Scene& scene);
report::Figure draw_section(const report::Scene& scene);

}  // namespace dynasweep::jobs
