#include "support/workspace.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include <boost/tokenizer.hpp>
#include <fmt/format.h>
#include <sys/wait.h>

#include "dynasweep/core/text.hpp"

namespace dynasweep::test {

std::filesystem::path source_file(std::string_view relative) {
  return std::filesystem::path(SOURCE_DIR) / relative;
}

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

std::string program() { return shell_word(PROGRAM); }

std::string mpirun(int ranks) {
  return fmt::format("{}{} --bind-to none -n {}", shell_word(MPIEXEC),
                     HAS_OPEN_MPI ? " --allow-run-as-root --oversubscribe" : "", ranks);
}

double CsvRow::number(const std::string& column) const {
  return text(column).empty() ? std::nan("") : std::strtod(text(column).c_str(), nullptr);
}

std::vector<CsvRow> parse_csv(const std::string& text) {
  using Separator = boost::escaped_list_separator<char>;
  std::istringstream lines(text);
  std::vector<std::string> header;
  std::vector<CsvRow> rows;
  for (std::string line; std::getline(lines, line);) {
    const boost::tokenizer<Separator> fields(line, Separator("", ",", "\""));
    if (header.empty()) {
      header.assign(fields.begin(), fields.end());
      continue;
    }
    CsvRow& row = rows.emplace_back();
    for (const std::string& field : fields) row.cells.emplace(header.at(row.cells.size()), field);
  }
  return rows;
}

bool cells_agree(const std::string& a, const std::string& b, double margin) {
  const std::optional<double> first = parse_number(a);
  const std::optional<double> second = parse_number(b);
  return first && second ? std::abs(*first - *second) <= margin * std::abs(*second) : a == b;
}

Workspace::Workspace() {
  std::string pattern = (std::filesystem::temp_directory_path() / "dynasweep-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  folder_ = pattern;
}

Workspace::~Workspace() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path Workspace::write(std::string_view name, std::string_view content) const {
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

Finished Workspace::shell(const std::string& command) const {
  const int status = std::system(
      fmt::format("cd {} && ( {}\n) </dev/null >.stdout 2>.stderr", shell_word(folder_.string()), command)
          .c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(path(".stdout")),
          read_file(path(".stderr"))};
}

std::string Workspace::output_of(const std::string& arguments) const {
  const Finished run = dynasweep(arguments);
  if (run.exit_code != 0) {
    throw std::runtime_error(fmt::format("'{}' ended with {}: {}", arguments, run.exit_code, run.err));
  }
  return run.out;
}

std::vector<CsvRow> Workspace::run_study(std::string_view yaml, const std::string& job) const {
  write("study.yaml", yaml);
  output_of("run study.yaml -o study.h5");
  return parse_csv(output_of("export study.h5 --job " + shell_word(job)));
}

}  // namespace dynasweep::test
