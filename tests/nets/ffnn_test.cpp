#include <cmath>
#include <complex>
#include <numeric>
#include <set>

#include <gtest/gtest.h>

#include "dynasweep/nets/ffnn/training.hpp"
#include "dynasweep/nets/legendre/expansion.hpp"
#include "dynasweep/nets/predictor/forecast.hpp"
#include "dynasweep/nets/predictor/long_run.hpp"
#include "dynasweep/nets/predictor/regression.hpp"
#include "dynasweep/nets/predictor/scores.hpp"
#include "dynasweep/nets/predictor/training_orbit.hpp"
#include "nets/ffnn/normal_matrix.hpp"
#include "nets/ffnn/problem.hpp"
#include "support/small_systems.hpp"

namespace dynasweep::nets {
namespace {

using Complex = std::complex<double>;
using Sizes = std::vector<std::size_t>;

/// `state(t)` at t = 0, 1, 2 and so on.
template <class State>
Series series_of(std::size_t samples, State state) {
  Series series{.variables = Words(state(0.0).size(), "x")};
  for (std::size_t sample = 0; sample < samples; ++sample) {
    series.times.push_back(static_cast<double>(sample));
    for (const double value : state(series.times.back())) series.states.push_back(value);
  }
  return series;
}

Series waves(std::size_t samples) {
  return series_of(samples, [](double t) {
    return Numbers{std::sin(0.3 * t), 5 + std::cos(0.17 * t), std::sin(0.01 * t * t)};
  });
}

double relative_distance(const Numbers& a, const Numbers& b) {
  double difference = 0, size = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    difference += std::pow(a[i] - b[i], 2);
    size += b[i] * b[i];
  }
  return std::sqrt(difference / size);
}

TEST(Activation, TanhIsAccurateEverywhere) {
  for (double x = -25; x < 25; x += 0.00137)
    EXPECT_NEAR(fast_tanh(broadcast(x))[0], std::tanh(x), 1e-15) << x;
  EXPECT_EQ(fast_tanh(broadcast(1e300))[0], 1);
  EXPECT_EQ(fast_tanh(broadcast(-INFINITY))[0], -1);
  EXPECT_TRUE(std::isnan(fast_tanh(broadcast(missing))[0]));
}

struct Shape {
  Sizes hidden;
  Activation activation;
};

/// Checks the structured derivatives against a plain network, differentiated by complex steps.
class Derivatives : public testing::TestWithParam<Shape> {
 protected:
  /// The residuals of one example, which are linear in the network's outputs.
  std::vector<Complex> residuals(const std::vector<Complex>& at, std::size_t sample) const {
    const Encoding& encoding = data.encoding();
    std::vector<Complex> values;
    for (std::size_t i = 0; i < 3; ++i) {
      values.emplace_back((series.state(sample)[i] - encoding.input_scalers[i].offset) /
                          encoding.input_scalers[i].scale);
    }
    const Complex* weight = at.data();
    for (const Layer& layer : architecture.layers()) {
      std::vector<Complex> next(layer.units);
      for (Complex& sum : next) {
        for (const Complex& value : values) sum += *weight++ * value;
        sum += *weight++;
        if (&layer != &architecture.output()) sum = activated(sum);
      }
      values = next;
    }
    for (std::size_t i = 0; i < 3; ++i) {
      const double increment = series.state(sample + 1)[i] - series.state(sample)[i];
      values[i] -= (increment - encoding.output_scalers[i].offset) / encoding.output_scalers[i].scale;
    }
    return values;
  }

  static Complex activated(Complex z) {
    if (GetParam().activation == Activation::tanh) return std::tanh(z);
    if (GetParam().activation == Activation::logistic) return 1.0 / (1.0 + std::exp(-z));
    return z.real() > 0 ? z : 0;
  }

  /// The rows of the dense Jacobian for one example.
  std::vector<Numbers> jacobian(std::size_t sample) const {
    std::vector<Numbers> rows(3, Numbers(size));
    std::vector<Complex> at(weights.begin(), weights.end());
    for (std::size_t j = 0; j < size; ++j) {
      at[j].imag(1e-100);
      const std::vector<Complex> values = residuals(at, sample);
      for (std::size_t k = 0; k < 3; ++k) rows[k][j] = values[k].imag() * 1e100;
      at[j].imag(0);
    }
    return rows;
  }

