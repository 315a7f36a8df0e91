#include <fmt/format.h>

#include "commands.hpp"
#include "dynasweep/archive/reader.hpp"
#include "dynasweep/core/text.hpp"
#include "dynasweep/report/commands/csv.hpp"
#include "dynasweep/sweep/plan.hpp"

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

/// The archive does not hold the task's system or series. Any one will do, as implied values do not depend on
/// it.
Settings implied_for(const StoredTask& task, const Job& job, const Catalogue& catalogue) {
  Subject stand_in;
  if (task.row.find(sweep::initial_column_name(task.variables.front())) == nullptr) {
    stand_in.data = std::make_shared<Series>(Series{.variables = task.variables});
  } else if (!catalogue.systems.empty()) {
    stand_in.system = catalogue.systems.front();
  } else {
    return {};
  }
  return implied_settings(job.settings(stand_in));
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
    const PredictRequest request{numbers_of(from_, "--from"), steps_, numbers_of(times_, "--times"),
                                 [](const std::string& notice) { fmt::print(stderr, "{}\n", notice); }};
    StoredTask task = archive::open_archive(archive_, archive::Scope::all)->task(task_);
    const auto job = catalogue.find_job(task.kind);
    if (!job)
      throw InputError(
          fmt::format("task {} is of kind '{}', which this program does not have", task.id.hex(), task.kind));
    task.settings.set_defaults(implied_for(task, *job, catalogue));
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
