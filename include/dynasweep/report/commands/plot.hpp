#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

#include "dynasweep/report/figure.hpp"
#include "dynasweep/report/job_group.hpp"
#include "dynasweep/report/requests.hpp"

namespace dynasweep::report {

/// The figures of any job, and then those that jobs add.
Words figure_names(const Presentations& presentations);

/// Draws those of the jobs that suit the figure, and ignores the request's job.
Drawing draw(const JobGroup& candidates, const PlotRequest& request);
/// Without a job in the request, draws the first job that suits the figure.
Drawing draw(const ResultStore& store, const Presentations& presentations, const PlotRequest& request);

/// gnuplot is missing, or could not draw.
class GnuplotError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// "png", "svg" or "pdf". Throws an InputError for any other ending.
std::string image_format_of(const std::filesystem::path& file);

/// Writes the data and figure.gp, which draws figure.FORMAT when gnuplot runs it in that folder.
void write_sources(const Drawing& drawing, const std::string& format, const std::filesystem::path& folder);

inline constexpr int print_dots_per_inch = 300;

/// Runs gnuplot, and gives the image's bytes.
std::string render(const Drawing& drawing, const std::string& format,
                   int dots_per_inch = print_dots_per_inch);

}  // namespace dynasweep::report
