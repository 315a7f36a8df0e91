#pragma once

#include <csignal>
#include <fstream>
#include <functional>
#include <thread>

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include "archive/probe_job.hpp"
#include "dynasweep/archive/summary.hpp"
#include "dynasweep/core/stopwatch.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {

/// The program with the job `probe`, quoted for the shell.
inline std::string probe_program() { return shell_word(PROBE_PROGRAM); }

inline bool has_open_mpi() { return mpirun(1).find("--oversubscribe") != std::string::npos; }

/// A study of Lorenz's system with this many points.
inline std::string study_of(int points, const std::string& jobs) {
  return fmt::format(
      "system: lorenz\nparameters: {{rho: {{from: 1, to: {}, step: 1}}}}\ninitial: [1, 1, 1]\njobs: [{}]\n",
      points, jobs);
}

inline void sleep_for(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

/// False if it does not come true in a time that is generous even on a loaded machine.
inline bool eventually(const std::function<bool()>& condition, double pause = 0.02, double patience = 60) {
  for (const Stopwatch watch; watch.seconds() < patience; sleep_for(pause)) {
    if (condition()) return true;
  }
  return false;
}

inline std::uint64_t tasks_done(const std::filesystem::path& archive) {
  if (!std::filesystem::exists(archive)) return 0;
  std::uint64_t done = 0;
  for (archive::JobSummary& job : archive::summarise_archive(archive).jobs) done += job.statuses[Status::ok];
  return done;
}

/// A command that runs while the test goes on. Its output goes to the file "log".
class Background {
 public:
  Background(const Workspace& folder, const std::string& command) {
    // A killed Open MPI leaves files behind, which then go with the folder. By default mpirun also waits for
    // two seconds whenever a rank has failed.
    const std::string line = fmt::format(
        "cd {} && export LAUNCHED_BY=$$ TMPDIR=$PWD OMPI_MCA_btl_vader_backing_directory=$PWD "
        "OMPI_MCA_btl_sm_backing_directory=$PWD"
        " OMPI_MCA_odls_base_sigkill_timeout=0 && exec {} </dev/null >log 2>&1",
        shell_word(folder.path().string()), command);
    pid_ = ::fork();
    if (pid_ < 0) throw std::runtime_error("cannot fork");
    if (pid_ != 0) return;
    ::execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
    ::_exit(127);
  }
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background() {
    if (has_ended()) return;
    ::kill(pid_, SIGKILL);
    ::waitpid(pid_, nullptr, 0);
  }

  /// False if the process is gone.
  bool signal(int number) { return !has_ended() && ::kill(pid_, number) == 0; }

  /// The same for one of the ranks that the command, an mpirun, has started.
  bool signal_rank(int rank, int number) const {
    for (const auto& process : std::filesystem::directory_iterator("/proc")) {
      const std::string variable = has_open_mpi() ? "OMPI_COMM_WORLD_RANK" : "PMI_RANK";
      if (!has_line(process.path() / "environ", fmt::format("{}={}", variable, rank), '\0')) continue;
      // MPICH's ranks are not the launcher's children, but they too have its environment.
      if (!has_line(process.path() / "environ", fmt::format("LAUNCHED_BY={}", pid_), '\0')) continue;
      return ::kill(std::stoi(process.path().filename()), number) == 0;
    }
    return false;
  }

  bool has_ended() {
    has_ended_ = has_ended_ || ::waitpid(pid_, &status_, WNOHANG) == pid_;
    return has_ended_;
  }

  /// Waits for the end, and throws if it hangs. It is -1 after a fatal signal.
  int exit_code() {
    if (!eventually([this] { return has_ended(); })) throw std::runtime_error("the command hangs");
    return WIFEXITED(status_) ? WEXITSTATUS(status_) : -1;
  }

 private:
  static bool has_line(const std::filesystem::path& path, const std::string& wanted, char end) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line, end);) {
      if (line == wanted) return true;
    }
    return false;
  }

  pid_t pid_ = 0;
  int status_ = 0;
  bool has_ended_ = false;
};

}  // namespace dynasweep::test
