// Archives that version 0.1 wrote, with every kind of job, under today's program.

#include <regex>
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "dynasweep/jobs/builtin.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Printed {
  std::string arguments;
  std::string output;
};

/// A line that starts with "$ " has the arguments, and the lines after it the output.
std::vector<Printed> read_transcript(const std::string& text) {
  std::vector<Printed> commands;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("$ ")) {
      commands.push_back({line.substr(2)});
    } else if (!commands.empty()) {
      commands.back().output += line + '\n';
    }
  }
  return commands;
}

/// Predictions are computed anew, so their last digits depend on the machine.
void expect_same_predictions(const std::string& now, const std::string& before) {
  const std::vector<CsvRow> rows = parse_csv(now);
  const std::vector<CsvRow> expected = parse_csv(before);
  ASSERT_EQ(rows.size(), expected.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const auto& [column, cell] : expected[row].cells)
      EXPECT_PRED3(cells_agree, rows[row].text(column), cell, 1e-12);
  }
}

/// The comparison has since gained columns and a stricter test, so only its medians are held to the old ones.
void expect_same_medians(const std::string& now, const std::string& before) {
  const auto medians_of = [](const std::string& table) {
    // The name, three counts and val_mse; then the ranking; test_mse; its ranges; and at last two more
    // numbers.
    const std::regex row(
        R"(\n(\S+ \S+) +(\d+ +\d+ +\d+) +(\S+) +[a-z?]+ +(?:\S+ +)??(\d+\.\d+(?:e-\d+)?) +(\S+\.\.\S+ +)?- +(at least )?(\S+) +(\S+)(?=\n))");
    Words found;
    for (std::sregex_iterator match(table.begin(), table.end(), row), end; match != end; ++match) {
      for (const int group : {1, 2, 3, 4, 7, 8}) found.push_back(match->str(group));
    }
    return found;
  };
  EXPECT_EQ(medians_of(before).size(), 12);
  EXPECT_EQ(medians_of(now), medians_of(before));
}

class ReleasedArchives : public testing::Test {
 protected:
  ReleasedArchives() { std::filesystem::copy(source_file("tests/data/release-0.1"), folder.path()); }

  Workspace folder;
};

TEST_F(ReleasedArchives, GiveTheSameExportsTablesAndPredictions) {
  const std::vector<Printed> commands = read_transcript(read_file(folder.path("printed.txt")));
  ASSERT_GT(commands.size(), 10);
  for (const auto& [arguments, before] : commands) {
    SCOPED_TRACE(arguments);
    const std::string now = folder.output_of(arguments);
    if (arguments.starts_with("predict")) {
      expect_same_predictions(now, before);
    } else if (before.find("one-step prediction") != std::string::npos) {
      expect_same_medians(now, before);
    } else {
      EXPECT_EQ(now, before);
    }
  }
}

TEST_F(ReleasedArchives, HaveEachRowReusedOrRecomputedForAStatedReason) {
  for (const std::string study : {"dynamo", "typed"}) {
    const auto exported = [&](const std::string& kind, std::string_view options) {
      return parse_csv(folder.output_of(
          fmt::format("export {}.h5 --job {} --columns task,seconds {}", study, kind, options)));
    };
    std::map<std::string, std::vector<CsvRow>> before;
    for (const char* kind : {"orbit", "regime", "ffnn", "legendre", "lenn"})
      before[kind] = exported(kind, "");
    const std::string arguments = fmt::format("{0}.yaml -o {0}.h5", study);
    const std::string check = folder.output_of("check " + arguments);
    const Finished run = folder.dynasweep("run " + arguments);
    ASSERT_EQ(run.exit_code, 0) << run.err;

    for (const auto& [kind, rows] : before) {
      SCOPED_TRACE(fmt::format("{} in {}.yaml", kind, study));
      if (builtin_catalogue().find_job(kind)->info().revision == 1) {
        EXPECT_EQ(exported(kind, ""), rows) << "the job's ids changed, but not its revision";
        continue;
      }
      const std::string notice = fmt::format("{} tasks of job '{}' will be recomputed", rows.size(), kind);
      EXPECT_THAT(check, HasSubstr(notice))
          << "list each changed default in the RevisionNote's `new_defaults`";
      EXPECT_THAT(run.err, HasSubstr(notice));
      Words kept;
      for (const CsvRow& row : exported(kind, "--all")) kept.push_back(row.text("task"));
      for (const CsvRow& row : rows) EXPECT_THAT(kept, testing::Contains(row.text("task")));
    }
    EXPECT_THAT(folder.output_of("check " + arguments), Not(HasSubstr("recomputed")));
  }
}

}  // namespace
}  // namespace dynasweep::test
