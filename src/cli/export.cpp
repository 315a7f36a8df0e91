#include "dynasweep/report/commands/export.hpp"

#include "archive_arguments.hpp"
#include "commands.hpp"
#include "dynasweep/report/commands/presentations.hpp"

namespace dynasweep::cli {
namespace {

class ExportCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    archive_.declare(arguments);
    declare_selection(arguments, request_.job, request_.where);
    arguments.list("--columns", request_.columns, "Only these columns; another job's are joined by point");
    arguments.optional("--task", request_.task, "One task, by the start of its id");
    arguments.optional("--array", request_.array,
                       "An array, such as series or weights, in place of the rows");
    arguments.flag("--fill", request_.fill, "Add the tasks that `refine` left out, with inferred = 1");
  }

  ExitCode run(const Catalogue& catalogue) override {
    const auto store = archive_.open(request_.fill ? archive::Inferred::filled : archive::Inferred::blank);
    print_notices(report::export_csv(*store, report::Presentations(catalogue), request_, stdout));
    return exit_complete;
  }

 private:
  ArchiveArguments archive_;
  report::ExportRequest request_;
};

}  // namespace

std::unique_ptr<Command> make_export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace dynasweep::cli
