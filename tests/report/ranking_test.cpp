// The ranking of the comparison table, on simulated errors.

#include <cmath>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "dynasweep/core/random.hpp"
#include "dynasweep/report/commands/tabulate.hpp"
#include "memory_store.hpp"
#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using namespace report;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using enum ColumnRole;

MemoryStore models(const std::string& kind) {
  MemoryStore store;
  store.add_job(
      kind, kind,
      {numbers("R", parameter), labels("architecture", description), numbers("val_mse"), numbers("test_mse"),
       numbers("persistence_mse"), numbers("linear_mse"), numbers("forecast_time"),
       numbers("forecast_at_least"), numbers("stable_share"),
       labels("long_run", result, {"chaotic", "regular", "collapses", "diverges"}), numbers("orbit_hash")});
  return store;
}

void add_run(MemoryStore& store, const std::string& name, double orbit, double error,
             MemoryStore::Cells cells = {}, std::map<std::string, Array> arrays = {}) {
  cells.insert(
      {{"R", orbit}, {"orbit_hash", orbit}, {"architecture", name}, {"val_mse", error}, {"test_mse", error}});
  store.add_task(std::move(cells), std::move(arrays));
}

Table table_of(const MemoryStore& store, const std::string& score = "") {
  return tabulate(store, builtin(), {.rank = score}).tables.at(0);
}

Words ranks_of(const Table& table) {
  Words ranks;
  for (const CsvRow& row : parse_csv(to_csv(table))) ranks.push_back(row.text("rank"));
  return ranks;
}

/// Every model is as good as the others, but for the last, whose errors are `gap` times as large.
struct Scenario {
  std::string kind;
  int models = 2;
  int orbits = 1;
  int repeats = 1;
  /// The standard deviations of the logarithm of the error, from what differs between runs and between
  /// orbits.
  double training_scatter = 0;
  double orbit_scatter = 0;
  double gap = 1;
};

/// A slow random wave, which stays alike over about ten examples.
Numbers correlated_noise(Random& random) {
  Numbers values(360);
  double value = random.normal();
  for (double& next : values) {
    value = 0.9 * value + std::sqrt(1 - 0.81) * random.normal();
    next = value;
  }
  return values;
}

/// An example's error is the sum of what no model can predict and of the model's own mistake.
MemoryStore simulate(const Scenario& scenario, Random& random) {
  constexpr std::size_t blocks = 24;
  MemoryStore store = models(scenario.kind);
  for (int orbit = 0; orbit < scenario.orbits; ++orbit) {
    const Numbers shared = correlated_noise(random);
    const double difficulty = std::exp(3 * random.normal());
    for (int model = 0; model < scenario.models; ++model) {
      const Numbers own = correlated_noise(random);
      const double fit = difficulty * std::exp(scenario.orbit_scatter * random.normal()) *
                         (model + 1 == scenario.models ? scenario.gap : 1);
      for (int repeat = 0; repeat < scenario.repeats; ++repeat) {
        const double scale = fit * std::exp(scenario.training_scatter * random.normal());
        Array errors{.columns = {"val_mse"}, .values = Numbers(blocks)};
        for (std::size_t example = 0; example < own.size(); ++example)
          errors.values[example * blocks / own.size()] +=
              scale * std::pow(shared[example] + 0.5 * own[example], 2);
        const double mean = summarise(errors.values).mean;
        add_run(store, fmt::format("m{}", model), orbit, mean, {{"repeat", 1.0 * repeat}},
                {{"block_errors", errors}});
      }
    }
  }
  return store;
}

/// The share of tables in which any model, or else the last, is called worse.
double rate_of_worse(const Scenario& scenario, int trials) {
  Random random({});
  int hits = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const Words ranks = ranks_of(table_of(simulate(scenario, random)));
    EXPECT_EQ(std::ranges::count(ranks, "?"), 0);
    if (scenario.gap == 1 ? std::ranges::count(ranks, "worse") > 0 : ranks.back() == "worse") ++hits;
  }
  return static_cast<double>(hits) / trials;
}

class Simulation : public testing::TestWithParam<Scenario> {};

TEST_P(Simulation, CallsEqualModelsDifferentAtNoMoreThanTheStatedRate) {
  constexpr int trials = 1000;
  Scenario equal = GetParam();
  equal.gap = 1;
  const double rate = rate_of_worse(equal, trials);
  RecordProperty("rate", fmt::format("{}", rate));
  // With two models on several orbits the test is exact, so the count scatters about 5%.
  EXPECT_LE(rate, 0.05 + (equal.models == 2 && equal.orbits > 1 ? 2 * std::sqrt(0.05 * 0.95 / trials) : 0));
}

