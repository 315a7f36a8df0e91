#include <fmt/format.h>

#include "commands.hpp"
#include "dynasweep/archive/reader.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/report/commands/csv.hpp"

namespace dynasweep::cli {
namespace {

Numbers numbers_of(const Words& words, std::string_view option) {
  Numbers numbers;
  for (const std::string& word : words) {
    const std::optional<double> number = parse_number(word);
    if (!number) throw InputError(fmt::format("{} takes finite numbers, not '{}'", option, word));
    numbers.push_back(*number);
  }
  return numbers;
}

class PredictCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("ARCHIVE", archive_, "The archive that holds the model");
    arguments.required("--task", task_, "The task's id, or a unique prefix");
    arguments.list(
        "--from", from_,
        "ffnn, legendre: the state to start from; with an embedding, consecutive states, oldest first");
    arguments.optional("--steps", steps_, "How many steps to take");
    arguments.list("--times", times_,
                   "lenn: the times to evaluate at; ffnn, legendre: the time of the start");
  }

  ExitCode run(const Catalogue& catalogue) override {
    const PredictRequest request{numbers_of(from_, "--from"), steps_, numbers_of(times_, "--times")};
    const StoredTask task = open_archive(archive_, Scope::all)->task(task_);
    const auto job = catalogue.find_job(task.kind);
    if (!job)
      throw InputError(
          fmt::format("task {} is of kind '{}', which this program does not have", task.id.hex(), task.kind));
    report::write_csv(stdout, job->predict(task, request));
    return exit_complete;
  }

 private:
  std::string archive_;
  std::string task_;
  Words from_;
  std::optional<std::size_t> steps_;
  Words times_;
};

}  // namespace

std::unique_ptr<Command> make_predict_command() { return std::make_unique<PredictCommand>(); }

}  // namespace dynasweep::cli
