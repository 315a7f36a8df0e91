#include "dynasweep/cluster/signals.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>

#include <sys/time.h>
#include <unistd.h>

#include "dynasweep/core/error.hpp"

namespace dynasweep::cluster {
namespace {

StopFlag stop_flag;

// A second signal means no more than the first: SLURM and mpirun both pass on one TERM.
void request_stop(int /*signal*/) { stop_flag.request(); }

// This function and the next run on a processor that lacks the build's instructions, so they only make calls.
void explain_illegal_instruction(int /*signal*/) {
  static constexpr char message[] =
      "dynasweep: this program was built for a newer CPU than this node has (-march=" DYNASWEEP_ARCH
      ").\nBuild it on the oldest type of node that will run it, or configure with "
      "-DDYNASWEEP_ARCH=x86-64-v3 for any node with AVX2.\n";
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, message, sizeof message - 1);
  ::_exit(exit_failure);
}

// It runs before the static initialisers, which may use such instructions too.
[[gnu::constructor(101)]] void catch_illegal_instructions() {
  std::signal(SIGILL, explain_illegal_instruction);
}

}  // namespace

StopFlag& stop_on_signals() {
  struct sigaction action {};
  action.sa_handler = request_stop;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGUSR1, SIGTERM, SIGINT, SIGALRM}) ::sigaction(number, &action, nullptr);
  // A limit on the size of files then gives an error with a message, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  return stop_flag;
}

void stop_after(double seconds) {
  // A delay of zero would cancel the timer.
  const double delay = std::max(seconds, 1e-3);
  const itimerval once{
      .it_value = {static_cast<time_t>(delay), static_cast<suseconds_t>(std::fmod(delay, 1) * 1e6)}};
  ::setitimer(ITIMER_REAL, &once, nullptr);
}

}  // namespace dynasweep::cluster
