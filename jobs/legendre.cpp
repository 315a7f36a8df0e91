#include <algorithm>

#include <fmt/format.h>

#include "dynasweep/core/error.hpp"
#include "dynasweep/jobs/integration_settings.hpp"
#include "dynasweep/jobs/predictor_job.hpp"
#include "dynasweep/nets/legendre/stored_expansion.hpp"
#include "dynasweep/nets/predictor/regression.hpp"
#include "kinds.hpp"
#include "predictor_scores.hpp"
#include "presentation/kinds.hpp"

namespace dynasweep {
namespace {

/// The normal equations and their factor then take about 2.7 GB.
constexpr double most_terms = 15'000;
constexpr std::size_t usual_degree = 5;
constexpr double usual_terms = 1000;

class LegendreJob final : public PredictorJob {
 public:
  JobInfo info() const override {
    return {.kind = "legendre",
            .summary = "fits a Legendre expansion of the state to predict the next state",
            .revision = 3,
            .accepts_data = true,
            .revision_notes = {new_integrator_note(), jobs::long_run_note()}};
  }

  void present(Presentation& shown) const override {
    PredictorJob::present(shown);
    jobs::present_legendre(shown);
  }

 private:
  static double terms_of(Shape shape, const Settings& settings) {
    return nets::Expansion::term_count(shape.inputs, settings.count("degree"));
  }

  std::vector<SettingSpec> model_settings(const Subject& /*subject*/) const override {
    using enum SettingType;
    return {{"degree",
             integer,
             fmt::format("the total degree, for at most {} terms; by default {}, or less to stay within {}",
                         most_terms, usual_degree, usual_terms),
             std::nullopt,
             {1, 100}},
            {"ridge",
             real,
             "the penalty on the squared weights, for each example; auto takes the best power of ten on "
             "validation",
             "auto",
             {0, 1e6},
             {"auto"}}};
  }

  void resolve_model(const Subject& /*subject*/, Shape shape, Settings& settings) const override {
    std::size_t degree = usual_degree;
    while (degree > 1 && nets::Expansion::term_count(shape.inputs, degree) > usual_terms) --degree;
    settings.set_default("degree", static_cast<double>(degree));
    if (terms_of(shape, settings) > most_terms) {
      throw SettingError("degree", fmt::format("degree {} in {} inputs gives {} terms, and the limit is {}",
                                               settings.count("degree"), shape.inputs,
                                               terms_of(shape, settings), most_terms));
    }
  }

  Outputs model_outputs(const Subject& subject, Shape shape, const Settings& settings) const override {
    const double terms = terms_of(shape, settings);
    Outputs outputs{
        .columns = {{"ridge_used", ColumnType::real, "the ridge of the model that was kept"}},
        .arrays = {nets::expansion_weights_spec(subject.variables(), static_cast<std::size_t>(terms))}};
    outputs.descriptions.set("architecture", fmt::format("degree {}", settings.count("degree")));
    outputs.descriptions.set("weights", terms * static_cast<double>(shape.outputs));
    return outputs;
  }

  nets::Effort effort(Shape shape, const Settings& settings, std::size_t examples) const override {
    return nets::expansion_effort(terms_of(shape, settings), shape.outputs, examples,
                                  settings.is("ridge", "auto"));
  }

  void shrink(Settings& settings) const override {
    settings.set("degree", std::max(1.0, settings.real("degree") - 1));
  }

  nets::InputScaling input_scaling() const override { return nets::InputScaling::range; }

  Fitted fit(const nets::Dataset& data, const Batch& batch, std::size_t row,
             Records& records) const override {
    nets::ExpansionFit best = nets::fit_expansion(data, batch.settings.count("degree"),
                                                  number_of(batch.settings, "ridge"), batch.stop);
    records.set(row, "ridge_used", best.ridge);
    records.store(row, "weights",
                  for_all_variables(batch, nets::weight_rows(best.expansion),
                                    nets::expansion_weights_spec({}, 0).columns.size()));
    return {nets::regression_predictor(std::make_unique<nets::Expansion>(std::move(best.expansion)),
                                       data.encoding())};
  }

  std::unique_ptr<nets::Predictor> read_model(const Array& weights, const nets::Encoding& encoding,
                                              const StoredTask& task) const override {
    nets::Expansion expansion = nets::read_expansion(
        weights, {encoding.inputs(), task.settings.count("degree"), encoding.variables()});
    return nets::regression_predictor(std::make_unique<nets::Expansion>(std::move(expansion)), encoding);
  }
};

}  // namespace

std::shared_ptr<const Job> make_legendre_job() { return std::make_shared<LegendreJob>(); }

}  // namespace dynasweep
