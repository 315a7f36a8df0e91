// Damages each sector of a small archive in turn. DYNASWEEP_SOAK_SEED varies how, and DYNASWEEP_SOAK_FULL=1
// tries every kind of damage and every command on each sector.

#include <random>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "archive/probe_job.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using testing::HasSubstr;
namespace fs = std::filesystem;

constexpr std::size_t sector_bytes = 512;

enum class Harm { zeroed, inverted, one_bit };

std::string study_with(const std::string& sizes) {
  return fmt::format(
      "system: {{parameters: {{a: 1, b: 1}}, equations: {{x: v, v: -b * x + a * v}}}}\n"
      "parameters: {{a: [-0.1, 0, 3], b: {}}}\ninitial: [1, 0]\n"
      "jobs: [{{kind: orbit, t_end: [10, 20], samples: 4, maxima: x, escape_radius: 100}}]\n",
      sizes);
}

std::set<std::string> lines_of(const std::string& text) {
  std::istringstream stream(text);
  std::set<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.insert(line);
  return lines;
}

class Damage : public testing::Test {
 protected:
  std::string harmed(std::string bytes, std::size_t sector, Harm harm) {
    const std::span<char> part = std::span(bytes).subspan(
        sector * sector_bytes, std::min(sector_bytes, bytes.size() - sector * sector_bytes));
    if (harm == Harm::one_bit) {
      part[random() % part.size()] ^= static_cast<char>(1 << random() % 8);
    } else {
      for (char& byte : part) byte = harm == Harm::zeroed ? '\0' : static_cast<char>(~byte);
    }
    return bytes;
  }

  /// It must end, and not by a signal; and a failure must name the file.
  Finished run_on(const std::string& bytes, const std::string& arguments) const {
    folder.write("a.h5", bytes);
    fs::remove(folder.path("made.h5"));
    Finished run = folder.shell(fmt::format("timeout --signal KILL 60 {} {}", program(), arguments));
    EXPECT_THAT(run.exit_code, testing::AnyOf(0, 1, 2)) << arguments << '\n' << run.err;
    if (run.exit_code != 0) {
      EXPECT_THAT(run.err, HasSubstr("a.h5")) << arguments;
    }
    return run;
  }

  void expect_right_or_named(const std::string& bytes, const std::string& arguments) const {
    const Finished run = run_on(bytes, arguments);
    const std::string& right = right_output.at(arguments);
    if (run.exit_code != 0 || run.out == right) return;
    if (arguments.starts_with("status")) {
      EXPECT_THAT(run.out, testing::ContainsRegex("damaged|[1-9][0-9]* pending"));
      return;
    }
    EXPECT_THAT(run.err, HasSubstr("a.h5")) << arguments << '\n' << run.out;
    if (!arguments.starts_with("export")) return;
    const std::set<std::string> right_lines = lines_of(right);
    for (const std::string& line : lines_of(run.out))
      EXPECT_TRUE(right_lines.contains(line) || line.find("(damaged") != std::string::npos) << line;
  }

  /// A run that succeeds leaves the right archive, and one that fails leaves it as it was.
  void expect_repair(const std::string& bytes, const std::string& study, const Snapshots& right) const {
    if (run_on(bytes, fmt::format("run {} -o a.h5 --verify", study)).exit_code == 0) {
      EXPECT_TRUE(same_results(snapshots_of(folder.path("a.h5")), right)) << study;
    } else {
      EXPECT_TRUE(read_file(folder.path("a.h5")) == bytes) << study;
    }
  }

  static int from_environment(const char* name, int fallback) {
    const char* text = std::getenv(name);
    return text == nullptr ? fallback : std::stoi(text);
  }

  Workspace folder;
  std::map<std::string, std::string> right_output;
  std::mt19937 random{static_cast<unsigned>(from_environment("DYNASWEEP_SOAK_SEED", 1))};
  bool tries_all = from_environment("DYNASWEEP_SOAK_FULL", 0) != 0;
};

TEST_F(Damage, ToAnySectorGivesTheRightRowsOrNamesTheFile) {
  folder.write("study.yaml", study_with("[1, 2]"));
  folder.write("wider.yaml", study_with("[1, 2, 3]"));
  folder.output_of("run wider.yaml -o wider.h5");
  folder.output_of("run study.yaml -o a.h5");
  const Snapshots own_rows = snapshots_of(folder.path("a.h5"));
  const Snapshots wider_rows = snapshots_of(folder.path("wider.h5"));
  const std::string whole = read_file(folder.path("a.h5"));
  const Words readers{"status a.h5",
                      "table a.h5",
                      "export a.h5 --array series",
                      "export a.h5 --array maxima",
                      "export a.h5 --where 'a < 1'",
                      "export a.h5 --task " + own_rows.begin()->first};
  for (const std::string& reader : readers) right_output[reader] = folder.output_of(reader);
  right_output["export a.h5"] = folder.output_of("export a.h5");
  Words others{"merge a.h5 wider.h5 -o made.h5", "check wider.yaml -o a.h5"};
  if (folder.shell("command -v gnuplot").exit_code == 0)
    others.insert(others.end(), {"report a.h5 -o r.html", "plot a.h5 map --where 't_end == 10' -o m.svg"});

  for (std::size_t sector = 0; sector * sector_bytes < whole.size(); ++sector) {
    for (const Harm harm : {Harm::zeroed, Harm::inverted, Harm::one_bit}) {
      const std::string bytes = harmed(whole, sector, harm);
      if (bytes == whole) continue;
      SCOPED_TRACE(fmt::format("sector {}, harm {}", sector, static_cast<int>(harm)));
      const auto is_drawn = [&](std::size_t among) { return tries_all || random() % among == 0; };
      expect_right_or_named(bytes, "export a.h5");
      for (const std::string& reader : readers) {
        if (is_drawn(4)) expect_right_or_named(bytes, reader);
      }
      for (const std::string& other : others) {
        if (is_drawn(12)) run_on(bytes, other);
      }
      if (is_drawn(2)) expect_repair(bytes, "study.yaml", own_rows);
      if (is_drawn(2)) expect_repair(bytes, "wider.yaml", wider_rows);
    }
  }
}

// Its texts have no checksums, so damage to them can pass unseen. But nothing may hang or crash.
TEST_F(Damage, ToAnArchiveOfVersion01EndsEveryCommand) {
  const std::string whole = read_file(source_file("tests/data/format-1.h5"));
  for (std::size_t sector = 0; sector * sector_bytes < whole.size(); ++sector) {
    for (const Harm harm : {Harm::zeroed, Harm::inverted, Harm::one_bit}) {
      SCOPED_TRACE(fmt::format("sector {}, harm {}", sector, static_cast<int>(harm)));
      run_on(harmed(whole, sector, harm), "export a.h5 --all --job probe");
    }
  }
}

}  // namespace
}  // namespace dynasweep::test
