#include "dynasweep/cluster/slurm.hpp"

#include <array>
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include <fmt/format.h>
#include <sys/wait.h>

#include "slurm_scripts.hpp"

namespace dynasweep::cluster {
namespace {

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return word + "'";
}

/// Adds directives after the script's own, and then the commands that set its environment and arguments.
/// `sbatch` reads no directive after the first command, so no path can pass for one.
std::string filled_in(std::string_view script, const std::string& directives, const Submission& submission,
                      const std::filesystem::path& first, const std::filesystem::path& second) {
  std::string commands = fmt::format("DYNASWEEP={}\n", shell_word(submission.program));
  if (!submission.site.empty()) commands += fmt::format("DYNASWEEP_SITE={}\n", shell_word(submission.site));
  if (submission.max_requeues)
    commands += fmt::format("DYNASWEEP_MAX_REQUEUES={}\n", *submission.max_requeues);
  commands += fmt::format("set -- {} {}\n", shell_word(first), shell_word(second));
  const std::size_t end_of_directives = script.find("\n\n") + 1;
  return fmt::format("{}{}\n{}{}", script.substr(0, end_of_directives), directives, commands,
                     script.substr(end_of_directives));
}

}  // namespace

std::string sweep_script_for(const Submission& submission) {
  // SLURM counts whole minutes.
  const auto minutes = static_cast<std::size_t>(std::ceil(submission.seconds / 60));
  const std::string directives = fmt::format("#SBATCH --ntasks={}\n#SBATCH --time={:02}:{:02}:00\n",
                                             submission.ranks, minutes / 60, minutes % 60);
  return filled_in(sweep_script, directives, submission, submission.study, submission.archive);
}

std::string report_script_for(const Submission& submission, const std::filesystem::path& report) {
  return filled_in(report_script, "", submission, submission.archive, report);
}

std::string submit_script(const std::string& script, const Words& sbatch_arguments) {
  std::string command = fmt::format("printf %s {} | sbatch --parsable", shell_word(script));
  for (const std::string& argument : sbatch_arguments) command += ' ' + shell_word(argument);
  std::FILE* output = ::popen(command.c_str(), "r");
  if (output == nullptr) throw std::runtime_error("cannot start sbatch");
  // A site's wrapper may print other lines first.
  std::string last_line;
  for (std::array<char, 1024> line{}; std::fgets(line.data(), line.size(), output) != nullptr;)
    last_line = line.data();
  const int status = ::pclose(output);
  constexpr int not_found = 127;
  if (WIFEXITED(status) && WEXITSTATUS(status) == not_found) {
    throw std::runtime_error("there is no sbatch here; without SLURM, use `mpirun dynasweep run`");
  }
  if (status != 0) throw std::runtime_error("sbatch refused the job");
  // With several clusters it reads "id;cluster".
  return last_line.substr(0, last_line.find_first_of(";\n"));
}

}  // namespace dynasweep::cluster
