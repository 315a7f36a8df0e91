#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "dynasweep/equations/lane_input.hpp"
#include "dynasweep/equations/taylor_code.hpp"

namespace dynasweep::equations {

/// A place in the Jacobian. The column after the last variable's is that of the time.
struct MatrixPlace {
  std::uint32_t row;
  std::uint32_t column;
};

/// Slopes f(t, x) and their derivatives, as code for SIMD lanes. A lane's results do not depend on the other
/// lanes, or on its place among them. What few orbits need is compiled when it is first asked for.
class Field {
 public:
  using Evaluate = void (*)(const LaneInput& input, Pack* slopes);

  explicit Field(std::unique_ptr<const FieldCode> code, Evaluate one_tangent = nullptr);
  ~Field();

  /// Writes f, and (df/dx) v for each tangent v, in the layout of `input.values`.
  void evaluate(const LaneInput& input, Pack* slopes) const;
  /// About how many multiplications take as long as this.
  std::size_t cost(std::size_t tangents) const;
  /// How many packs one call needs to run at full speed.
  std::size_t preferred_packs() const;

  /// Writes the trace of df/dx.
  void divergence(const LaneInput& input, Pack* traces) const;
  /// Writes for each slope a bound on its rounding error, in units of the machine's epsilon.
  void rounding(const LaneInput& input, Pack* bounds) const;
  /// Writes each quantity that the flow watches, and then each one's derivative along a direction. A pack of
  /// the input holds the state, the direction's part in the state and its part in the time.
  void watch(const LaneInput& input, Pack* results) const;

  /// About how many multiplications a Taylor series takes. Nothing if its code would be too long, and
  /// `taylor_code` must not be called then.
  std::optional<double> taylor_cost(const TaylorShape& shape) const;
  const TaylorCode& taylor_code(const TaylorShape& shape) const;

  /// False if the Jacobian would pass the limit on operations; the three below must not be called then.
  bool has_jacobian() const;
  std::span<const MatrixPlace> jacobian_places() const;
  void jacobian(const LaneInput& input, Pack* entries) const;
  /// Writes the derivative of those entries along the input's one tangent.
  void jacobian_change(const LaneInput& input, Pack* entries) const;

 private:
  std::unique_ptr<const FieldCode> code_;
  Evaluate one_tangent_;
};

}  // namespace dynasweep::equations
