#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/jobs/integration_settings.hpp"
#include "dynasweep/jobs/predictor_job.hpp"
#include "dynasweep/nets/ffnn/stored_network.hpp"
#include "dynasweep/nets/ffnn/training.hpp"
#include "dynasweep/nets/predictor/regression.hpp"
#include "kinds.hpp"
#include "predictor_scores.hpp"
#include "presentation/kinds.hpp"

namespace dynasweep {
namespace {

constexpr std::size_t most_weights = 100'000;
/// J'J and its factor then take about 4 GB.
constexpr std::size_t most_cholesky_weights = 20'000;
constexpr std::size_t most_layers = 32;

/// The paper's best, unless its 16 units would be a bottleneck for the state.
Numbers default_hidden(std::size_t variables) {
  if (variables <= 8) return {32, 16};
  const std::size_t most_units = std::max<std::size_t>(1, most_weights / (3 * variables));
  return {static_cast<double>(std::min(3 * variables + 8, most_units))};
}

/// A setting whose default depends on the recipe.
struct Ingredient {
  SettingSpec spec;
  Value tuned;
  Value paper;
};

std::vector<Ingredient> ingredients() {
  using enum SettingType;
  const nets::TrainingOptions tuned;
  const auto number = [](std::size_t count) { return static_cast<double>(count); };
  return {
      {{"epochs", integer, "the most Levenberg-Marquardt steps", {}, {1, 1e5}}, number(tuned.epochs), 500.0},
      {{"patience",
        integer,
        "stop after this many epochs without a better validation error; 0 never stops early",
        {},
        {0, 1e5}},
       number(tuned.patience),
       0.0},
      {{"min_improvement", real, "the share by which it must fall to count as better", {}, {0, 0.99}},
       tuned.min_improvement,
       0.0},
      {{"initialisation", word, "of the weights", {}, {}, {"small", "nguyen-widrow"}},
       "small",
       "nguyen-widrow"},
      {{"jacobian_rows",
        integer,
        "the training examples behind J'J; auto takes a few errors for each weight",
        {},
        {1, 1e9},
        {"auto", "all"}},
       "auto",
       "all"},
      {{"solver",
        word,
        fmt::format("of each step; auto is cholesky up to {} weights, and conjugate gradients beyond",
                    nets::most_weights_to_factorise),
        {},
        {},
        {"auto", "cholesky", "cg"}},
       "auto",
       "cholesky"},
      {{"acceleration", word, "the second-order correction of each step", {}, {}, {"geodesic", "none"}},
       "geodesic",
       "none"},
      {{"damping", real, "of the first step; auto is 1e-4 for each example", {}, {1e-20, 1e10}, {"auto"}},
       "auto",
       1e-3},
      {{"damping_decrease", real, "divides the damping after a step that succeeded", {}, {1, 1e3}},
       tuned.damping_decrease,
       10.0},
      {{"damping_increase", real, "multiplies it after one that failed", {}, {1.1, 1e3}},
       tuned.damping_increase,
       10.0},
      {{"weight_decay", real, "the penalty on the squared weights, for each example", {}, {0, 1e3}},
       tuned.weight_decay,
       0.0}};
}

class FfnnJob final : public PredictorJob {
 public:
  JobInfo info() const override {
    return {.kind = "ffnn",
            .summary = "trains a feed-forward network to predict the next state",
            .revision = 3,
            .stochastic = true,
            .accepts_data = true,
            .revision_notes = {new_integrator_note(), jobs::long_run_note()}};
  }

  void present(Presentation& shown) const override {
    PredictorJob::present(shown);
    jobs::present_ffnn(shown);
  }

 private:
  static nets::Architecture architecture_of(Shape shape, const Settings& settings) {
    const nets::Activation activation = settings.is("activation", "tanh")       ? nets::Activation::tanh
                                        : settings.is("activation", "logistic") ? nets::Activation::logistic
                                                                                : nets::Activation::relu;
    return {shape.inputs, settings.counts("hidden"), shape.outputs, activation};
  }

  static nets::TrainingOptions options_of(const Settings& settings) {
    nets::TrainingOptions options{.epochs = settings.count("epochs"),
                                  .patience = settings.count("patience"),
                                  .min_improvement = settings.real("min_improvement"),
                                  .initialisation = settings.is("initialisation", "small")
                                                        ? nets::Initialisation::small
                                                        : nets::Initialisation::nguyen_widrow,
                                  .geodesic_acceleration = settings.is("acceleration", "geodesic"),
                                  .damping = number_of(settings, "damping"),
                                  .damping_decrease = settings.real("damping_decrease"),
                                  .damping_increase = settings.real("damping_increase"),
                                  .weight_decay = settings.real("weight_decay")};
    if (settings.is("jacobian_rows", "all"))
      options.steering_examples = std::numeric_limits<std::size_t>::max();
    if (number_of(settings, "jacobian_rows")) options.steering_examples = settings.count("jacobian_rows");
    if (settings.is("solver", "cholesky")) options.solver = nets::Solver::cholesky;
    if (settings.is("solver", "cg")) options.solver = nets::Solver::conjugate_gradient;
    return options;
  }

