// Simulates thousands of ranks with the real scheduler. The times of tasks come from archives of small runs,
// and those of messages are measured here, between two ranks. bench/runs.sh runs it.

#include <random>

#include <fmt/format.h>

#include "dynasweep/archive/reader.hpp"
#include "dynasweep/cluster/dispatch.hpp"
#include "dynasweep/core/stopwatch.hpp"
#include "dynasweep/jobs/builtin.hpp"
#include "simulation.hpp"

namespace {

using namespace dynasweep;

/// One block of a small run.
struct Measured {
  std::size_t job = 0;
  Demand guess;
  /// In study order.
  Numbers seconds;
};

std::vector<Measured> measured_in(const char* archive) {
  const Catalogue catalogue = builtin_catalogue();
  const auto store = archive::open_archive(archive, archive::Scope::current);
  const Subject subject{catalogue.find_system(store->provenance().subject)};
  std::vector<Measured> blocks;
  for (std::size_t index = 0; index < store->jobs().size(); ++index) {
    const StoredJob& job = store->jobs()[index];
    const Numbers seconds = store->read(job, {"seconds"}).at("seconds").values;
    const auto size = static_cast<std::ptrdiff_t>(job.tasks / job.variants.size());
    auto first = seconds.begin();
    for (const Settings& settings : job.variants) {
      blocks.push_back(
          {index, catalogue.find_job(job.kind)->demand(subject, settings), {first, first + size}});
      first += size;
    }
  }
  return blocks;
}

cluster::World::Message receive(cluster::World& world) {
  for (;;) {
    if (auto message = world.poll()) return std::move(*message);
  }
}

/// Half a round trip of a report.
double message_seconds(cluster::World& world) {
  constexpr int trips = 5000;
  const Stopwatch watch;
  for (int trip = 0; trip < trips; ++trip) {
    if (!world.is_master()) receive(world);
    world.send({1 - world.rank(), 0, {1, 2, 3, 4}});
    if (world.is_master()) receive(world);
  }
  return watch.seconds() / (2 * trips);
}

/// Each block has `tasks` tasks, which take the measured times in their order, each scattered by up to a
/// half.
void print_simulation(const char* name, const std::vector<Measured>& blocks, std::uint64_t tasks,
                      std::size_t ranks, const bench::Network& network) {
  std::vector<sweep::TaskRange> ranges(blocks.size());
  std::vector<cluster::Workload> workloads;
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    ranges[block] = {block * tasks, tasks};
    workloads.push_back({blocks[block].job, {&ranges[block], 1}, blocks[block].guess, 4096});
  }
  std::mt19937 random(1);
  std::uniform_real_distribution scatter(0.5, 1.5);
  const bench::Simulated result =
      bench::simulate(workloads, ranks, network, [&](const cluster::Chunk& chunk) {
        double seconds = 0;
        for (const sweep::TaskRange& range : chunk) {
          const Numbers& times = blocks[range.first / tasks].seconds;
          seconds += static_cast<double>(range.count) * times[range.first % tasks * times.size() / tasks] *
                     scatter(random);
        }
        return seconds;
      });
  const double master = static_cast<double>(result.chunks) * network.service / result.seconds;
  fmt::print("{:<14} {:>11} {:>6} {:>8.0f} {:>10.1f}% {:>11.1f}%\n", name, tasks * blocks.size(), ranks,
             result.seconds, 100 * result.busy, 100 * master);
}

}  // namespace

int main(int argc, char** argv) {
  cluster::World world;
  if (argc != 3 || world.size() != 2) {
    fmt::print(stderr, "usage: mpirun -n 2 scheduler REGIMES.h5 ARCHITECTURES.h5\n");
    return 2;
  }
  const double message = message_seconds(world);
  if (!world.is_master()) return 0;
  // The master is charged a whole message each way, and every message waits out the master's longest sleep.
  const bench::Network network{.latency = message + cluster::master_pause, .service = 2 * message};
  fmt::print("simulated, with messages of {:.1f} us\n", message * 1e6);
  fmt::print("{:<14} {:>11} {:>6} {:>8} {:>11} {:>12}\n", "study", "tasks", "ranks", "seconds", "ranks busy",
             "master busy");
  const std::vector<Measured> regimes = measured_in(argv[1]);
  const std::vector<Measured> architectures = measured_in(argv[2]);
  for (const std::size_t ranks : {4096, 16384, 65536}) {
    print_simulation("regimes", regimes, 16384 * ranks, ranks, network);
    print_simulation("architectures", architectures, 16 * ranks, ranks, network);
  }
  print_simulation("regimes", regimes, 1'000'000, 4096, network);
  print_simulation("trivial", {{0, {.seconds = 1e-6}, {1e-6}}}, 10'000'000'000, 4096, network);
}
