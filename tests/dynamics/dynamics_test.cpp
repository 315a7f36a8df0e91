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
  const equations::Flow& flow = system.flow().switches().empty() ? system.flow() : system.as_written();
  const std::vector<Pack> constants = flow.shared_constants(parameters);
  LaneTable values(1, (1 + tangents) * state.size()), results = values;
  values.write(1, state);
  for (std::size_t k = 0; k < tangents; ++k) values.set(1, (1 + k) * state.size() + k, 1);
  const Pack time = broadcast(0.3);
  const LaneInput input{
      .tangents = tangents, .values = values[0], .constants = constants.data(), .time = &time};
  flow.field().evaluate(input, results[0]);
  Pack trace{};
  flow.field().divergence(input, &trace);
  if (divergence != nullptr) *divergence = trace[1];
  Numbers slopes(results.width());
  results.read(1, slopes);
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
    system.extended_slopes(parameters)(0.3, shifted, slopes);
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

TEST(CompiledSystem, RecordsEachFunctionWithItsDerivative) {
  static constexpr auto formula = [](const auto& x) {
    using namespace math;
    return sin(x) * exp(x) / sqrt(x) + log(x) * cos(x) - tanh(x) / 3 + 2 / abs(-x);
  };
  const auto system = system_of<1>([](auto x, auto, auto) { return std::array{formula(x[0])}; });
  const Numbers slopes = slopes_at(*system, {0}, {0.7}, 1);
  EXPECT_NEAR(slopes[0], formula(0.7), 1e-14);
  EXPECT_NEAR(slopes[1], (formula(0.7L + 1e-6L) - formula(0.7L - 1e-6L)) / 2e-6L, 1e-9);
}

TEST(CompiledSystem, WritesItsOwnTextAndKnowsThatItIsForced) {
  const auto system = system_of<1>([](auto x, auto k, auto t) {
    const auto gap = x[0] - k;
    return std::array{math::sin(t) - gap * gap};
  });
  EXPECT_EQ(system->info().equations, "term1 = x - k\nx' = sin(t) - term1*term1\n");
  EXPECT_TRUE(system->info().forced);
}

struct Hoisting {
  static constexpr std::size_t dimension = 1, parameter_count = 1;
  static SystemInfo info() { return {.name = "hoisting", .variables = {"x"}, .parameters = {{"k"}}}; }
  static std::array<double, 2> hoist(const std::array<double, 1>& k) {
    return {std::tgamma(k[0]), k[0] > 0 ? 1.0 : -1.0};
  }
  template <class T, class K>
  static std::array<T, 1> rhs(const std::array<T, 1>& x, const std::array<K, 2>& constants, K /*time*/) {
    return {constants[0] - constants[1] * x[0]};
  }
};

TEST(CompiledSystem, MayComputeItsConstantsInPlainNumbers) {
  EXPECT_NEAR(orbit_of(*make_system<Hoisting>(), 5, {0}, {.t_end = 50}).series.states[0], 24, 1e-9);
}

/// The steps that an orbit takes, and its largest errors at their ends and between them.
class StepCounter final : public OrbitObserver {
 public:
  explicit StepCounter(Lanes& lanes) : lanes_(lanes) {}

  double begin(std::size_t /*lane*/) override { return lanes_.options.t_end; }
  void after_step(DenseOutput& dense) override {
    if (lanes_.taken.get(0) == 0) return;
    ++steps;
    const double start = lanes_.previous_time.get(0);
    for (const double fraction : {0.2, 0.5, 0.7, 1.0}) {
      Pack value;
      dense.values_at(0, broadcast(fraction), &value, 1);
      // x' = x cos t has the solution exp(sin t).
      const double growth = std::exp(std::sin(start + fraction * lanes_.taken.get(0)) - std::sin(start));
      local_error = std::max(local_error, std::abs(value[0] / (growth * lanes_.previous_values.get(0)) - 1));
    }
  }
  std::optional<double> at_stop(std::size_t /*lane*/, Ending /*ending*/) override { return std::nullopt; }

  double steps = 0, local_error = 0;

 private:
  Lanes& lanes_;
};

TEST(Steppers, HaveTheirOrderAndADenseOutputWithinTheTolerance) {
  const auto system = system_of<1>([](auto x, auto, auto t) { return std::array{x[0] * math::cos(t)}; });
  const auto steps_with = [&](Method method, double tolerance) {
    Lanes lanes(*system, {.t_end = 200, .tolerance = tolerance, .method = method}, 1, 0);
    StepCounter counter(lanes);
    const Numbers one{1};
    const Point point{one, one};
    integrate_orbits(lanes, {&point, 1}, counter);
    EXPECT_LT(counter.local_error, 30 * tolerance);
    return counter.steps;
  };
  for (const auto& [method, order] : {std::pair(Method::runge_kutta, 8), std::pair(Method::implicit, 5)})
    EXPECT_NEAR(5 / std::log10(steps_with(method, 1e-13) / steps_with(method, 1e-8)), order, 0.7);
  // Its order rises with the digits.
  EXPECT_LT(steps_with(Method::taylor, 1e-13), 1.5 * steps_with(Method::taylor, 1e-8));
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
  const SampledOrbit orbit = orbit_of(*blow_up, 0, {1}, {.t_end = 2, .escape_radius = 1e6}, 5);
  EXPECT_EQ(orbit.outcome, Outcome::escaped);
  EXPECT_NEAR(orbit.t_reached, 1 - 1e-6, 1e-9);
  EXPECT_EQ(orbit.series.size(), 2);
  EXPECT_EQ(orbit_of(*blow_up, 0, {2e6}, {.t_end = 2, .escape_radius = 1e6}).t_reached, 0);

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
  EXPECT_EQ(orbit_of(*stiff, 1e9, {1}, {.max_steps = 1000, .method = Method::runge_kutta}).outcome,
            Outcome::step_limit);
}

TEST(LaneIntegrator, StopsWhenAsked) {
  StopFlag stop;
  stop.request();
  const auto decay = system_of<1>([](auto x, auto, auto) { return std::array{-x[0]}; });
  EXPECT_THROW(orbit_of(*decay, 0, {1}, {.stop = &stop}), Interrupted);
}

}  // namespace
}  // namespace dynasweep
