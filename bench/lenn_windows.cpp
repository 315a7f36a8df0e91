// The windowed Legendre solver beside scalar Odeint, each at the fastest tolerance that meets the same error.

#include <array>
#include <cmath>
#include <functional>

#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_fehlberg78.hpp>
#include <fmt/format.h>

#include "dynamics/systems/classics.hpp"
#include "dynamics/systems/dynamo.hpp"
#include "dynasweep/dynamics/reference.hpp"
#include "dynasweep/dynamics/systems.hpp"
#include "dynasweep/nets/lenn/solver.hpp"
#include "timing.hpp"

namespace {

using namespace dynasweep;
namespace odeint = boost::numeric::odeint;

/// From a tolerance to the last state.
using Solver = std::function<Numbers(double)>;

struct Timing {
  double seconds = missing;
  double error = missing;
};

/// At the loosest tolerance, in steps of half a decade, that ends within `target` of `exact`.
Timing time_to_reach(const Solver& solver, std::span<const double> exact, double target) {
  for (int half_decades = 6; half_decades <= 30; ++half_decades) {
    const double tolerance = std::pow(10, -half_decades / 2.0);
    const Numbers end = solver(tolerance);
    double error = 0;
    for (std::size_t i = 0; i < end.size(); ++i) error = std::max(error, std::abs(end[i] - exact[i]));
    if (error <= target) return {bench::best_time(5, [&] { solver(tolerance); }), error};
  }
  return {};
}

template <std::size_t N, class Equations>
void compare(const char* name, std::array<double, N> start, double t_end, double target,
             Equations equations) {
  const auto system = builtin_system(name);
  const Numbers parameters = system->default_parameters();
  const ReferenceOrbit reference = reference_orbit(*system, {parameters, start}, {&t_end, 1}, {});
  const auto exact = reference.steps.state(reference.requested[0]);

  const Timing peer = time_to_reach(
      [&](double tolerance) {
        auto state = start;
        odeint::integrate_adaptive(
            odeint::make_controlled<odeint::runge_kutta_fehlberg78<decltype(start)>>(tolerance, tolerance),
            [&](const auto& x, auto& slope, double time) { slope = equations(x, time); }, state, 0.0, t_end,
            0.01);
        return Numbers(state.begin(), state.end());
      },
      exact, target);
  const auto print = [&](std::string_view method, const Timing& timing) {
    fmt::print("{:8}{:28}{:10.1e}{:10.3f}{:9.1f}\n", name, method, timing.error, 1e3 * timing.seconds,
               timing.seconds / peer.seconds);
  };
  print("Odeint Fehlberg 7(8)", peer);

  for (const Words& chain : {Words{"lm"}, Words{"firefly", "archimedes"}}) {
    const Solver networks = [&](double tolerance) {
      Random random(TaskId{});
      const nets::LennOptions options{.t_end = t_end,
                                      .chain = optim::chain_of(chain),
                                      .search = {.evaluations = 60'000},
                                      .tolerance = tolerance};
      return nets::solve_lenn(*system, {parameters, start}, options, random).solution.states_at({&t_end, 1});
    };
    print("LENN " + format_value(chain), time_to_reach(networks, exact, target));
  }
}

}  // namespace

int main() {
  using Dynamo = systems::Dynamo<systems::DynamoForm::published>;
  fmt::print("Lorenz to t = 20 within 1e-6, the dynamo to t = 300 within 1e-9\n{:36}{:>10}{:>10}{:>9}\n", "",
             "error", "ms", "ratio");
  compare<3>("lorenz", {1, 1, 1}, 20, 1e-6, [](const auto& x, double time) {
    return systems::Lorenz::rhs(x, std::array{10.0, 28.0, 8.0 / 3}, time);
  });
  const auto constants = Dynamo::hoist(std::array{5.0, 1.0, 1.0, 1.0, 0.01, 0.01, 0.001, 0.001});
  compare<4>("dynamo", {0.9, 0.9, 0.01, 0.01}, 300, 1e-9,
             [&](const auto& x, double time) { return Dynamo::rhs(x, constants, time); });
}
