#include "dynasweep/cluster/signals.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <ctime>

#include <sys/time.h>
#include <unistd.h>

namespace dynasweep::cluster {
namespace {

StopFlag stop_flag;

/// SLURM leaves 30 s between TERM and KILL, unless a site sets less.
constexpr time_t seconds_to_save = 10;
std::atomic<time_t> grace_seconds = 1;
std::atomic<bool> is_ending = false;
timer_t grace_timer;
bool has_timer = false;
/// Set once the outcome is known.
constexpr int no_code = -1;
std::atomic<int> final_code = no_code;

void end_after(time_t seconds) {
  if (!has_timer || is_ending.exchange(true)) return;
  const itimerspec once{.it_value = {seconds, 0}};
  ::timer_settime(grace_timer, 0, &once, nullptr);
}

void request_stop(int /*signal*/) { stop_flag.request(); }

// A second signal means no more than the first: SLURM and mpirun both pass on one TERM.
void request_end(int /*signal*/) {
  stop_flag.request();
  end_after(grace_seconds);
}

// To the archive this is a kill, which loses no finished row.
void end_now(int /*signal*/) {
  if (final_code != no_code) ::_exit(final_code);
  static constexpr char message[] =
      "dynasweep: stopped, without waiting any longer for a task, a file or MPI; finished rows are kept, and "
      "the same command goes on\n";
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, message, sizeof message - 1);
  ::_exit(exit_stopped_early);
}

void handle(int number, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  ::sigaction(number, &action, nullptr);
}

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
  sigevent expiry{};
  expiry.sigev_notify = SIGEV_SIGNAL;
  expiry.sigev_signo = SIGRTMIN;
  has_timer = ::timer_create(CLOCK_MONOTONIC, &expiry, &grace_timer) == 0;
  handle(SIGRTMIN, end_now);
  for (const int number : {SIGUSR1, SIGALRM}) handle(number, request_stop);
  for (const int number : {SIGTERM, SIGINT}) handle(number, request_end);
  // A limit on the size of files then gives an error with a message, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  return stop_flag;
}

void allow_time_to_save() { grace_seconds = seconds_to_save; }

void end_soon(ExitCode code) {
  // Thousands of ranks take some seconds to part.
  constexpr time_t seconds_to_shut_down = 20;
  std::fflush(stdout);
  final_code = code;
  end_after(seconds_to_shut_down);
}

void stop_after(double seconds) {
  // A delay of zero would cancel the timer.
  const double delay = std::max(seconds, 1e-3);
  const itimerval once{
      .it_value = {static_cast<time_t>(delay), static_cast<suseconds_t>(std::fmod(delay, 1) * 1e6)}};
  ::setitimer(ITIMER_REAL, &once, nullptr);
}

}  // namespace dynasweep::cluster
