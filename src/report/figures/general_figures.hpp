#pragma once

#include <string>

#include "dynasweep/report/presentation.hpp"

namespace dynasweep::report {

// The figures that suit any job.

Figure draw_map(const Scene& scene);
Figure draw_histogram(const Scene& scene);
Figure draw_runs(const Scene& scene);

/// The one that these jobs add under that name, or else a general one, or else another kind's.
/// Throws an InputError if there is none.
const FigureKind& find_figure(const JobGroup& group, const std::string& name);

}  // namespace dynasweep::report
