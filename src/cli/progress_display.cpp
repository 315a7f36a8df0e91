#include "progress_display.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <fmt/format.h>
#include <unistd.h>

#include "dynasweep/cluster/duration.hpp"

namespace dynasweep::cli {
namespace {

bool writes_to_terminal() {
  if (::isatty(STDERR_FILENO) != 0) return true;
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return false;
  // mpirun passes on what its ranks write, so what counts is where its own standard error goes.
  std::error_code unknown;
  const std::string target =
      std::filesystem::read_symlink(fmt::format("/proc/{}/fd/2", ::getppid()), unknown);
  return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
}

std::string format_rate(double per_second) {
  if (per_second >= 100) return fmt::format("{:.0f}/s", per_second);
  if (per_second >= 0.1) return fmt::format("{:.1f}/s", per_second);
  return fmt::format("{:.1f}/h", per_second * 3600);
}

}  // namespace

ProgressDisplay::ProgressDisplay(std::uint64_t tasks, std::uint64_t finished, bool has_rounds)
    : tasks_(tasks),
      finished_before_(finished),
      has_rounds_(has_rounds),
      on_terminal_(writes_to_terminal()) {}

void ProgressDisplay::show(const cluster::Progress& progress) {
  constexpr std::size_t bar_width = 16;
  constexpr double longest_silence = 900;
  const double seconds = watch_.seconds();
  if (!on_terminal_ && seconds < next_line_at_) return;
  const std::uint64_t finished = finished_before_ + progress.finished;
  const std::uint64_t tasks = tasks_ + progress.added;
  std::string line = fmt::format("{:3}% {}/{} tasks", 100 * finished / tasks, finished, tasks);
  if (progress.finished > 0) {
    line += fmt::format(", {}, {} left", format_rate(static_cast<double>(progress.finished) / seconds),
                        cluster::format_duration(std::max(1.0, progress.seconds_left)));
  }
  if (has_rounds_) line += fmt::format(" in round {}", progress.round);
  if (on_terminal_) {
    // Wrapping is off meanwhile, or a narrow terminal would scroll at every update.
    fmt::print(stderr, "\r\x1b[K\x1b[?7l[{:<{}}] {}\x1b[?7h", std::string(bar_width * finished / tasks, '#'),
               bar_width, line);
    has_bar_ = true;
  } else {
    fmt::print(stderr, "{}\n", line);
    next_line_at_ = seconds + std::min(seconds, longest_silence);
  }
}

void ProgressDisplay::clear() {
  if (has_bar_) fmt::print(stderr, "\r\x1b[K");
  has_bar_ = false;
}

}  // namespace dynasweep::cli
