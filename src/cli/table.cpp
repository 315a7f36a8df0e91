#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "archive_arguments.hpp"
#include "commands.hpp"
#include "dynasweep/report/commands/presentations.hpp"
#include "dynasweep/report/commands/tabulate.hpp"

namespace dynasweep::cli {
namespace {

class TableCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    archive_.declare(arguments);
    declare_selection(arguments, request_.job, request_.where);
    arguments.list("--by", request_.by, "Group by these columns; R:5 makes five bins of R");
    arguments.optional("--pivot", request_.pivot, "Spread this column across the top, to make a matrix");
    arguments.list("--metric", request_.metrics, "Summarise these columns");
    arguments.list("--stats", request_.statistics,
                   fmt::format("Any of {}", fmt::join(report::statistic_names(), ", ")));
    arguments.optional("--rank", request_.rank, "Rank the models of a comparison by this score");
    arguments.choice("--view", request_.view,
                     report::table_views(report::Presentations(arguments.catalogue())),
                     "A table of another shape");
    arguments.optional("--task", request_.task, "The run to show, for a view of one run");
    arguments.choice("--format", format_, {"text", "csv", "markdown", "latex"}, "By default, text");
    arguments.optional("--digits", digits_, "Significant digits; CSV always has all");
  }

  ExitCode run(const Catalogue& catalogue) override {
    if (digits_ && (*digits_ < 1 || *digits_ > 17)) throw InputError("--digits must be from 1 to 17");
    const std::map<std::string, std::string (*)(const report::Table&)> writers{
        {"text", report::to_text},
        {"csv", report::to_csv},
        {"markdown", report::to_markdown},
        {"latex", report::to_latex}};
    report::Tabulation result =
        report::tabulate(*archive_.open(), report::Presentations(catalogue), request_);
    std::string_view gap;
    for (report::Table& table : result.tables) {
      if (format_ == "csv") {
        if (table.skipped_in_csv) continue;
        result.notices.insert(result.notices.end(), table.notes.begin(), table.notes.end());
      }
      if (digits_) table.set_digits(static_cast<int>(*digits_));
      fmt::print("{}{}", gap, writers.at(format_)(table));
      gap = "\n";
    }
    std::fflush(stdout);
    print_notices(result.notices);
    return exit_complete;
  }

 private:
  ArchiveArguments archive_;
  report::TableRequest request_;
  std::string format_ = "text";
  std::optional<std::size_t> digits_;
};

}  // namespace

std::unique_ptr<Command> make_table_command() { return std::make_unique<TableCommand>(); }

}  // namespace dynasweep::cli
