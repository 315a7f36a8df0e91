#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "dynasweep/nets/predictor/dataset.hpp"
#include "dynasweep/nets/predictor/effort.hpp"
#include "dynasweep/nets/predictor/predictor.hpp"
#include "dynasweep/sweep/job.hpp"

namespace dynasweep {

namespace jobs {
struct Lesson;
}

/// A job that fits a model to a series. This class takes the orbit or the measured series, splits it in time,
/// scores the model and runs `dynasweep predict`. A derived job adds the model, as a `Predictor`.
class PredictorJob : public Job {
 public:
  std::vector<SettingSpec> settings(const Subject& subject) const final;
  void resolve(const Subject& subject, Settings& settings) const final;
  Outputs outputs(const Subject& subject, const Settings& settings) const final;
  Demand demand(const Subject& subject, const Settings& settings) const final;
  Settings pilot(const Subject& subject, const Settings& settings) const final;
  void run(const Batch& batch, Records& records) const final;
  Array predict(const StoredTask& task, const PredictRequest& request) const final;
  /// Puts the job into the predictors' tables and figures. An override calls this first, and then adds to it.
  void present(Presentation& shown) const override;

 protected:
  /// The numbers of a model's inputs and outputs.
  struct Shape {
    std::size_t inputs;
    std::size_t outputs;
  };

  struct Fitted {
    std::unique_ptr<nets::Predictor> model;
    std::size_t epochs_run = 1;
    nets::TrainingStop stop = nets::TrainingStop::converged;
  };

  virtual std::vector<SettingSpec> model_settings(const Subject& subject) const = 0;
  /// Runs before the shared settings get their defaults, so that a recipe can set those too.
  virtual void resolve_model(const Subject& subject, Shape shape, Settings& settings) const = 0;
  /// The descriptions, and the columns and arrays that only this model has.
  virtual Outputs model_outputs(const Subject& subject, Shape shape, const Settings& settings) const = 0;
  virtual nets::Effort effort(Shape shape, const Settings& settings, std::size_t examples) const = 0;
  /// Makes the fit cheaper, for a pilot that is still too long.
  virtual void shrink(Settings& settings) const = 0;
  virtual nets::InputScaling input_scaling() const = 0;
  /// Also writes what `model_outputs` declares.
  virtual Fitted fit(const nets::Dataset& data, const Batch& batch, std::size_t row,
                     Records& records) const = 0;
  /// Restores what `fit` stored as the array `weights`.
  virtual std::unique_ptr<nets::Predictor> read_model(const Array& weights, const nets::Encoding& encoding,
                                                      const StoredTask& task) const = 0;

  /// Without a value where the setting is a word, such as `auto`.
  static std::optional<double> number_of(const Settings& settings, std::string_view name);
  /// An array has the same columns whatever is observed. This takes rows of `leading` cells and then one for
  /// each observed variable, and adds missing cells for the others. `read_model` gets the weights without
  /// those.
  static std::vector<double> for_all_variables(const Batch& batch, std::vector<double> rows,
                                               std::size_t leading);

 private:
  static nets::Target target_of(const Settings& settings);
  /// `parameter` gives the value of a parameter that a setting names.
  static nets::InputWindow window_of(const Settings& settings,
                                     const std::function<double(const std::string&)>& parameter);
  static Shape shape_of(const Subject& subject, const Settings& settings);
  Status learn(jobs::Lesson& lesson, const Batch& batch, std::size_t row, Records& records) const;
};

}  // namespace dynasweep
