#include <cmath>
#include <cstdio>

#include <gmock/gmock.h>

#include "dynasweep/report/commands/export.hpp"
#include "dynasweep/report/commands/plot.hpp"
#include "dynasweep/report/commands/tabulate.hpp"
#include "dynasweep/report/selection.hpp"
#include "memory_store.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using namespace report;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;
using enum ColumnRole;

/// R from 1 to 3 by Q from 1 to 2, with one failed task and one pending.
MemoryStore regimes() {
  MemoryStore store;
  add_regime_job(store);
  const auto add = [&](double r, double q, MemoryStore::Cells cells) {
    cells.insert({{"R", r}, {"Q", q}, {"t_end", 100.0}});
    store.add_task(cells);
  };
  add(1, 1, {{"regime", "periodic"}, {"lyapunov_1", -0.5}});
  add(1, 2, {{"regime", "chaotic"}, {"lyapunov_1", 0.1 + 0.2}});
  add(2, 1, {{"regime", "chaotic"}, {"lyapunov_1", 2.0}});
  add(2, 2, {{"regime", "escaped"}});
  add(3, 1, {{"status", "error"}, {"message", "=1+1, \"said\" it"}});
  add(3, 2, {{"status", "pending"}});
  return store;
}

void add_ffnn_job(MemoryStore& store, const std::string& name = "ffnn") {
  store.add_job(
      name, "ffnn",
      {numbers("R", parameter), numbers("Q", parameter), labels("hidden", setting), labels("recipe", setting),
       labels("architecture", description), numbers("val_mse"), numbers("test_mse"),
       numbers("persistence_mse"), numbers("linear_mse"), numbers("orbit_hash")});
}

void add_fit(MemoryStore& store, const std::string& architecture, double r, double error,
             MemoryStore::Cells cells = {}) {
  cells.insert({{"R", r},
                {"Q", 1.0},
                {"hidden", architecture},
                {"architecture", architecture},
                {"recipe", "tuned"},
                {"val_mse", error},
                {"test_mse", 1 / error},
                {"persistence_mse", r},
                {"linear_mse", r / 2},
                {"orbit_hash", r}});
  store.add_task(cells);
}

std::string exported(const ResultStore& store, const ExportRequest& request) {
  const Workspace workspace;
  std::FILE* file = std::fopen(workspace.path("rows.csv").c_str(), "w");
  export_csv(store, builtin(), request, file);
  std::fclose(file);
  return read_file(workspace.path("rows.csv"));
}

Table table_of(const ResultStore& store, const TableRequest& request) {
  return tabulate(store, builtin(), request).tables.at(0);
}

Words cells_of(const Table& table, const std::string& column) {
  Words cells;
  for (const CsvRow& row : parse_csv(to_csv(table))) cells.push_back(row.text(column));
  return cells;
}

/// 10 R + Q of the chosen tasks.
Numbers chosen(const ResultStore& store, const std::string& where) {
  const Selection selection(JobGroup(store, builtin(), {&store.jobs().front()}), where, {});
  Numbers points;
  for (const std::size_t row : selection.all_rows())
    points.push_back(10 * selection.column("R").values[row] + selection.column("Q").values[row]);
  return points;
}

TEST(Where, ComparesNumbersLabelsAndColumns) {
  const MemoryStore store = regimes();
  EXPECT_THAT(chosen(store, "regime == chaotic and R > 1"), ElementsAre(21));
  EXPECT_THAT(chosen(store, "R==1 or R==2 and Q==2"), ElementsAre(11, 12, 22));
  EXPECT_THAT(chosen(store, "(R==1 or R==2) and not Q==2"), ElementsAre(11, 21));
  EXPECT_THAT(chosen(store, "5/2 < R && t_end == 1e2"), ElementsAre(31, 32));
  EXPECT_THAT(chosen(store, "lyapunov_1 >= R"), ElementsAre(21));
  EXPECT_THAT(chosen(store, "status = 'pending'"), ElementsAre(32));
}

