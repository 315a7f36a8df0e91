#include <cmath>

#include <gtest/gtest.h>

#include "dynasweep/dynamics/sampling.hpp"
#include "dynasweep/dynamics/systems.hpp"
#include "support/small_systems.hpp"
#include "support/workspace.hpp"

namespace dynasweep {
namespace {

using test::system_of;

/// The slopes of the state and of unit tangents along the first `tangents` variables, in one lane.
Numbers slopes_at(const System& system, const Numbers& parameters, const Numbers& state, std::size_t tangents,
                  double* divergence = nullptr) {
  Lanes lanes(system, 1, tangents, 0);
  lanes.constants.all() = shared_constants(system, parameters);
  lanes.time.set(1, 0, 0.3);
  lanes.values.write(1, state);
  for (std::size_t k = 0; k < tangents; ++k) lanes.values.set(1, (1 + k) * state.size() + k, 1);
  system.evaluate(lanes.input(), lanes.slopes[0]);
  Pack trace{};
  system.divergence(lanes.input(), &trace);
  if (divergence != nullptr) *divergence = trace[1];
  Numbers slopes(lanes.slopes.width());
  lanes.slopes.read(1, slopes);
  return slopes;
}

SampledOrbit orbit_of(const System& system, double k, const Numbers& start, const IntegrationOptions& options,
                      std::size_t samples = 1) {
  return sample_orbit(system, {{&k, 1}, start}, even_times(options.t_end, samples), options);
}

TEST(Dynamo, MatchesTheReferenceValues) {
  const auto rows = test::parse_csv(test::read_file(test::source_file("tests/data/dynamo_values.csv")));
  ASSERT_EQ(rows.size(), 7);
  for (const test::CsvRow& row : rows) {
    const auto system = builtin_system(row.text("system"));
    const Words& variables = system->info().variables;
    Numbers parameters = system->default_parameters();
    Numbers start;
    for (std::size_t i = 0; i < 4; ++i) {
      parameters[i] = row.number(system->info().parameters[i].name);
      start.push_back(row.number(variables[i] + "_0"));
    }
    const Numbers slopes = slopes_at(*system, parameters, start, 0);
    const SampledOrbit orbit = sample_orbit(*system, {parameters, start}, even_times(100, 1), {.t_end = 100});
    for (std::size_t i = 0; i < 4; ++i) {
      EXPECT_NEAR(slopes[i], row.number("d" + variables[i]), 1e-13);
      EXPECT_NEAR(orbit.series.state(0)[i], row.number(variables[i] + "_100"), 1e-8);
    }
  }
}

class EverySystem : public testing::TestWithParam<std::shared_ptr<const System>> {
 protected:
  void SetUp() override {
    for (std::size_t i = 0; i < n; ++i)
      state.push_back(0.4 + 0.5 * std::sin(1.0 + 2.0 * static_cast<double>(i)));
    for (std::size_t i = 0; i < parameters.size(); ++i) parameters[i] *= 1.05 + 0.1 * static_cast<double>(i);
  }

  std::vector<long double> plain_slopes(std::size_t variable, long double shift) const {
    std::vector<long double> shifted(state.begin(), state.end()), slopes(n);
    shifted[variable] += shift;
    system.derivative(parameters, 0.3, shifted, slopes);
    return slopes;
  }

