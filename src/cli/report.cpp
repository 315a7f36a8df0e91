#include "archive_arguments.hpp"
#include "commands.hpp"
#include "dynasweep/report/commands/files.hpp"
#include "dynasweep/report/commands/html_report.hpp"
#include "dynasweep/report/commands/presentations.hpp"

namespace dynasweep::cli {
namespace {

class ReportCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    archive_.declare(arguments);
    arguments.required("-o,--output", output_, "The page's file, ending in .html");
  }

  ExitCode run(const Catalogue& catalogue) override {
    require_report_output(output_, archive_.path());
    const report::HtmlReport page =
        report::make_html_report(*archive_.open(), report::Presentations(catalogue),
                                 std::filesystem::path(archive_.path()).filename().string());
    report::write_file(output_, page.html);
    print_notices(page.notices);
    return exit_complete;
  }

 private:
  ArchiveArguments archive_;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace dynasweep::cli
