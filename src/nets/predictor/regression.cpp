#include "dynasweep/nets/predictor/regression.hpp"

#include "dynasweep/core/pack_math.hpp"
#include "dynasweep/nets/predictor/scores.hpp"

namespace dynasweep::nets {

namespace {

/// Feeds a regressor its own output.
class ClosedLoop final : public Forecaster {
 public:
  ClosedLoop(const Regressor& regressor, const Encoding& encoding)
      : regressor_(regressor),
        encoding_(encoding),
        depth_(encoding.window.reach() + 1),
        states_(depth_ * encoding.variables()),
        rows_(regressor.scratch_rows()) {}

  void warm_up(const Pasts& pasts) override {
    // The oldest state goes first in the ring, as it does in a past.
    newest_ = depth_ - 1;
    for (std::size_t lane = 0; lane < Strip::width; ++lane) {
      const std::span<const double> window = pasts[lane].states.last(states_.size());
      for (std::size_t index = 0; index < window.size(); ++index)
        states_[index].lanes()[lane] = window[index];
    }
  }

  void step(const Strip& time, const Strip& /*next_time*/) override {
    const auto value = [&](std::size_t variable, std::size_t age) { return states_[slot(age) + variable]; };
    Strip* phase = encoding_.encode(value, rows_.data());
    if (encoding_.window.has_phase()) {
      const Strip angle = time * *encoding_.window.frequency;
      phase[0] = angle.map([](Pack x) { return math::sin(x); });
      phase[1] = angle.map([](Pack x) { return math::cos(x); });
    }
    const Strip* outputs = regressor_.evaluate(rows_.data());
    const std::size_t before = slot(0);
    newest_ = (newest_ + 1) % depth_;
    for (std::size_t variable = 0; variable < encoding_.variables(); ++variable) {
      states_[slot(0) + variable] =
          encoding_.next_value(variable, states_[before + variable], outputs[variable]);
    }
  }

  const Strip& present(std::size_t variable) const override { return states_[slot(0) + variable]; }

  std::span<Strip> memory() override { return states_; }

 private:
  std::size_t slot(std::size_t age) const {
    return (newest_ + depth_ - age) % depth_ * encoding_.variables();
  }

  const Regressor& regressor_;
  const Encoding& encoding_;
  std::size_t depth_;
  std::size_t newest_ = 0;
  /// A ring of the last `depth_` states.
  std::vector<Strip> states_;
  std::vector<Strip> rows_;
};

class RegressionPredictor final : public Predictor {
 public:
  RegressionPredictor(std::unique_ptr<const Regressor> regressor, Encoding encoding)
      : regressor_(std::move(regressor)), encoding_(std::move(encoding)) {}

  std::size_t states_to_start() const override { return encoding_.window.reach() + 1; }

  std::unique_ptr<Forecaster> forecaster() const override {
    return std::make_unique<ClosedLoop>(*regressor_, encoding_);
  }

  std::vector<double> one_step_mse(const Dataset& data, const Examples& examples,
                                   const StopFlag& stop) const override {
    return variable_mse(*regressor_, data, examples, stop);
  }

 private:
  std::unique_ptr<const Regressor> regressor_;
  Encoding encoding_;
};

}  // namespace

std::unique_ptr<Predictor> regression_predictor(std::unique_ptr<const Regressor> regressor,
                                                Encoding encoding) {
  return std::make_unique<RegressionPredictor>(std::move(regressor), std::move(encoding));
}

}  // namespace dynasweep::nets
