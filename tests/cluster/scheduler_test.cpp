#include "cluster/scheduler.hpp"

#include <random>

#include <gmock/gmock.h>

#include "../../bench/simulation.hpp"
#include "dynasweep/cluster/duration.hpp"
#include "dynasweep/core/error.hpp"

namespace dynasweep::cluster {
namespace {

using bench::simulate;
using testing::ElementsAre;

constexpr bench::Network network{.latency = 2e-3, .service = 20e-6};

Workload block(std::size_t job, std::span<const sweep::TaskRange> ranges, double seconds,
               std::size_t lanes = 1) {
  return {job, ranges, {.seconds = seconds, .lanes = lanes}, 4096};
}

double tasks_in(const Chunk& chunk) {
  std::uint64_t tasks = 0;
  for (const sweep::TaskRange& range : chunk) tasks += range.count;
  return static_cast<double>(tasks);
}

TEST(Scheduler, HandsOutEveryPendingTaskOnce) {
  std::mt19937 random(1);
  for (const std::size_t ranks : {1, 2, 7, 500}) {
    std::vector<int> owed(6000);
    std::vector<std::vector<sweep::TaskRange>> pending(6);
    std::vector<Workload> workloads;
    for (std::size_t index = 0; index < pending.size(); ++index) {
      for (std::uint64_t first = 1000 * index; first < 1000 * index + 950; first += 50) {
        pending[index].push_back({first, 1 + random() % 50});
        std::fill_n(&owed[first], pending[index].back().count, 1);
      }
      // Guesses of zero too.
      workloads.push_back(
          block(index / 3, pending[index], 1e-3 * static_cast<double>(index), 1 + index % 2 * 15));
    }
    simulate(workloads, ranks, network, [&](const Chunk& chunk) {
      for (const sweep::TaskRange& range : chunk) {
        for (std::uint64_t task = range.first; task < range.end(); ++task) --owed[task];
      }
      return 1e-5 * static_cast<double>(random() % 1000);
    });
    EXPECT_THAT(owed, testing::Each(0));
  }
}

TEST(Scheduler, GivesTheLongestFirstAndNeverQueuesBehindThem) {
  const sweep::TaskRange brief{0, 1000};
  const sweep::TaskRange longest{1000, 1};
  const sweep::TaskRange middling{1001, 1};
  Scheduler scheduler(
      {block(0, {&brief, 1}, 0.01), block(1, {&middling, 1}, 10), block(1, {&longest, 1}, 100)}, 3);
  EXPECT_THAT(scheduler.assign(0).value(), ElementsAre(longest));
  EXPECT_THAT(scheduler.assign(1).value(), ElementsAre(middling));
  EXPECT_FALSE(scheduler.assign(0));
  EXPECT_TRUE(scheduler.assign(2));
  EXPECT_TRUE(scheduler.assign(2));
  EXPECT_FALSE(scheduler.assign(2));
}

TEST(Scheduler, CorrectsAGuessThatIsFarOff) {
  const sweep::TaskRange tasks{0, 100'000};
  for (const double guess : {1e-6, 1e-3, 0.1}) {
    double longest = 0;
    const auto result = simulate({block(0, {&tasks, 1}, guess)}, 4, network, [&](const Chunk& chunk) {
      longest = std::max(longest, 1e-3 * tasks_in(chunk));
      return 1e-3 * tasks_in(chunk);
    });
    EXPECT_GT(result.busy, 0.98) << guess;
    EXPECT_LT(longest, 1) << guess;
  }
}

TEST(Scheduler, IsNotMisledByTasksThatEndAtOnce) {
  const sweep::TaskRange tasks{0, 1000};
  const auto result = simulate({block(0, {&tasks, 1}, 60)}, 10, network, [](const Chunk& chunk) {
    EXPECT_EQ(tasks_in(chunk), 1);
    return chunk[0].first < 800 ? 1e-3 : 60;
  });
  EXPECT_GT(result.busy, 0.95);
}

TEST(Scheduler, FillsLanesFromScatteredTasks) {
  std::vector<sweep::TaskRange> scattered;
  for (std::uint64_t task = 0; task < 1600; ++task) scattered.push_back({10 * task, 1});
  simulate({block(0, scattered, 1e-3, 16)}, 2, network, [](const Chunk& chunk) {
    EXPECT_EQ(chunk.size() % 16, 0);
    return 1e-3 * tasks_in(chunk);
  });
}

TEST(Scheduler, KeepsThousandsOfRanksBusy) {
  const sweep::TaskRange fits{0, 40'000};
  const sweep::TaskRange orbits{40'000, 20'000'000};
  std::mt19937 random(2);
  std::uniform_real_distribution spread(0.2, 1.8);
  const auto result = simulate(
      {block(0, {&fits, 1}, 1), block(1, {&orbits, 1}, 0.02, 16)}, 4096, network, [&](const Chunk& chunk) {
        return spread(random) * tasks_in(chunk) * (chunk[0].first < fits.end() ? 4 : 5e-3);
      });
  EXPECT_GT(result.busy, 0.9);
}

TEST(Duration, ReadsUnitsAndSlurmForms) {
  const std::map<std::string, double> seconds{{"90s", 90},        {"1.5h", 5400},       {"1h30m", 5400},
                                              {"45 min", 2700},   {"10", 600},          {"02:30", 150},
                                              {"02:00:09", 7209}, {"1-12", 129600},     {"2d", 172800},
                                              {"1-0:30", 88200},  {"1-00:00:08", 86408}};
  for (const auto& [text, expected] : seconds)
    EXPECT_EQ(parse_duration(text, "--time", BareNumber::minutes), expected) << text;
  EXPECT_EQ(parse_duration("10", "--time-limit", BareNumber::seconds), 10);
  for (const char* text : {"", "0", "-5", "soon", "2x", "1h30", "1:2:3:4", "h", "1..2s"}) {
    EXPECT_THROW(parse_duration(text, "--time", BareNumber::minutes), InputError) << text;
  }
}

TEST(Duration, IsPrintedInFittingUnits) {
  EXPECT_EQ(format_duration(0.0123), "12.3 ms");
  EXPECT_EQ(format_duration(59.99), "1 min 00 s");
  EXPECT_EQ(format_duration(7500), "2 h 05 min");
  EXPECT_EQ(format_duration(273600), "3 d 4 h");
}

}  // namespace
}  // namespace dynasweep::cluster
