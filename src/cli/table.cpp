#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "archive_arguments.hpp"
#include "commands.hpp"
#include "dynasweep/report/tabulate.hpp"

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
                   fmt::format("Any of {}", fmt::join(statistic_names(), ", ")));
    arguments.choice("--view", request_.view, table_views(), "A table of another shape");
    arguments.optional("--task", request_.task, "The run that --view solution shows");
    arguments.choice("--format", format_, {"text", "csv", "markdown", "latex"}, "By default, text");
    arguments.optional("--digits", digits_, "Significant digits; CSV always has all");
  }

  ExitCode run(const Catalogue&) override {
    if (digits_ && (*digits_ < 1 || *digits_ > 17)) throw InputError("--digits must be from 1 to 17");
    const std::map<std::string, std::string (*)(const Table&)> writers{
        {"text", to_text}, {"csv", to_csv}, {"markdown", to_markdown}, {"latex", to_latex}};
    Tabulation result = tabulate(*archive_.open(), request_);
    std::string_view gap;
    for (Table& table : result.tables) {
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
  TableRequest request_;
  std::string format_ = "text";
  std::optional<std::size_t> digits_;
};

}  // namespace

std::unique_ptr<Command> make_table_command() { return std::make_unique<TableCommand>(); }

}  // namespace dynasweep::cli
