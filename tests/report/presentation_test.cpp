// What a job gains by declaring how it is shown.
#include <gmock/gmock.h>

#include "dynasweep/jobs/builtin.hpp"
#include "dynasweep/report/commands/html_report.hpp"
#include "dynasweep/report/commands/plot.hpp"
#include "dynasweep/report/commands/tabulate.hpp"
#include "memory_store.hpp"

namespace dynasweep::test {
namespace {

using namespace report;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;
using enum ColumnRole;

/// A job that is only ever shown.
class ShownJob final : public Job {
 public:
  ShownJob(std::string kind, Presentation shown) : shown_(std::move(shown)) { shown_.kind = std::move(kind); }

  JobInfo info() const override { return {.kind = shown_.kind}; }
  std::vector<SettingSpec> settings(const Subject&) const override { return {}; }
  Outputs outputs(const Subject&, const Settings&) const override { return {}; }
  Demand demand(const Subject&, const Settings&) const override { return {}; }
  void run(const Batch&, Records&) const override {}
  void present(Presentation& shown) const override { shown = shown_; }

 private:
  Presentation shown_;
};

/// The built-in jobs, and these kinds.
Presentations with_kinds(const Words& kinds, const Presentation& shown) {
  Catalogue catalogue = builtin_catalogue();
  for (const std::string& kind : kinds) catalogue.jobs.push_back(std::make_shared<ShownJob>(kind, shown));
  return Presentations(catalogue);
}

void add_weather(MemoryStore& store, const std::string& kind) {
  store.add_job(kind, kind,
                {numbers("R", parameter), numbers("Q", parameter), numbers("days", setting), numbers("wind"),
                 labels("sky", result, {"clear", "dull"}), numbers("rain")});
  for (const double r : {1.0, 2.0}) {
    for (const double q : {1.0, 2.0})
      store.add_task({{"R", r},
                      {"Q", q},
                      {"days", 7.0},
                      {"wind", 0.0},
                      {"sky", r > 1 ? "dull" : "clear"},
                      {"rain", 10 * r + q}});
  }
}

MemoryStore weather() {
  MemoryStore store;
  add_weather(store, "weather");
  return store;
}

TEST(Presentation, TheScoreColoursAndSymbolsReachTheGeneralTablesAndFigures) {
  const MemoryStore store = weather();
  const Presentations shown =
      with_kinds({"weather"}, {.score = "sky",
                               .number_behind_score = "rain",
                               .symbols = {{"rain", "mm of rain"}},
                               .colours = {{"clear", "#123456"}, {"dull", "#654321"}}});
  EXPECT_THAT(to_csv(tabulate(store, shown, {}).tables.at(0)),
              AllOf(HasSubstr(",rain\nclear,2,0.5,"), HasSubstr(",21.5\n")));
  const Drawing curve = draw(store, shown, {.figure = "map", .where = "Q == 1"});
  EXPECT_EQ(curve.files.at("data2.txt"), "# R rain\n2 21\n");
  EXPECT_THAT(curve.script, AllOf(HasSubstr("'mm of rain'"), HasSubstr("#654321")));
}

TEST(Presentation, KindsOfOneFamilyShareATable) {
  MemoryStore store = weather();
  add_weather(store, "climate");
  const Words kinds{"weather", "climate"};
  EXPECT_EQ(tabulate(store, with_kinds(kinds, {}), {}).tables.size(), 2);
  const std::vector<Table> tables = tabulate(store, with_kinds(kinds, {.family = "air"}), {}).tables;
  ASSERT_EQ(tables.size(), 1);
  EXPECT_EQ(tables[0].rows().size(), 8);
}

TEST(Presentation, AViewIsMadeOnlyForJobsWithItsColumnsAndTakesOnlyItsOptions) {
  MemoryStore store = weather();
  add_regime_job(store);
  store.add_task({{"R", 1.0}, {"Q", 1.0}});
  const auto make = [](const Selection& selection, const TableRequest&) {
    return GroupedTable(selection, {}, "wet days").finish();
  };
  const Presentations shown =
      with_kinds({"weather"}, {.tables = {{.name = "wet", .make = make, .columns = {"rain"}}}});
  const Tabulation result = tabulate(store, shown, {.view = "wet"});
  ASSERT_EQ(result.tables.size(), 1);
  EXPECT_EQ(result.tables[0].title, "weather: wet days");
  EXPECT_THAT(result.notices, testing::ElementsAre(HasSubstr("regime has no column 'rain'")));
  EXPECT_THAT([&] { tabulate(store, shown, {.by = {"R"}, .view = "wet"}); },
              ThrowsMessage<InputError>(HasSubstr("takes no --by")));
}

TEST(Presentation, AJobsOwnFigureReplacesOneOfTheSameNameForThatJobAlone) {
  MemoryStore store = weather();
  add_weather(store, "climate");
  const auto chart = [](const Scene&) {
    Figure figure({}, 1);
    figure.add_facet("own chart", {Panel{}});
    return figure;
  };
  const Presentations shown = with_kinds({"climate"}, {.figures = {{.name = "map", .draw = chart}}});
  EXPECT_THAT(draw(store, shown, {.figure = "map"}).script, HasSubstr("own chart"));
  EXPECT_THAT(draw(store, shown, {.figure = "map", .job = "weather"}).script, Not(HasSubstr("own chart")));
}

TEST(Presentation, TheReportHasTheJobsLiveMapAndTheSentencesThatApply) {
  const Presentations shown = with_kinds(
      {"weather"}, {.score = "sky",
                    .number_behind_score = "rain",
                    .fill_page = [](Page& page, const JobGroup& group) { page.add_live_maps(group); },
                    .methods = {{"We watched for {days} days."}, {"We waited {hours} hours."}}});
  const std::string html = make_html_report(weather(), shown, "made-up").html;
  EXPECT_NE(html.find(R"("labelName":"sky","numberName":"rain")"), std::string::npos);
  EXPECT_NE(html.find("Job weather, 4 tasks. We watched for 7 days.</p>"), std::string::npos);
}

TEST(Presentation, AnUnknownKindGetsTheFiguresThatItsArraysAllow) {
  MemoryStore store;
  store.add_job("mine", "mine", {numbers("energy")});
  store.add_task({{"energy", 1.0}}, {{"series", {{"t", "x"}, {0, 5, 1, 6}}}});
  EXPECT_EQ(draw(store, builtin(), {.figure = "series"}).files.at("data1.txt"), "# t x\n0 5\n1 6\n");
}

}  // namespace
}  // namespace dynasweep::test