  std::vector<Complex> moved(const Numbers& direction, Complex length) const {
    std::vector<Complex> at;
    for (std::size_t j = 0; j < size; ++j) at.push_back(weights[j] + length * direction[j]);
    return at;
  }

  /// More than one block of examples, and a last strip that is not full.
  const Series series = waves(430);
  const Dataset data{series, {}, Target::increment, InputScaling::standard};
  const Examples& training = data.split().training;
  const Architecture architecture{3, GetParam().hidden, 3, GetParam().activation};
  const std::size_t size = architecture.weight_count();
  Random random{{}};
  const Numbers weights = initial_weights(architecture, Initialisation::nguyen_widrow, random);
};

INSTANTIATE_TEST_SUITE_P(Networks, Derivatives,
                         testing::Values(Shape{{17}, Activation::tanh}, Shape{{6, 5}, Activation::tanh},
                                         Shape{{4, 1, 2, 3}, Activation::logistic},
                                         Shape{{5, 4}, Activation::relu}));

TEST_P(Derivatives, StructuredNormalMatrixEqualsTheDenseProduct) {
  for (const Examples& examples : {training, data.subsample(50, random)}) {
    Numbers dense(size * size), structured(size * size);
    for (std::size_t index = 0; index < examples.count; ++index) {
      const double weight = examples.weights.empty() ? 1 : examples.weights[index];
      for (const Numbers& row : jacobian(examples.sample(index))) {
        for (std::size_t j = 0; j < size; ++j) {
          for (std::size_t i = j; i < size; ++i) dense[i + j * size] += weight * row[i] * row[j];
        }
      }
    }
    NormalMatrix(architecture).compute(weights, data, examples, structured);
    for (std::size_t j = 0; j < size; ++j) std::fill_n(&structured[j * size], j, 0);
    EXPECT_LT(relative_distance(structured, dense), 1e-13);
  }
}

TEST_P(Derivatives, CostGradientAndCurvatureMatch) {
  constexpr double decay = 0.5;
  constexpr double step = 1e-4;
  Numbers direction(size), gradient(size), curvature(size);
  for (double& value : direction) value = 0.1 * random.normal();
  double cost = decay * std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  for (std::size_t j = 0; j < size; ++j) gradient[j] = decay * weights[j];
  for (std::size_t sample = 0; sample < training.count; ++sample) {
    const auto rows = jacobian(sample);
    const auto here = residuals(moved(direction, 0), sample);
    const auto beside = residuals(moved(direction, {0, step}), sample);
    for (std::size_t k = 0; k < 3; ++k) {
      cost += std::norm(here[k]);
      const double second = 2 * (here[k] - beside[k]).real() / (step * step);
      for (std::size_t j = 0; j < size; ++j) {
        gradient[j] += rows[k][j] * here[k].real();
        curvature[j] += rows[k][j] * second;
      }
    }
  }
  FfnnProblem problem(architecture, data, random, {.steering_examples = training.count, .decay = decay});
  Numbers result(size);
  EXPECT_NEAR(problem.cost(weights) / cost, 1, 1e-13);
  problem.linearise(weights, result);
  EXPECT_LT(relative_distance(result, gradient), 1e-13);
  problem.curvature(weights, direction, result);
  EXPECT_LT(relative_distance(result, curvature), 1e-4);
}

TEST(ConjugateGradients, GainNearlyAllThatTheExactStepGains) {
  const Series series = waves(430);
  const Dataset data(series, {}, Target::increment, InputScaling::standard);
  // The second is preconditioned in pieces.
  for (const Sizes& hidden : {Sizes{9, 7}, Sizes{200}}) {
    const Architecture architecture(3, hidden, 3, Activation::tanh);
    Random random({});
    const Numbers weights = initial_weights(architecture, Initialisation::small, random);
    const auto gain = [&](Solver solver) {
      FfnnProblem problem(architecture, data, random, {.steering_examples = 1000, .solver = solver});
      Numbers gradient(weights.size());
      problem.linearise(weights, gradient);
      EXPECT_TRUE(problem.damp(1));
      Numbers step = gradient;
      problem.solve(step);
      return std::inner_product(step.begin(), step.end(), gradient.begin(), 0.0);
    };
    const double share = gain(Solver::conjugate_gradient) / gain(Solver::cholesky);
    EXPECT_GT(share, 0.9);
    EXPECT_LT(share, 1 + 1e-9);
  }
}

TEST(Dataset, TheTargetsDoNotDependOnTheWindow) {
  EXPECT_EQ(split_in_time(17'273, {}).training.count, 12'090);
  const auto targets = [](const Examples& part) { return Sizes{part.first + 1, part.first + part.count}; };
  for (const InputWindow& window : {InputWindow{}, InputWindow{.embedding = 4, .delay = 3}}) {
    const Split split = split_in_time(1000, window);
    EXPECT_EQ(targets(split.training), (Sizes{window.reach() + 1, 699}));
    EXPECT_EQ(targets(split.validation), (Sizes{701, 849}));
    EXPECT_EQ(targets(split.test), (Sizes{851, 999}));
  }
  EXPECT_EQ(targets(split_in_time(1000, {}, {.parts = {100, 50, 20}}).test), (Sizes{151, 169}));
}

TEST(Dataset, NoExampleCrossesAGap) {
  const SplitRule rule{.gaps = {{300, 302, 750, 900}}};
  const InputWindow window{.embedding = 4, .delay = 3};
  const Split split = split_in_time(1000, window, rule);
  EXPECT_EQ(split.training.count, (300 - 10) + (398 - 10));
  for (const Examples* part : {&split.training, &split.validation, &split.test}) {
    for (const std::size_t sample : part->picks) {
      for (const std::size_t gap : rule.gaps.samples)
        EXPECT_TRUE(gap > sample + 1 || gap <= sample - window.reach());
    }
  }
  EXPECT_EQ(split.validation.picks, split_in_time(1000, {}, rule).validation.picks);
  EXPECT_EQ(split.test.picks, split_in_time(1000, {}, rule).test.picks);
}

TEST(Dataset, ASubsampleStandsForAllAndKeepsABriefExcursion) {
  const Series series =
      series_of(10'000, [](double t) { return Numbers{std::abs(t - 3000) < 10 ? std::fmod(t, 2) : 0}; });
  const Dataset data(series, {}, Target::increment, InputScaling::standard);
  Random random({});
  const Examples chosen = data.subsample(300, random);
  EXPECT_LE(chosen.count, 300);
  EXPECT_NEAR(std::accumulate(chosen.weights.begin(), chosen.weights.end(), 0.0), 7000, 300);
  const std::set<std::size_t> picks(chosen.picks.begin(), chosen.picks.end());
  for (std::size_t sample = 2992; sample < 3008; ++sample) EXPECT_TRUE(picks.contains(sample)) << sample;
}

TEST(Training, NeverSeesTheTestPart) {
  const auto fit = [](const Series& series) {
    Random random({});
    const Dataset data(series, {.embedding = 2, .delay = 2}, Target::increment, InputScaling::standard);
    return std::pair(
        train_ffnn({6, Sizes{5}, 3, Activation::tanh}, data, random, {.epochs = 20}).network.weights,
        fit_expansion(data, 3, std::nullopt).expansion.weights);
  };
  Series changed = waves(1000);
  for (std::size_t index = 850 * 3; index < changed.states.size(); ++index) changed.states[index] *= 100;
  EXPECT_EQ(fit(waves(1000)), fit(changed));
}

TEST(Training, CanBeInterruptedWithinAnEpoch) {
  const Series series = waves(100);
  const Dataset data(series, {}, Target::increment, InputScaling::standard);
  const Architecture architecture(3, Sizes{4}, 3, Activation::tanh);
  Random random({});
  StopFlag stop;
  stop.request();
  const Numbers weights(architecture.weight_count());
  for (const auto& solver : {cholesky_solver(architecture, data, stop),
                             conjugate_gradient_solver(architecture, data, random, stop)}) {
    EXPECT_THROW(solver->linearise(weights, data.split().training), Interrupted);
  }
}

TEST(Expansion, HoldsEveryProductOfLegendrePolynomials) {
  const Expansion expansion(3, 4, 1);
  ASSERT_EQ(expansion.terms().size(), 35);
  EXPECT_EQ(Expansion::term_count(3, 4), 35);
  const Numbers point{0.3, -0.8, 0.55};
  std::vector<Strip> rows(expansion.scratch_rows());
  std::transform(point.begin(), point.end(), rows.begin(), Strip::filled);
  const Strip* values = expansion.expand(rows.data());
  for (std::size_t index = 1; index < 35; ++index) {
    const Term& term = expansion.terms()[index];
    const double factor = std::legendre(static_cast<unsigned>(term.degree), point[term.input]);
    EXPECT_NEAR(values[index].lanes()[0], values[term.parent].lanes()[0] * factor, 1e-15);
  }
}

TEST(Expansion, RecoversAPolynomialMap) {
  double x = 0.3;
  const Series logistic = series_of(2000, [&](double) { return Numbers{x = 3.9 * x * (1 - x)}; });
  const Dataset data(logistic, {}, Target::increment, InputScaling::range);
  EXPECT_LT(mse(fit_expansion(data, 2, std::nullopt).expansion, data, data.split().test), 1e-24);
  EXPECT_GT(mse(fit_expansion(data, 1, std::nullopt).expansion, data, data.split().test), 1e-2);
}

TEST(Scores, MatchThoseOfARampWorkedByHand) {
  const Series ramp = series_of(10'000, [](double t) { return Numbers{2 * t}; });
  const Dataset data(ramp, {}, Target::next_state, InputScaling::standard);
  EXPECT_EQ(persistence_mse(data), 4);
  EXPECT_EQ(share_outside_training(data), 1);
  EXPECT_NEAR(test_variances(data)[0], 4 * (1499.0 * 1499 - 1) / 12, 1e-6);

  const auto skill_of = [&](const Expansion& expansion) {
    Truth truth(ramp);
    return forecast_skill(*regression_predictor(std::make_unique<Expansion>(expansion), data.encoding()),
                          data, truth, ramp.size());
  };
  Expansion model = fit_expansion(data, 1, 0).expansion;
  EXPECT_EQ(skill_of(model).unfailed, 1);
  EXPECT_TRUE(skill_of(model).is_lower_bound);
  // Too high by 10 in each step, and the training part's standard deviation is 4041.5.
  model.weights[0] += 10 / data.encoding().output_scalers[0].scale;
  EXPECT_NEAR(mse(model, data, data.split().test), 100, 1e-6);
  EXPECT_EQ(skill_of(model).time, 162);
  EXPECT_FALSE(skill_of(model).is_lower_bound);
  EXPECT_NEAR(skill_of(model).errors.at(2), 10 / 4041.5, 1e-7);
}

/// Predicts that x grows by the sum of all earlier times, which only a model with a memory can know.
class RunningSum final : public Predictor {
  struct Run final : Forecaster {
    void warm_up(const Pasts& pasts) override {
      for (std::size_t lane = 0; lane < Strip::width; ++lane) {
        x.lanes()[lane] = pasts[lane].states.back();
        sum.lanes()[lane] = std::reduce(pasts[lane].times.begin(), pasts[lane].times.end());
      }
    }
    void step(const Strip& /*time*/, const Strip& next_time) override {
      x = x + sum;
      sum = sum + next_time;
    }
    const Strip& present(std::size_t /*variable*/) const override { return x; }

    std::span<Strip> memory() override { return both; }

    std::array<Strip, 2> both{};
    Strip& x = both[0];
    Strip& sum = both[1];
  };

 public:
  std::size_t states_to_start() const override { return 1; }
  std::unique_ptr<Forecaster> forecaster() const override { return std::make_unique<Run>(); }
};

TEST(Scores, ServeAModelWithAMemory) {
  const Series cubic = series_of(500, [](double t) { return Numbers{(t - 1) * t * (t + 1) / 6}; });
  const Dataset data(cubic, {}, Target::increment, InputScaling::standard);
  const RunningSum model;
  EXPECT_EQ(model.one_step_mse(data, data.split().test, never_stop), Numbers{0});
  Truth truth(cubic);
  EXPECT_EQ(forecast_skill(model, data, truth, cubic.size()).unfailed, 1);
  const Numbers rows = prediction_rows(model, data, 30);
  ASSERT_EQ(rows.size(), 30 * 4);
  for (std::size_t at = 0; at < rows.size(); at += 4) {
    EXPECT_EQ(rows[at + 2], rows[at + 1]) << "one step ahead";
    EXPECT_EQ(rows[at + 3], rows[at + 1]) << "in closed loop";
  }
}

TEST(LongRun, KnowsTheFatesAndTheExponentsOfTheLogisticMap) {
  const auto orbit = [](double rate) {
    double x = 0.3;
    return series_of(4000, [&](double) { return Numbers{x = rate * x * (1 - x)}; });
  };
  const auto run = [&](double true_rate, double model_rate) {
    const Series learned = orbit(model_rate), measured = orbit(true_rate);
    const Dataset lesson(learned, {}, Target::next_state, InputScaling::range);
    const auto model = regression_predictor(
        std::make_unique<Expansion>(fit_expansion(lesson, 2, 0).expansion), lesson.encoding());
    Truth truth(measured);
    return run_freely(*model, {measured, {}, Target::next_state, InputScaling::range}, truth, {});
  };
  const LongRun exact = run(3.9, 3.9);
  EXPECT_EQ(exact.fate, Fate::chaotic);
  EXPECT_EQ(exact.stable_share, 1);
  EXPECT_NEAR(exact.lyapunov, 0.496, 0.01);
  EXPECT_LT(exact.climate_error, 0.04);

  // The multiplier of the 2-cycle is 4 + 2 r - r^2.
  const LongRun cycle = run(3.2, 3.2);
  EXPECT_EQ(cycle.fate, Fate::regular);
  EXPECT_NEAR(cycle.lyapunov, std::log(0.16) / 2, 1e-3);

  const LongRun false_cycle = run(3.9, 3.84);
  EXPECT_EQ(false_cycle.fate, Fate::collapses);
  EXPECT_EQ(false_cycle.stable_share, 0);
  EXPECT_GT(false_cycle.climate_error, 0.1);
  EXPECT_EQ(run(3.2, 2.8).fate, Fate::collapses);
}

TEST(TrainingOrbit, Ode45GivesFourAccuratePointsInEachStep) {
  const auto rotation = test::system_of<2>([](const auto& x, auto, auto) { return std::array{x[1], -x[0]}; });
  const Numbers parameters{0}, start{0, 1};
  const IntegrationOptions options{.t_end = 20, .tolerance = 1e-9};
  const Series all = training_orbit(*rotation, {parameters, start}, Sampling::ode45, 100'000, options).series;
  ASSERT_EQ(all.size() % 4, 1);
  EXPECT_EQ(all.times.back(), 20);
  EXPECT_NEAR(all.times[44] - all.times[43], all.times[41] - all.times[40], 1e-14);
  for (std::size_t i = 0; i < all.size(); ++i) EXPECT_NEAR(all.state(i)[0], std::sin(all.times[i]), 1e-7);

  const Series few =
      training_orbit(*rotation, {parameters, start}, Sampling::ode45, all.size() / 3, options).series;
  ASSERT_EQ(few.size(), all.size() / 4 + 1);
  for (std::size_t i = 0; i < few.size(); ++i) EXPECT_EQ(few.state(i)[1], all.state(4 * i)[1]);
}

TEST(TrainingOrbit, EndsWithAReason) {
  const auto blow_up = test::system_of<1>([](const auto& x, auto, auto) { return std::array{x[0] * x[0]}; });
  const Numbers parameters{0}, start{1};
  for (const Sampling sampling : {Sampling::even, Sampling::ode45}) {
    const SampledOrbit orbit = training_orbit(*blow_up, {parameters, start}, sampling, 1000, {.t_end = 2});
    EXPECT_EQ(orbit.outcome, Outcome::escaped);
    EXPECT_NEAR(orbit.t_reached, 1, 1e-3);
    EXPECT_EQ(
        training_orbit(*blow_up, {parameters, start}, sampling, 1000, {.t_end = 2, .max_steps = 5}).outcome,
        Outcome::step_limit);
  }
}

}  // namespace
}  // namespace dynasweep::nets