  std::vector<SettingSpec> model_settings(const Subject& subject) const override {
    using enum SettingType;
    std::vector<SettingSpec> specs{
        {"hidden",
         integers,
         fmt::format("the units of each hidden layer, for at most {} weights in all", most_weights),
         default_hidden(subject.variables().size()),
         {1, 1e6}},
        {"activation", word, "of the hidden units", "tanh", {}, {"tanh", "logistic", "relu"}},
        {"recipe",
         word,
         "the defaults of the settings below; paper also sets ode45 sampling and the next state as target",
         "tuned",
         {},
         {"tuned", "paper"}}};
    for (Ingredient& ingredient : ingredients()) {
      ingredient.spec.help += fmt::format(" (tuned: {}; paper: {})", format_value(ingredient.tuned),
                                          format_value(ingredient.paper));
      specs.push_back(std::move(ingredient.spec));
    }
    return specs;
  }

  void resolve_model(const Subject& subject, Shape shape, Settings& settings) const override {
    const bool paper = settings.is("recipe", "paper");
    for (const Ingredient& ingredient : ingredients()) {
      settings.set_default(ingredient.spec.name, paper ? ingredient.paper : ingredient.tuned);
    }
    if (paper) settings.set_default("target", "next");
    if (paper && subject.system) settings.set_default("sampling", "ode45");

    const std::size_t layers = settings.counts("hidden").size();
    if (layers == 0 || layers > most_layers) {
      throw SettingError(
          "hidden",
          fmt::format("a network has from 1 to the limit of {} hidden layers, not {}", most_layers, layers));
    }
    const nets::Architecture architecture = architecture_of(shape, settings);
    const bool cholesky = settings.is("solver", "cholesky");
    const std::size_t limit = cholesky ? most_cholesky_weights : most_weights;
    if (architecture.weight_count() > limit) {
      throw SettingError("hidden",
                         fmt::format("the network {} with {} inputs has {} weights, and the limit is {}{}",
                                     architecture.name(), shape.inputs, architecture.weight_count(), limit,
                                     cholesky ? " with the cholesky solver" : ""));
    }
  }

  Outputs model_outputs(const Subject& /*subject*/, Shape shape, const Settings& settings) const override {
    const nets::Architecture architecture = architecture_of(shape, settings);
    Outputs outputs{.columns = {{"best_epoch", ColumnType::integer, "the epoch whose weights were kept"}},
                    .arrays = {nets::ffnn_weights_spec(architecture),
                               {"history",
                                "the errors at the start and after each epoch",
                                {"epoch", "train_mse", "val_mse", "test_mse"},
                                settings.count("epochs") + 1}}};
    outputs.descriptions.set("architecture", architecture.name());
    outputs.descriptions.set("weights", static_cast<double>(architecture.weight_count()));
    return outputs;
  }

  nets::Effort effort(Shape shape, const Settings& settings, std::size_t examples) const override {
    return nets::training_effort(architecture_of(shape, settings), examples, options_of(settings));
  }

  void shrink(Settings& settings) const override {
    if (settings.count("epochs") > 2)
      return settings.set("epochs", std::floor(settings.real("epochs") / 2) + 1);
    Numbers hidden;
    for (const std::size_t units : settings.counts("hidden"))
      hidden.push_back(std::ceil(0.7 * static_cast<double>(units)));
    settings.set("hidden", hidden);
  }

  nets::InputScaling input_scaling() const override { return nets::InputScaling::standard; }

  Fitted fit(const nets::Dataset& data, const Batch& batch, std::size_t row,
             Records& records) const override {
    nets::TrainingOptions options = options_of(batch.settings);
    options.keep_history = records.keeps("history");
    options.stop = &batch.stop;
    Random random(batch.ids[row]);
    nets::Training training = nets::train_ffnn(
        architecture_of({data.encoding().inputs(), data.variables()}, batch.settings), data, random, options);
    records.set(row, "best_epoch", static_cast<double>(training.best_epoch));
    records.store(row, "weights", nets::weight_rows(training.network));
    records.store(row, "history", std::move(training.history));
    return {nets::regression_predictor(std::make_unique<nets::Ffnn>(std::move(training.network)),
                                       data.encoding()),
            training.epochs_run, training.stop};
  }

  std::unique_ptr<nets::Predictor> read_model(const Array& weights, const nets::Encoding& encoding,
                                              const StoredTask& task) const override {
    const nets::Architecture architecture =
        architecture_of({encoding.inputs(), encoding.variables()}, task.settings);
    return nets::regression_predictor(std::make_unique<nets::Ffnn>(nets::read_ffnn(weights, architecture)),
                                      encoding);
  }
};

}  // namespace

std::shared_ptr<const Job> make_ffnn_job() { return std::make_shared<FfnnJob>(); }

}  // namespace dynasweep
