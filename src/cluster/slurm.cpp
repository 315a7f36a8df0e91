#include "dynasweep/cluster/slurm.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/wait.h>

#include "dynasweep/archive/disk.hpp"
#include "dynasweep/core/hash.hpp"
#include "dynasweep/core/words.hpp"
#include "slurm_scripts.hpp"

namespace dynasweep::cluster {
namespace {

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return word + "'";
}

std::string variables_for(const Submission& submission) {
  std::string lines = fmt::format("DYNASWEEP={}\n", shell_word(submission.program));
  if (!submission.site.empty()) lines += fmt::format("DYNASWEEP_SITE={}\n", shell_word(submission.site));
  return lines;
}

/// Adds directives after the script's own, and then the commands that set its variables and arguments.
/// `sbatch` reads no directive after the first command, so no path can pass for one.
std::string filled_in(std::string_view script, const std::string& directives, const std::string& variables,
                      const std::filesystem::path& first, const std::filesystem::path& second) {
  const std::string commands =
      fmt::format("{}set -- {} {}\n", variables, shell_word(first), shell_word(second));
  const std::size_t end_of_directives = script.find("\n\n") + 1;
  return fmt::format("{}{}\n{}{}", script.substr(0, end_of_directives), directives, commands,
                     script.substr(end_of_directives));
}

/// A job's comment, by which a later submission for the same archive finds it.
std::string tag_of(const std::filesystem::path& archive) {
  return "dynasweep-" + Hasher().text(archive::real_path(archive).string()).finish().hex();
}

struct Printed {
  Words lines;
  /// As `wait` gives it.
  int status = 0;
};

Printed output_of(const std::string& command) {
  std::FILE* output = ::popen(command.c_str(), "r");
  if (output == nullptr) throw std::runtime_error("cannot start a shell");
  Printed printed;
  for (std::array<char, 1024> buffer{}; std::fgets(buffer.data(), buffer.size(), output) != nullptr;) {
    const std::string_view line = buffer.data();
    printed.lines.emplace_back(line.substr(0, line.find_first_of("\r\n")));
  }
  printed.status = ::pclose(output);
  return printed;
}

/// The job id with which the line starts, if nothing follows it but a separator. Otherwise it is empty.
std::string id_at_start(std::string_view line, char separator) {
  const std::string_view id = line.substr(0, line.find(separator));
  return id.find_first_not_of("0123456789") == std::string_view::npos ? std::string(id) : "";
}

/// With `--quiet`, sbatch would not print the job's id. It takes any unambiguous start of a long option.
Words without_quiet(Words arguments) {
  std::erase_if(arguments, [](const std::string& argument) {
    return argument == "-Q" || (argument.size() > 3 && std::string_view("--quiet").starts_with(argument));
  });
  // The options of one letter that take no value can be written as one word.
  for (std::string& argument : arguments) {
    if (argument.starts_with('-') && argument.find_first_not_of("HOQWksv", 1) == std::string::npos)
      std::erase(argument, 'Q');
  }
  return arguments;
}

std::string submit_script(const std::string& script, const Words& arguments) {
  // These would override the script's directives.
  std::string command = fmt::format(
      "unset SBATCH_TIMELIMIT SBATCH_NO_REQUEUE SBATCH_OPEN_MODE SBATCH_SIGNAL SBATCH_ARRAY_INX; "
      "printf %s {} | sbatch --parsable",
      shell_word(script));
  for (const std::string& argument : without_quiet(arguments)) command += ' ' + shell_word(argument);
  const Printed printed = output_of(command);
  constexpr int not_found = 127;
  if (WIFEXITED(printed.status) && WEXITSTATUS(printed.status) == not_found) {
    throw std::runtime_error("there is no sbatch here; without SLURM, use `mpirun dynasweep run`");
  }
  if (printed.status != 0) throw std::runtime_error("sbatch refused the job");
  // With several clusters it reads "id;cluster". A site's wrapper may print other lines, or drop --parsable.
  constexpr std::string_view sentence = "Submitted batch job ";
  std::string job;
  for (const std::string_view line : printed.lines) {
    const std::string id =
        line.starts_with(sentence) ? id_at_start(line.substr(sentence.size()), ' ') : id_at_start(line, ';');
    if (!id.empty()) job = id;
  }
  return job;
}

}  // namespace

std::string sweep_script_for(const Submission& submission) {
  // SLURM counts whole minutes.
  const auto minutes = static_cast<std::size_t>(std::ceil(submission.seconds / 60));
  const std::string directives =
      fmt::format("#SBATCH --comment={}\n#SBATCH --ntasks={}\n#SBATCH --time={:02}:{:02}:00\n",
                  tag_of(submission.archive), submission.ranks, minutes / 60, minutes % 60);
  std::string variables = variables_for(submission) + fmt::format("DYNASWEEP_SECONDS={}\n", 60 * minutes);
  if (submission.max_requeues)
    variables += fmt::format("DYNASWEEP_MAX_REQUEUES={}\n", *submission.max_requeues);
  return filled_in(sweep_script, directives, variables, submission.study, submission.archive);
}

std::optional<Words> jobs_submitted_for(const std::filesystem::path& archive) {
  // The user's SQUEUE_ variables would hide jobs.
  const Printed printed = output_of(
      "unset $(env | sed -n 's/^\\(SQUEUE_[A-Z_]*\\)=.*/\\1/p') SQUEUE_FORMAT; "
      "timeout --kill-after 1 5 squeue --noheader --all --user \"$(id -u)\" --format '%F %k' "
      "</dev/null 2>/dev/null");
  if (printed.status != 0) return std::nullopt;
  const std::string ending = ' ' + tag_of(archive);
  Words jobs;
  for (const std::string& line : printed.lines) {
    if (const std::string id = id_at_start(line, ' '); !id.empty() && line.ends_with(ending))
      add_once(jobs, id);
  }
  return jobs;
}

std::string submit_sweep(const Submission& submission, const Words& earlier, const Words& sbatch_arguments) {
  Words arguments = sbatch_arguments;
  // It comes first, so that a dependency of the user's wins. The script then does the waiting.
  if (!earlier.empty())
    arguments.insert(arguments.begin(), fmt::format("--dependency=afterany:{}", fmt::join(earlier, ":")));
  return submit_script(sweep_script_for(submission), arguments);
}

std::string submit_report(const Submission& submission, const std::filesystem::path& report,
                          const std::string& sweep_job, const Words& sbatch_arguments) {
  // It needs the sweep's account and partition, but only one core. It may share the sweep's log.
  Words arguments = sbatch_arguments;
  arguments.insert(arguments.end(), {"--nodes=1", "--ntasks=1", "--ntasks-per-node=1", "--open-mode=append",
                                     "--dependency=afterok:" + sweep_job});
  const auto makes_array = [](const std::string& word) {
    return word.starts_with("--array") || word.starts_with("-a");
  };
  if (std::ranges::any_of(sbatch_arguments, makes_array)) arguments.emplace_back("--array=0");
  return submit_script(filled_in(report_script, "", variables_for(submission), submission.archive, report),
                       arguments);
}

}  // namespace dynasweep::cluster