  const System& system = *GetParam();
  std::size_t n = system.dimension();
  Numbers parameters = system.default_parameters();
  Numbers state;
};

TEST_P(EverySystem, LanesAndTangentsAgreeWithPlainNumbers) {
  for (const std::size_t tangents : {std::size_t{0}, std::size_t{1}, n - 1, n}) {
    const Numbers slopes = slopes_at(system, parameters, state, tangents);
    const auto plain = plain_slopes(0, 0);
    for (std::size_t i = 0; i < n; ++i) EXPECT_NEAR(slopes[i], plain[i], 1e-13);
    for (std::size_t k = 0; k < tangents; ++k) {
      const auto above = plain_slopes(k, 1e-6L), below = plain_slopes(k, -1e-6L);
      for (std::size_t i = 0; i < n; ++i)
        EXPECT_NEAR(slopes[(1 + k) * n + i], (above[i] - below[i]) / 2e-6L, 1e-9);
    }
  }
}

TEST_P(EverySystem, DivergenceIsTheTraceOfTheJacobian) {
  double divergence = missing;
  const Numbers slopes = slopes_at(system, parameters, state, n, &divergence);
  double trace = 0;
  for (std::size_t i = 0; i < n; ++i) trace += slopes[(1 + i) * n + i];
  EXPECT_NEAR(divergence, trace, 1e-12);
}

INSTANTIATE_TEST_SUITE_P(Builtin, EverySystem, testing::ValuesIn(builtin_systems()));

TEST(Dual, DifferentiatesEachFunction) {
  const auto formula = [](const auto& x) {
    using namespace math;
    return sin(x) * exp(x) / sqrt(x) + log(x) * cos(x) - tanh(x) / 3 + 2 / abs(-x);
  };
  const Dual<1> result = formula(Dual<1>{broadcast(0.7), {broadcast(1)}});
  EXPECT_NEAR(result.value[0], formula(0.7), 1e-14);
  EXPECT_NEAR(result.slopes[0][0], (formula(0.7L + 1e-6L) - formula(0.7L - 1e-6L)) / 2e-6L, 1e-9);
}

TEST(LaneStepper, ConvergesAtOrderEight) {
  // x' = x cos t has the solution exp(sin t).
  const auto system = system_of<1>([](auto x, auto, auto t) { return std::array{x[0] * math::cos(t)}; });
  const auto error_with = [&](int steps) {
    Lanes lanes(*system, 1, 0, 0);
    LaneStepper stepper(*system);
    LaneTable result = lanes.values;
    const Pack step = broadcast(8.0 / steps);
    *lanes.values[0] = broadcast(1);
    double worst = 0;
    for (int i = 0; i < steps; ++i) {
      LaneInput input = lanes.input();
      system->evaluate(input, lanes.slopes[0]);
      input.scale = &step;
      stepper.step(input, lanes.values, lanes.slopes, result);
      *lanes.values[0] = *result[0];
      *lanes.time[0] += step;
      worst = std::max(worst, std::abs(result.get(0) - std::exp(std::sin(lanes.time.get(0)))));
    }
    return worst;
  };
  EXPECT_NEAR(std::log2(error_with(12) / error_with(24)), 8.3, 0.8);
  EXPECT_LT(error_with(128), 2e-14);
}

TEST(LaneIntegrator, FollowsASlopeThatDependsOnTimeAlone) {
  const auto system =
      system_of<1>([](auto x, auto k, auto t) { return std::array{0 * x[0] + math::cos(k * t)}; });
  const SampledOrbit orbit = orbit_of(*system, 5, {0}, {.t_end = 20}, 777);
  ASSERT_EQ(orbit.series.size(), 777);
  for (std::size_t i = 0; i < 777; ++i)
    EXPECT_NEAR(orbit.series.states[i], std::sin(5 * orbit.series.times[i]) / 5, 1e-11);
  EXPECT_EQ(orbit.series.states.back(), orbit_of(*system, 5, {0}, {.t_end = 20}).series.states.back());
}

TEST(LaneIntegrator, LocatesAnEscape) {
  const auto blow_up = system_of<1>([](auto x, auto, auto) { return std::array{x[0] * x[0]}; });
  const SampledOrbit orbit = orbit_of(*blow_up, 0, {1}, {.t_end = 2}, 5);
  EXPECT_EQ(orbit.outcome, Outcome::escaped);
  EXPECT_NEAR(orbit.t_reached, 1 - 1e-6, 1e-9);
  EXPECT_EQ(orbit.series.size(), 2);
  EXPECT_EQ(orbit_of(*blow_up, 0, {2e6}, {.t_end = 2}).t_reached, 0);

  const auto drift = system_of<1>([](auto x, auto k, auto) { return std::array{0 * x[0] + k}; });
  EXPECT_NEAR(orbit_of(*drift, 0.01, {0}, {.t_end = 1e6, .escape_radius = 20}).t_reached, 2000, 1e-3);
}

TEST(LaneIntegrator, RetriesATrialThatIsNotFinite) {
  // The first trial step is 100 time constants long, and takes the logarithm of a negative number.
  const auto decay =
      system_of<1>([](auto x, auto k, auto) { return std::array{-k * x[0] * math::log(x[0])}; });
  const SampledOrbit orbit = orbit_of(*decay, 1e4, {3}, {.t_end = 0.01});
  EXPECT_EQ(orbit.outcome, Outcome::reached_end);
  EXPECT_NEAR(orbit.series.states[0], 1, 1e-9);
  EXPECT_EQ(orbit_of(*decay, 1, {-1}, {}).outcome, Outcome::non_finite);
}

TEST(LaneIntegrator, EndsAtAPoleOrTheStepBudget) {
  const auto pole = system_of<1>([](auto x, auto, auto) { return std::array{-1 / x[0]}; });
  const SampledOrbit orbit = orbit_of(*pole, 0, {1}, {.t_end = 1});
  EXPECT_EQ(orbit.outcome, Outcome::non_finite);
  EXPECT_NEAR(orbit.t_reached, 0.5, 1e-6);

  const auto stiff = system_of<1>([](auto x, auto k, auto) { return std::array{-k * x[0]}; });
  EXPECT_EQ(orbit_of(*stiff, 1e9, {1}, {.max_steps = 1000}).outcome, Outcome::step_limit);
}

TEST(LaneIntegrator, StopsWhenAsked) {
  StopFlag stop;
  stop.request();
  const auto decay = system_of<1>([](auto x, auto, auto) { return std::array{-x[0]}; });
  EXPECT_THROW(orbit_of(*decay, 0, {1}, {.stop = &stop}), Interrupted);
}

}  // namespace
}  // namespace dynasweep
