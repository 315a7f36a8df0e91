#include "dynasweep/report/commands/plot.hpp"

#include <fmt/ranges.h>

#include "archive_arguments.hpp"
#include "commands.hpp"
#include "dynasweep/report/commands/files.hpp"
#include "dynasweep/report/commands/presentations.hpp"

namespace dynasweep::cli {
namespace {

class PlotCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    archive_.declare(arguments);
    const Words figures = report::figure_names(report::Presentations(arguments.catalogue()));
    arguments.required("FIGURE", request_.figure, fmt::format("One of {}", fmt::join(figures, ", ")));
    arguments.required("-o,--output", output_, "The figure's file, ending in .png, .svg or .pdf");
    declare_selection(arguments, request_.job, request_.where);
    arguments.optional("--task", request_.task, "One task, by the start of its id");
    arguments.optional("--x", request_.x, "The column or variable along the bottom");
    arguments.list("--y", request_.y, "The column or variables up the side");
    arguments.optional("--z", request_.z, "A portrait's third variable");
    arguments.list("--metric", request_.metrics, "The result to show");
    arguments.list("--by", request_.by, "A panel for each value of these columns");
    arguments.list("--log", request_.log, "The log scales: any of x, y and metric, or none");
    arguments.optional("--keep", sources_, "A folder in which to leave the data and the gnuplot script");
  }

  ExitCode run(const Catalogue& catalogue) override {
    const std::string format = report::image_format_of(output_);
    archive_.check_output(output_);
    const report::Drawing drawing =
        report::draw(*archive_.open(), report::Presentations(catalogue), request_);
    if (!sources_.empty()) report::write_sources(drawing, format, sources_);
    report::write_file(output_, report::render(drawing, format));
    fmt::print(stderr, "{}\n", fmt::join(drawing.caption, " "));
    return exit_complete;
  }

 private:
  ArchiveArguments archive_;
  report::PlotRequest request_;
  std::string output_;
  std::string sources_;
};

}  // namespace

std::unique_ptr<Command> make_plot_command() { return std::make_unique<PlotCommand>(); }

}  // namespace dynasweep::cli
