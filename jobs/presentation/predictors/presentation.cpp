#include "dynasweep/report/presentation.hpp"

#include "../integration.hpp"
#include "../kinds.hpp"
#include "../models/architectures_figure.hpp"
#include "../models/variables_table.hpp"
#include "comparison_table.hpp"
#include "dynasweep/report/words.hpp"
#include "figures.hpp"
#include "ranking.hpp"

namespace dynasweep::jobs {

using namespace report;

namespace {

Table errors_by_variable(const Selection& selection, const TableRequest& request) {
  return variables_table(selection, united(request.by, variant_keys(selection, selection.all_rows())),
                         or_else(request.statistics, {"median"}));
}

std::function<bool(const Settings&)> is_above_zero(const std::string& name) {
  return [name](const Settings& variant) { return variant.has(name) && variant.real(name) > 0; };
}

void fill_page(Page& page, const JobGroup& group) {
  page.add_tables(group, {.pivot = group.job_column("regime"), .metrics = {group.job_column("test_mse")}});
  page.add_tables(group, {.view = "variables"});
  page.add_figure(group, {.figure = "architectures"});
  page.add_examples(group, {"learning", "prediction", "scatter", "predicted-portrait", "skill", "climate"},
                    "val_mse");
}

}  // namespace

void present_predictor(Presentation& shown) {
  shown.family = predictor_family;
  shown.score = "test_mse";
  shown.listed_results = {"train_mse", "val_mse", "test_mse", "forecast_time", "long_run"};
  shown.error_endings = {"mse"};
  shown.symbols = {
      {"mse", "MSE"}, {"train_mse", "training MSE"}, {"val_mse", "validation MSE"}, {"test_mse", "test MSE"}};
  shown.variant_name = "architecture";
  shown.leading_settings = {"data_file", "recipe", "t_end", "transient", "sampling", "samples"};
  shown.default_table = {
      .make = comparison_table,
      .options = {"--rank"},
      .columns =
          shown.listed_results + Words{"orbit_hash", "persistence_mse", "linear_mse", "seconds",
                                       "forecast_at_least", "forecast_unfailed", "forecast_lyapunov",
                                       "stable_share", "model_lyapunov", "true_lyapunov", "climate_error"}};
  shown.tables = {{.name = "variables", .make = errors_by_variable, .options = {"--by", "--stats"}}};
  shown.figures = {{.name = "architectures", .draw = draw_architectures, .options = {"--metric", "--log"}},
                   {.name = "learning",
                    .draw = draw_learning,
                    .options = {"--log"},
                    .arrays = {"history"},
                    .column = "val_mse"},
                   {.name = "prediction",
                    .draw = draw_prediction,
                    .options = {"--y"},
                    .arrays = {"prediction"},
                    .is_large = true},
                   {.name = "scatter",
                    .draw = draw_scatter,
                    .options = {"--y"},
                    .arrays = {"prediction"},
                    .is_large = true},
                   {.name = "predicted-portrait",
                    .draw = draw_predicted_portrait,
                    .options = {"--x", "--y"},
                    .arrays = {"prediction"},
                    .is_large = true},
                   {.name = "skill", .draw = draw_skill, .options = {"--log"}, .arrays = {"skill"}},
                   {.name = "climate",
                    .draw = draw_climate,
                    .options = {"--y"},
                    .arrays = {"free_run"},
                    .is_large = true}};
  shown.second_choice_for = {"histogram", "runs"};
  shown.fill_page = fill_page;
  shown.methods = after_integration(
      Escape::blow_up_or_drift,
      {{.text = "Each point has one orbit, and models with equal settings for it learned the same one.",
        .holds = [](const Settings& variant) { return variant.has("t_end"); }},
       {.text = "It was sampled at {samples} even times.",
        .setting = "sampling",
        .value = "even",
        .holds = [](const Settings& variant) { return !variant.is("samples", "auto"); }},
       {.text = "It was sampled at even times, about a hundred in each turn.",
        .setting = "samples",
        .value = "auto"},
       {.text = "It was sampled four times in each step of the integrator, at no more than {samples} points.",
        .setting = "sampling",
        .value = "ode45"},
       {.text = "Its first {transient} units of time were left out.",
        .setting = "transient",
        .holds = is_above_zero("transient")},
       {.text = "Each variable got Gaussian noise of {noise} standard deviations.",
        .setting = "noise",
        .holds = is_above_zero("noise")},
       {"The models saw only the variables {observe}."},
       {"The series was split in time order into parts of {split} for training, validation and testing, and "
        "scaled by the training part alone."},
       {.text = "The series was split in time order into 70% for training, 15% for validation and 15% for "
                "testing, and scaled by the training part alone.",
        .holds = [](const Settings& variant) { return !variant.has("split"); }},
       {.text = "Stability, the model's Lyapunov exponent and its climate come from 24 free runs that start "
                "in the validation part.",
        .setting = "free_run",
        .holds =
            [](const Settings& variant) {
              return variant.has("free_run") && variant.value("free_run") != Value(0.0);
            }},
       {.text = "The models predict the increment of the state.", .setting = "target", .value = "increment"},
       {.text = "The models predict the next state.", .setting = "target", .value = "next"}});
}

void present_ffnn(Presentation& shown) {
  shown.spelled_out_settings = {"hidden"};
  shown.paragraph_setting = "recipe";
  shown.methods.push_back(
      {"Feed-forward networks with hidden layers {hidden} of {activation} units were trained by "
       "Levenberg-Marquardt (recipe: {recipe}) for at most {epochs} epochs, and the weights of the best "
       "validation epoch were kept."});
}

void present_legendre(Presentation& shown) {
  shown.spelled_out_settings = {"degree"};
  shown.methods.push_back(
      {"Products of Legendre polynomials up to a total degree of {degree} were fitted by ridge least "
       "squares."});
}

}  // namespace dynasweep::jobs