TEST_P(Simulation, FindsARealGap) {
  const double rate = rate_of_worse(GetParam(), 200);
  RecordProperty("rate", fmt::format("{}", rate));
  EXPECT_GT(rate, 0.9);
}

INSTANTIATE_TEST_SUITE_P(
    Ranking, Simulation,
    testing::Values(Scenario{.kind = "legendre", .gap = 3},
                    Scenario{.kind = "legendre", .models = 6, .gap = 4},
                    Scenario{.kind = "ffnn", .models = 4, .repeats = 5, .training_scatter = 0.01, .gap = 4},
                    Scenario{.kind = "ffnn", .models = 4, .repeats = 5, .training_scatter = 0.7, .gap = 10},
                    Scenario{.kind = "legendre", .orbits = 6, .orbit_scatter = 0.3, .gap = 2.5},
                    Scenario{.kind = "ffnn",
                             .models = 4,
                             .orbits = 6,
                             .repeats = 2,
                             .training_scatter = 0.5,
                             .orbit_scatter = 0.3,
                             .gap = 5}));

TEST(Ranking, OneRunOfARandomModelIsNeverTested) {
  Random random({});
  EXPECT_THAT(ranks_of(table_of(simulate({.kind = "ffnn", .gap = 100}, random))), ElementsAre("best", "?"));
}

TEST(Ranking, TheBestAndTheTestUseOneMeasure) {
  MemoryStore store = models("legendre");
  const Numbers winner{1, 2, 30, 900, 1000, 2000}, loser{10, 20, 300, 500, 10'000, 20'000};
  for (std::size_t orbit = 0; orbit < winner.size(); ++orbit) {
    add_run(store, "a", static_cast<double>(orbit), winner[orbit]);
    add_run(store, "b", static_cast<double>(orbit), loser[orbit]);
  }
  const Table table = table_of(store);
  EXPECT_THAT(ranks_of(table), ElementsAre("best", "worse"));
  EXPECT_THAT(to_text(table), HasSubstr("better median"));
}

TEST(Ranking, AnUnstableModelIsNeverBestBesideAStableOneAndEveryFormatSaysWhy) {
  MemoryStore store = models("legendre");
  for (const double orbit : {1, 2, 3, 4}) {
    const auto add = [&](const std::string& name, double error, double time, double stable) {
      add_run(store, name, orbit, error * (1 + orbit * error / 100),
              {{"forecast_time", time + orbit},
               {"forecast_at_least", time > 50 ? 1.0 : 0.0},
               {"stable_share", stable},
               {"long_run", stable > 0.9 ? "chaotic" : "diverges"}});
    };
    add("a", 0.1, 20, 0.5);
    add("b", 1, 10, 1);
    add("c", 5, 100, 1);
  }
  const Table table = table_of(store);
  EXPECT_THAT(ranks_of(table), ElementsAre("unstable", "best", "worse"));
  for (const std::string& text : {to_text(table), to_markdown(table), to_latex(table), to_html(table)})
    EXPECT_THAT(text,
                AllOf(testing::ContainsRegex("p.?_value"), HasSubstr("diverges"), HasSubstr("at least 102"),
                      HasSubstr("Best:"), HasSubstr("Worse:"), HasSubstr("Unstable:")));
  EXPECT_THAT(ranks_of(table_of(store, "forecast_time")), ElementsAre("unstable", "worse", "best"));
  EXPECT_THAT([&] { table_of(store, "R"); },
              testing::ThrowsMessage<InputError>(HasSubstr("choose from val_mse")));
}

TEST(Ranking, ANoteSaysWhenABetterModelIsBarredByAHair) {
  for (const double stable : {0.89, 0.5}) {
    MemoryStore store = models("legendre");
    for (const double orbit : {1, 2, 3}) {
      add_run(store, "a", orbit, 0.1, {{"stable_share", stable}, {"long_run", "diverges"}});
      add_run(store, "b", orbit, 1 + orbit, {{"stable_share", 0.93}, {"long_run", "chaotic"}});
    }
    const Table table = table_of(store);
    EXPECT_THAT(ranks_of(table), ElementsAre("unstable", "best"));
    EXPECT_THAT(table.notes, testing::Contains(HasSubstr("A close call")).Times(stable > 0.83 ? 1 : 0));
  }
}

}  // namespace
}  // namespace dynasweep::test
