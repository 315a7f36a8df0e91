#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/report/commands/files.hpp"
#include "dynasweep/report/commands/plot.hpp"
#include "output/escape.hpp"

namespace dynasweep::report {
namespace {

namespace fs = std::filesystem;

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = (fs::temp_directory_path() / "dynasweep-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot create " + name);
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

std::string content_of(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

/// Each terminal measures text, lines and points in its own way; these scales make the three look alike.
std::string terminal_of(const Drawing& drawing, const std::string& format, int dots_per_inch) {
  const std::string font = "font 'Helvetica,9'";
  if (format == "pdf") {
    return fmt::format(
        "pdfcairo size {:.2f}in,{:.2f}in {} fontscale 0.7 linewidth 0.8 dashlength 1.6 pointscale 0.7",
        drawing.width, drawing.height, font);
  }
  if (format == "svg") {
    return fmt::format("svg size {:.0f},{:.0f} {} fontscale 1.3 linewidth 0.93 background 'white'",
                       96 * drawing.width, 96 * drawing.height, font);
  }
  const double scale = dots_per_inch / 100.0;
  return fmt::format("pngcairo size {:.0f},{:.0f} {} fontscale {} linewidth {} dashlength 1.6 pointscale {}",
                     dots_per_inch * drawing.width, dots_per_inch * drawing.height, font, scale, scale,
                     scale * 0.8);
}

void write_sources(const Drawing& drawing, const std::string& format, const fs::path& folder,
                   int dots_per_inch) {
  fs::create_directories(folder);
  for (const auto& [name, content] : drawing.files) write_file(folder / name, content);
  write_file(folder / "figure.gp",
             fmt::format("set encoding utf8\nset terminal {}\nset output 'figure.{}'\n{}",
                         terminal_of(drawing, format, dots_per_inch), format, drawing.script));
}

/// No shell takes part, and the user's own gnuplot settings are not read.
void run_gnuplot(const fs::path& folder) {
  const fs::path log = folder / "gnuplot.log";
  Words words{"gnuplot", "-d", "-e", "cd " + gnuplot_string(folder.string()), "figure.gp"};
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, "gnuplot", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) {
    throw GnuplotError(
        "figures need gnuplot 5.4 or later, which is not on the PATH; install it (Debian: gnuplot-nox) or "
        "load its module");
  }
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start gnuplot");
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0)
    throw GnuplotError("figures need gnuplot 5.4 or later, with cairo, and this one failed:\n" +
                       content_of(log));
}

}  // namespace

std::string image_format_of(const fs::path& file) {
  std::string ending = file.extension().string();
  for (char& letter : ending) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (ending == ".png" || ending == ".svg" || ending == ".pdf") return ending.substr(1);
  throw InputError(fmt::format("{}: a figure's name must end in .png, .svg or .pdf", file.string()));
}

void write_sources(const Drawing& drawing, const std::string& format, const fs::path& folder) {
  write_sources(drawing, format, folder, print_dots_per_inch);
}

std::string render(const Drawing& drawing, const std::string& format, int dots_per_inch) {
  const TemporaryFolder folder;
  write_sources(drawing, format, folder.path(), dots_per_inch);
  run_gnuplot(folder.path());
  return content_of(folder.path() / ("figure." + format));
}

}  // namespace dynasweep::report
