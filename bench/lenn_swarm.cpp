// Fitness evaluations a second of the whole Firefly-Archimedes loop, on the paper's first scenario.
// lenn_numpy.py runs this beside NumPy.

#include <array>

#include <fmt/format.h>

#include "dynasweep/dynamics/systems.hpp"
#include "dynasweep/nets/lenn/solver.hpp"
#include "timing.hpp"

int main() {
  using namespace dynasweep;
  const auto lorenz = builtin_system("lorenz");
  const std::array parameters{0.1, 0.2, -0.3};
  const std::array initial{0.5, 0.5, 0.5};
  const nets::LennOptions options{.chain = optim::chain_of({"firefly", "archimedes"}), .windows = 1};

  nets::LennFit fit;
  const double seconds = bench::best_time(40, [&] {
    Random random(TaskId{});
    fit = nets::solve_lenn(*lorenz, {parameters, initial}, options, random);
  });
  fmt::print("evaluations_per_second fitness\n{:.4g} {:.3g}\n",
             static_cast<double>(fit.evaluations) / seconds, fit.fitness);
}
