// How maps and shares show cycles, and tasks that failed.
#include <regex>
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "dynasweep/report/commands/plot.hpp"
#include "dynasweep/report/commands/tabulate.hpp"
#include "memory_store.hpp"

namespace dynasweep::test {
namespace {

using namespace report;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// Two lines of five cells. The first failure is as version 0.1 stored it.
MemoryStore cycles(const std::string& across = "R") {
  MemoryStore store;
  const std::string peaks = across == "peaks" ? "job_peaks" : "peaks";
  store.add_job("regime", "regime",
                {numbers(across, ColumnRole::parameter), numbers("Q", ColumnRole::parameter),
                 labels("regime", ColumnRole::result, {"fixed_point", "periodic", "chaotic", "undecided"}),
                 numbers("lyapunov_1"), numbers("period"), numbers(peaks)});
  std::vector<MemoryStore::Cells> tasks;
  for (const double count : {1, 2, 8, 9, 40})
    tasks.push_back({{"regime", "periodic"}, {peaks, count}, {"period", 2 * count}});
  tasks.insert(tasks.end(), {{{"regime", "chaotic"}},
                             {{"regime", "fixed_point"}},
                             {{"regime", "undecided"}, {"status", "step_limit"}},
                             {{"status", "non_finite"}},
                             {{"status", "pending"}}});
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    tasks[index].insert(
        {{across, static_cast<double>(index % 5)}, {"Q", index < 5 ? 0.0 : 1.0}, {"lyapunov_1", 0.0}});
    store.add_task(tasks[index]);
  }
  return store;
}

/// The last number of each box.
Words paints(const Drawing& drawing, const std::string& file) {
  Words found;
  std::istringstream lines(drawing.files.at(file));
  for (std::string line; std::getline(lines, line);) {
    if (line.front() != '#') found.push_back(line.substr(line.rfind(' ') + 1));
  }
  return found;
}

/// The legend's title for each colour, which must have only one.
Words titles_of(const Drawing& drawing, const Words& colours) {
  Words titles;
  for (const std::string& colour : colours) {
    const std::regex entry("fc rgb '" + colour + "' title '([^']*)'");
    const std::vector<std::smatch> found(
        std::sregex_iterator(drawing.script.begin(), drawing.script.end(), entry), std::sregex_iterator());
    EXPECT_EQ(found.size(), 1) << colour << " in " << drawing.script;
    titles.push_back(found.empty() ? "" : std::regex_replace(found[0].str(1), std::regex(R"(\\)"), ""));
  }
  return titles;
}

/// What a reader finds in the legend for each cell of a map of classes.
Words classes_of(const Drawing& drawing) {
  Words colours;
  for (const std::string& place : paints(drawing, "data1.txt")) {
    std::smatch stop;
    std::regex_search(drawing.script, stop, std::regex("[( ]" + place + " '(#\\w{6})'"));
    colours.push_back(stop.str(1));
  }
  return titles_of(drawing, colours);
}

TEST(Map, OfPeaksHasAColourForEachSmallNumberAndElseTheRegime) {
  EXPECT_THAT(classes_of(draw(cycles(), builtin(), {.figure = "map", .metrics = {"peaks"}})),
              ElementsAre("peaks = 1", "peaks = 2", "peaks = 8", "peaks > 8", "peaks > 8", "chaotic",
                          "fixed_point", "failed (step_limit)", "failed (non_finite)", "pending"));
}

TEST(Map, OfPeriodsShowsWhyACellHasNone) {
  const Drawing map = draw(cycles(), builtin(), {.figure = "map", .metrics = {"period"}});
  Words colours;
  for (const std::string& number : paints(map, "data1.txt"))
    colours.push_back(fmt::format("#{:06x}", std::lround(std::stod(number))));
  EXPECT_THAT(titles_of(map, colours),
              ElementsAre("chaotic", "fixed_point", "failed (step_limit)", "failed (non_finite)", "pending"));
  EXPECT_THAT(paints(map, "data2.txt"), ElementsAre("2", "4", "16", "18", "80"));
  EXPECT_THAT(map.script, Not(HasSubstr("no value'")));
}

TEST(Map, DoesNotTakeAParameterForTheCount) {
  const MemoryStore store = cycles("peaks");
  EXPECT_EQ(classes_of(draw(store, builtin(), {.figure = "map", .metrics = {"job_peaks"}})).at(2),
            "job_peaks = 8");
  EXPECT_THAT(draw(store, builtin(), {.figure = "map", .metrics = {"peaks"}}).script,
              Not(HasSubstr("chaotic")));
}

TEST(FailedTask, IsShownWithItsStatusAndNeverAsUndecided) {
  const MemoryStore store = cycles();
  const auto shows_failures = AllOf(HasSubstr("failed (step_limit)"), HasSubstr("failed (non_finite)"));
  const Words cells = classes_of(draw(store, builtin(), {.figure = "map"}));
  EXPECT_THAT(Words(cells.begin() + 6, cells.end()),
              ElementsAre("fixed_point", "failed (step_limit)", "failed (non_finite)", "pending"));
  EXPECT_THAT(draw(store, builtin(), {.figure = "map", .where = "Q == 1"}).script,
              AllOf(HasSubstr("failed (step"), Not(HasSubstr("undecided"))));
  EXPECT_THAT(to_csv(tabulate(store, builtin(), {}).tables.at(0)), shows_failures);
  for (const TableRequest& request : {TableRequest{}, {.by = {"Q"}}, {.by = {"Q"}, .pivot = "R"}}) {
    for (const Table& table : tabulate(store, builtin(), request).tables)
      EXPECT_THAT(to_csv(table), Not(HasSubstr("undecided")));
  }
}

}  // namespace
}  // namespace dynasweep::test
