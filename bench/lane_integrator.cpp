// The lane integrator beside scalar Odeint, with the same equations and tolerance, on one core.

#include <algorithm>
#include <array>

#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_fehlberg78.hpp>
#include <fmt/format.h>

#include "dynamics/steppers/prince_dormand.hpp"
#include "dynamics/systems/dynamo.hpp"
#include "dynasweep/chaos/trace.hpp"
#include "dynasweep/dynamics/systems.hpp"
#include "timing.hpp"

namespace {

using namespace dynasweep;
namespace odeint = boost::numeric::odeint;
using dynamics::PrinceDormand87;
using Dynamo = systems::Dynamo<systems::DynamoForm::published>;
using State = std::array<double, 4>;

constexpr double tolerance = 1e-11;
constexpr double t_end = 3000;
constexpr double t_error = 100;

struct Orbit {
  std::array<double, 8> parameters;
  State start;
};

std::vector<Orbit> map_of_orbits(int side) {
  std::vector<Orbit> orbits;
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      const double amplitude = 0.3 + 0.8 * j / (side - 1);
      orbits.push_back({{1.5 + 4.5 * i / (side - 1), 1, 1, 1, 0.01, 0.01, 0.001, 0.001},
                        {amplitude, amplitude, 0.01, 0.01}});
    }
  }
  return orbits;
}

template <class Stepper>
std::vector<State> scalar_ends(const std::vector<Orbit>& orbits, double until,
                               double step_error = tolerance) {
  using Controlled = odeint::controlled_runge_kutta<Stepper>;
  std::vector<State> ends;
  for (const Orbit& orbit : orbits) {
    const auto constants = Dynamo::hoist(orbit.parameters);
    const auto equations = [&](const State& state, State& slope, double time) {
      slope = Dynamo::rhs(state, constants, time);
    };
    odeint::integrate_adaptive(
        Controlled(typename Controlled::error_checker_type(step_error, step_error, 1, 0)), equations,
        ends.emplace_back(orbit.start), 0.0, until, 0.01);
  }
  return ends;
}

std::vector<State> lane_ends(const std::vector<Orbit>& orbits, double until) {
  std::vector<Point> points;
  for (const Orbit& orbit : orbits) points.push_back({orbit.parameters, orbit.start});
  std::vector<State> ends(orbits.size());
  trace_orbits(*builtin_system("dynamo"), points, {.integration = {.t_end = until, .tolerance = tolerance}},
               [&](std::size_t point, const Trace& trace) {
                 std::copy(trace.end.begin(), trace.end.end(), ends[point].begin());
               });
  return ends;
}

double median_error(const std::vector<State>& ends, const std::vector<State>& exact) {
  std::vector<double> errors(ends.size());
  for (std::size_t orbit = 0; orbit < ends.size(); ++orbit) {
    for (std::size_t i = 0; i < 4; ++i)
      errors[orbit] = std::max(errors[orbit], std::abs(ends[orbit][i] - exact[orbit][i]));
  }
  std::sort(errors.begin(), errors.end());
  return errors[errors.size() / 2];
}

}  // namespace

int main() {
  using Fehlberg = odeint::runge_kutta_fehlberg78<State>;
  const std::vector<Orbit> orbits = map_of_orbits(24);
  const std::vector<State> exact = scalar_ends<Fehlberg>(orbits, t_error, 1e-16);
  const double lane_seconds = bench::best_time(5, [&] { lane_ends(orbits, t_end); });
  const auto report = [&](std::string_view name, double seconds, const std::vector<State>& ends) {
    fmt::print("{:34}{:9.1f}{:8.1f}{:10.1e}\n", name, 1e6 * seconds / static_cast<double>(orbits.size()),
               seconds / lane_seconds, median_error(ends, exact));
  };
  fmt::print("{} dynamo orbits to t = {}, tolerance {}\n{:34}{:>9}{:>8}{:>10}\n", orbits.size(), t_end,
             tolerance, "", "us/orbit", "ratio", "error");
  report(fmt::format("Prince-Dormand 8(7), {} lanes wide", pack_width), lane_seconds,
         lane_ends(orbits, t_error));
  report("Prince-Dormand 8(7), scalar",
         bench::best_time(3, [&] { scalar_ends<PrinceDormand87<State>>(orbits, t_end); }),
         scalar_ends<PrinceDormand87<State>>(orbits, t_error));
  report("Fehlberg 7(8), scalar", bench::best_time(3, [&] { scalar_ends<Fehlberg>(orbits, t_end); }),
         scalar_ends<Fehlberg>(orbits, t_error));
}