TEST(Where, AMissingCellMeetsNeitherAConditionNorItsOppositeAndIsCounted) {
  const MemoryStore store = regimes();
  EXPECT_THAT(chosen(store, "regime != escaped"), ElementsAre(11, 12, 21));
  EXPECT_THAT(chosen(store, "not regime == escaped"), ElementsAre(11, 12, 21));
  EXPECT_THAT(to_text(table_of(store, {.where = "regime != escaped"})), HasSubstr("2 tasks"));
}

TEST(Where, ReadsListsAsTheyAreTyped) {
  MemoryStore store;
  add_ffnn_job(store);
  add_fit(store, "[32 16 4]", 1, 1);
  add_fit(store, "[16 4]", 2, 1);
  EXPECT_THAT(chosen(store, "architecture == [32 16 4]"), ElementsAre(11));
  EXPECT_THAT(chosen(store, "architecture != [ 32, 16,4 ]"), ElementsAre(21));
}

TEST(Where, NamesItsFaults) {
  const MemoryStore store = regimes();
  const std::map<std::string, std::string> faults{{"regim == chaotic", "did you mean 'regime'"},
                                                  {"regime == chaotc", "did you mean 'chaotic'"},
                                                  {"regime < chaotic", "only == and !="},
                                                  {"R >", "expected a value at the end"},
                                                  {"1 < R < 3", "at '< 3'"},
                                                  {"(R > 1", "expected ')'"},
                                                  {"R", "expected one of"},
                                                  {"R == regime", "labels"},
                                                  {std::string(100'000, '('), "nested"}};
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { chosen(store, fault.first); }, ThrowsMessage<InputError>(HasSubstr(fault.second)));
  }
}

TEST(Export, WritesFinishedTasksWithRoundTripDigitsAndGuardedText) {
  const MemoryStore store = regimes();
  const std::string csv = exported(store, {});
  EXPECT_THAT(csv,
              testing::StartsWith(
                  "task,status,seconds,repeat,R,Q,regime,lyapunov_1,lyapunov_1_error,t_reached,message\n"));
  const std::vector<CsvRow> rows = parse_csv(csv);
  ASSERT_EQ(rows.size(), 5);
  EXPECT_EQ(rows[1].number("lyapunov_1"), 0.1 + 0.2);
  EXPECT_EQ(rows[0].text("lyapunov_1"), "-0.5");
  EXPECT_EQ(rows[3].text("lyapunov_1"), "");
  EXPECT_THAT(csv, HasSubstr(",\"'=1+1, \"\"said\"\" it\"\n"));
}

TEST(Export, KeepsEveryValueOfALongAxisInOrder) {
  MemoryStore store;
  add_regime_job(store, "=R");
  // One long label makes the blocks short, so that there are more of them than threads.
  store.add_task({{"=R", 0.0}, {"message", std::string(5000, 'x')}});
  for (int step = 1; step < 10'000; ++step) store.add_task({{"=R", (step % 7000) / 7.0}});
  const std::vector<CsvRow> rows = parse_csv(exported(store, {.columns = {"=R", "message"}}));
  ASSERT_EQ(rows.size(), 10'000);
  for (int step = 0; step < 10'000; ++step) ASSERT_EQ(rows[step].number("'=R"), (step % 7000) / 7.0);
}

TEST(Export, JoinsJobsOfOneKindAndBorrowsColumnsByPoint) {
  MemoryStore store = regimes();
  add_ffnn_job(store, "small");
  add_fit(store, "[8 4]", 2, 1);
  add_ffnn_job(store, "large");
  add_fit(store, "[64 4]", 1, 1);
  const std::vector<CsvRow> rows =
      parse_csv(exported(store, {.job = "ffnn", .columns = {"job", "hidden", "regime"}}));
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].text("job") + rows[0].text("hidden") + rows[0].text("regime"), "small[8 4]chaotic");
  EXPECT_EQ(rows[1].text("job") + rows[1].text("hidden") + rows[1].text("regime"), "large[64 4]periodic");
  EXPECT_THAT(exported(store, {.job = "large"}), Not(HasSubstr("job")));
  EXPECT_THAT([&] { exported(store, {}); }, ThrowsMessage<InputError>(HasSubstr("--job")));
}

TEST(Tables, SharesKeepFailedAndPendingTasksInSight) {
  const MemoryStore store = regimes();
  const Table overall = table_of(store, {});
  EXPECT_THAT(cells_of(overall, "regime"),
              ElementsAre("periodic", "chaotic", "escaped", "(pending)", "failed (error)"));
  EXPECT_THAT(cells_of(overall, "share"), ElementsAre("0.25", "0.5", "0.25", "", ""));
  const Table by_r = table_of(store, {.by = {"R"}});
  EXPECT_THAT(cells_of(by_r, "chaotic"), ElementsAre("0.5", "0.5", ""));
  EXPECT_THAT(cells_of(by_r, "failed"), ElementsAre("0", "0", "1"));
  EXPECT_THAT(cells_of(by_r, "pending"), ElementsAre("0", "0", "1"));
}

TEST(Tables, PivotAndBins) {
  const MemoryStore store = regimes();
  const Table matrix = table_of(store, {.by = {"R"}, .pivot = "Q"});
  EXPECT_THAT(cells_of(matrix, "1"), ElementsAre("periodic", "chaotic", "(error)"));
  EXPECT_THAT(cells_of(matrix, "2"), ElementsAre("chaotic", "escaped", "(pending)"));
  const Table bins = table_of(store, {.by = {"R:2"}, .metrics = {"lyapunov_1"}, .statistics = {"min"}});
  EXPECT_THAT(cells_of(bins, "R:2"), ElementsAre("1 to 2", "2 to 3"));
  EXPECT_THAT(cells_of(bins, "min"), ElementsAre("-0.5", "2"));
}

TEST(Tables, TestErrorByRegime) {
  MemoryStore store = regimes();
  add_ffnn_job(store);
  for (const double error : {1.0, 0.5, 0.25}) add_fit(store, "[8 4]", 2, error);
  add_fit(store, "[8 4]", 1, 0.125);
  const Table table = table_of(store, {.by = {"regime"}, .metrics = {"test_mse"}});
  EXPECT_THAT(cells_of(table, "regime"), ElementsAre("periodic", "chaotic"));
  EXPECT_THAT(cells_of(table, "median"), ElementsAre("8", "2"));
  EXPECT_THAT([&] { tabulate(store, builtin(), {.job = "regime", .by = {"test_mse"}}); },
              ThrowsMessage<InputError>(HasSubstr("several tasks at a point")));
}

TEST(Tables, AnIntervalCountsEachPointOnce) {
  MemoryStore store;
  add_ffnn_job(store);
  for (int r = 1; r <= 6; ++r) {
    for (int repeat = 0; repeat < 20; ++repeat) add_fit(store, "[a]", r, r, {{"repeat", 1.0 * repeat}});
  }
  const auto interval = [&](const std::string& name, const std::string& where) {
    const Table table = table_of(store, {.where = where, .metrics = {"val_mse"}, .statistics = {name}});
    return cells_of(table, name + "_low").at(0) + ".." + cells_of(table, name + "_high").at(0);
  };
  EXPECT_EQ(interval("median_ci", ""), "1..6");
  EXPECT_EQ(interval("median_ci", "R < 4"), "..");
  EXPECT_EQ(interval("median_ci", "R == 4"), "4..4");
  EXPECT_THAT(interval("mean_ci", ""), testing::StartsWith("1.536"));
}

TEST(Tables, AnUnknownKindOfJobIsSummarised) {
  MemoryStore store;
  store.add_job("mine", "mine", {numbers("R", parameter), numbers("gain", setting), numbers("energy")});
  for (const double gain : {1.0, 2.0}) {
    for (int r = 0; r <= 20; ++r) store.add_task({{"R", 1.0 * r}, {"gain", gain}, {"energy", gain * r}});
  }
  EXPECT_THAT(cells_of(table_of(store, {}), "median"), ElementsAre("10", "20"));
}

TEST(Comparison, PairingSeesADifferenceThatTheSpreadOfOrbitsHides) {
  MemoryStore store;
  add_ffnn_job(store);
  for (int r = 1; r <= 8; ++r) {
    const double difficulty = std::pow(10, r);
    add_fit(store, "[a]", r, difficulty * (1.5 + 0.01 * r));
    add_fit(store, "[b]", r, difficulty);
    add_fit(store, "[c]", r, difficulty * (r % 2 == 0 ? 0.9 : 1.2));
  }
  const Table table = table_of(store, {});
  EXPECT_THAT(cells_of(table, "rank"), ElementsAre("worse", "best", "tied"));
  EXPECT_THAT(cells_of(table, "paired_orbits"), ElementsAre("8", "", "8"));
  EXPECT_THAT(cells_of(table, "persistence_mse"), ElementsAre("4.5", "4.5", "4.5"));
}

TEST(Comparison, NoModelWinsByFailingOnTheHardOrbits) {
  MemoryStore store;
  add_ffnn_job(store);
  for (int r = 1; r <= 7; ++r) {
    add_fit(store, "[a]", r, std::pow(10, r));
    add_fit(store, "[b]", r, r <= 2 ? 2 * std::pow(10, r) : missing,
            {{"status", r <= 2 ? "ok" : "non_finite"}});
  }
  const Table table = table_of(store, {});
  EXPECT_EQ(cells_of(table, "rank").front(), "best");
  EXPECT_THAT(cells_of(table, "failed"), ElementsAre("0", "5"));
  EXPECT_THAT(table.notes,
              testing::Contains(HasSubstr("did worse than the best on the orbits that they share")));
}

TEST(Comparison, OtherOrbitsAreNeitherRankedNorPooledSilently) {
  MemoryStore store;
  add_ffnn_job(store);
  for (const std::string recipe : {"tuned", "paper"}) {
    const MemoryStore::Cells cells{{"recipe", recipe}, {"orbit_hash", recipe == "tuned" ? 1.0 : 2.0}};
    add_fit(store, "[a]", 1, recipe == "tuned" ? 1 : 400, cells);
    add_fit(store, "[b]", 1, recipe == "tuned" ? 2 : 300, cells);
  }
  const Table table = table_of(store, {});
  EXPECT_THAT(cells_of(table, "recipe"), ElementsAre("tuned", "tuned", "paper", "paper"));
  EXPECT_THAT(cells_of(table, "rank"), ElementsAre("best", "?", "?", "best"));
  EXPECT_THAT(to_text(table_of(store, {.by = {"architecture"}, .metrics = {"test_mse"}})),
              HasSubstr("Pooled over recipe"));
}

TEST(Reading, ATableAnExportAndAMapEachTakeOnePassAndNoArray) {
  MemoryStore store = regimes();
  store.add_task({{"R", 4.0}, {"Q", 1.0}, {"t_end", 100.0}}, {{"history", {{"t"}, {1}}}});
  tabulate(store, builtin(), {.by = {"R"}});
  exported(store, {.where = "t_end > 1"});
  draw(store, builtin(), {.figure = "map"});
  EXPECT_EQ(store.passes, 3);
  EXPECT_EQ(store.arrays_read, 0);
}

TEST(Formats, TextLinesUpAndMarkdownKeepsNamesAsText) {
  Table table;
  table.title = "<script>";
  table.add_row();
  table.put({.name = "a|b", .style = CellStyle::key}, "*x*\n");
  table.put({.name = "error"}, 1.2345e-8);
  table.put({.name = "range"}, Range{0.5, 1234.6});
  EXPECT_EQ(
      to_text(table),
      "<script>\n\na|b     error        range\n----  -------  -----------\n*x*   1.23e-8  0.500..1235\n");
  EXPECT_THAT(to_markdown(table),
              testing::AllOf(HasSubstr("&lt;script&gt;"), HasSubstr("| a\\|b"), HasSubstr("\\*x\\*")));
}

}  // namespace
}  // namespace dynasweep::test
