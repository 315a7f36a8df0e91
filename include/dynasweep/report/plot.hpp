#pragma once

#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>

#include "dynasweep/report/job_group.hpp"

namespace dynasweep {

/// The options of `dynasweep plot`; all but `figure` may be empty.
struct PlotRequest {
  std::string figure;
  std::string job;
  std::string where;
  std::string task;
  std::string x;
  Words y;
  std::string z;
  Words metrics;
  Words by;
  /// Any of x, y and metric, or `none`. By default the values decide.
  Words log;
};

/// A figure as gnuplot's input.
struct Drawing {
  /// All but the choice of terminal and output.
  std::string script;
  /// The data that the script reads, by file name.
  std::map<std::string, std::string> files;
  /// In inches.
  double width = 0;
  double height = 0;
  /// What is shown, and what was pooled or left out.
  Words caption;
};

const Words& figure_names();

/// Draws those of the jobs that suit the figure, and ignores the request's job.
Drawing draw(const JobGroup& candidates, const PlotRequest& request);
/// Without a job in the request, draws the first job that suits the figure.
Drawing draw(const ResultStore& store, const PlotRequest& request);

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

}  // namespace dynasweep
