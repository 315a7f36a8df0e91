#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace dynasweep::test {

/// A file of the project, such as "tests/data/dynamo_values.csv".
std::filesystem::path source_file(std::string_view relative);
std::string read_file(const std::filesystem::path& path);

/// One word for the shell.
std::string shell_word(std::string_view text);
/// The program, quoted for the shell.
std::string program();
/// The start of a shell command that launches this many ranks, whatever the user and the number of cores.
std::string mpirun(int ranks);

/// A line of a CSV file, by column name.
struct CsvRow {
  std::map<std::string, std::string> cells;

  const std::string& text(const std::string& column) const { return cells.at(column); }
  /// NaN for an empty cell.
  double number(const std::string& column) const;
  bool operator==(const CsvRow&) const = default;
};
std::vector<CsvRow> parse_csv(const std::string& text);
/// Whether two cells are the same text, or numbers within this relative margin.
bool cells_agree(const std::string& a, const std::string& b, double margin);

struct Finished {
  int exit_code = 0;
  std::string out;
  std::string err;
};

/// A temporary folder in which a test writes files and runs commands.
class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  std::filesystem::path path(std::string_view name = "") const { return folder_ / name; }
  std::filesystem::path write(std::string_view name, std::string_view content) const;

  Finished shell(const std::string& command) const;
  /// Runs the program with these shell arguments.
  Finished dynasweep(const std::string& arguments) const { return shell(program() + " " + arguments); }
  /// Its standard output. Throws, with the standard error, unless the program succeeds.
  std::string output_of(const std::string& arguments) const;
  /// Runs the study into "study.h5" and exports the rows of one job.
  std::vector<CsvRow> run_study(std::string_view yaml, const std::string& job) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace dynasweep::test
