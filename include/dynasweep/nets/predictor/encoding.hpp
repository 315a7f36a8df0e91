#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "dynasweep/optim/strip.hpp"

namespace dynasweep::nets {

/// The values of several examples or forecasts, side by side.
using optim::Strip;

/// What a one-step predictor sees. Its inputs are the variables now, then `delay` samples ago, and so on for
/// `embedding` states, and then the sine and cosine of the forcing's phase.
struct InputWindow {
  std::size_t embedding = 1;
  std::size_t delay = 1;
  /// Of the forcing, angular.
  std::optional<double> frequency;

  /// How many samples before the present one it looks back.
  std::size_t reach() const { return (embedding - 1) * delay; }
  bool has_phase() const { return frequency.has_value(); }
  std::size_t inputs(std::size_t variables) const { return variables * embedding + (has_phase() ? 2 : 0); }
};

enum class Target { next_state, increment };

/// A value in its own units is offset + scale * the scaled value.
struct Scaler {
  double offset = 0;
  double scale = 1;

  /// The scale of a constant target is 0.
  double inverse_scale() const { return scale == 0 ? 0 : 1 / scale; }
  Strip scaled(const Strip& value) const { return (value - offset) * inverse_scale(); }
  Strip unscaled(const Strip& value) const { return value * scale + offset; }
};

/// How states become a regressor's inputs, and its outputs the next state.
struct Encoding {
  InputWindow window;
  Target target = Target::increment;
  /// One of each for each variable.
  std::vector<Scaler> input_scalers;
  std::vector<Scaler> output_scalers;

  std::size_t variables() const { return input_scalers.size(); }
  std::size_t inputs() const { return window.inputs(variables()); }
  /// Fills the inputs from `value(variable, samples ago)`, and returns the rows that are left for the phase.
  template <class Value>
  Strip* encode(Value value, Strip* rows) const {
    for (std::size_t state = 0; state < window.embedding; ++state) {
      for (std::size_t variable = 0; variable < variables(); ++variable) {
        *rows++ = input_scalers[variable].scaled(value(variable, state * window.delay));
      }
    }
    return rows;
  }
  /// In the variable's own units.
  Strip next_value(std::size_t variable, const Strip& present, const Strip& output) const {
    const Strip value = output_scalers[variable].unscaled(output);
    return target == Target::increment ? present + value : value;
  }
};

/// A fitted function from scaled inputs to scaled outputs.
class Regressor {
 public:
  virtual ~Regressor() = default;

  /// The room that `evaluate` needs.
  virtual std::size_t scratch_rows() const = 0;
  /// Takes the inputs from the first rows, leaves them there, and returns the row where the outputs start.
  virtual const Strip* evaluate(Strip* rows) const = 0;
};

}  // namespace dynasweep::nets
