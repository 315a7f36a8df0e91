#include "dynasweep/archive/merge.hpp"

#include <fmt/format.h>

#include "commands.hpp"
#include "dynasweep/archive/reader.hpp"
#include "dynasweep/core/text.hpp"

namespace dynasweep::cli {
namespace {

class MergeCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.rest("ARCHIVES", inputs_,
                   "Two or more archives; where their rows differ, the first one's are kept");
    arguments.required("-o,--output", output_, "The joined archive; if it exists, its rows are kept too");
  }

  ExitCode run(const Catalogue& /*catalogue*/) override {
    if (inputs_.size() < 2)
      throw InputError("merge needs two or more archives: dynasweep merge A B -o ARCHIVE");
    const archive::MergeSummary summary = archive::merge_archives({inputs_.begin(), inputs_.end()}, output_);
    for (const std::filesystem::path& input : summary.incomplete)
      fmt::print(stderr, "{}\n", archive::incomplete_notice(input));
    fmt::print("{}: {}; {} finished more than once, of which {} differ{}\n", output_,
               counted(summary.tasks, "task"), summary.shared, summary.differing,
               summary.differing > 0 ? " (the first archive's rows are kept)" : "");
    return exit_complete;
  }

 private:
  Words inputs_;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> make_merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace dynasweep::cli
