#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "dynasweep/core/value.hpp"
#include "dynasweep/equations/field.hpp"

namespace dynasweep {

/// The fastest is machine code where that can be generated, and the interpreter elsewhere. Results are the
/// same.
enum class Execution { fastest, interpreted };

namespace equations {

/// Where the equations change their form: at the zeros of an argument of `heaviside`, `sign`, `abs`, `min`,
/// `max` or `atan2`, or where that of `floor` is whole. Its branch is 0 below the surface, 1 above it and one
/// half on it; that of a `floor` is the function's value.
struct Switch {
  bool is_floor = false;
  /// Whether the slopes may jump there. Otherwise they only have a kink.
  bool jumps = false;
  bool depends_on_state = false;
};

/// A smooth term that can be flat along a whole step, but for a feature that no stage of the step meets.
enum class Feature {
  phase,  ///< the argument of a sine that another watched quantity depends on
  front,  ///< the argument of an exponential or a sigmoid, which is flat far from 0
  dip     ///< a denominator, whose minimum or zero is the quotient's peak
};

struct Model;
enum class Switches { as_written, held, held_backward };

/// The equations, ready to be evaluated. Their inputs are the parameters, those of the ceilings, then a
/// branch for each switch, and then for each switch whether the orbit slides between that branch and the
/// next.
class Flow {
 public:
  Flow(const Model& model, Switches form, Execution execution);
  ~Flow();

  /// Each switch's argument depends only on the branches of earlier ones.
  std::span<const Switch> switches() const;
  /// `Field::watch` gives the switches' arguments, and then these.
  std::span<const Feature> features() const;
  /// The variables that are a factor of their own slope, and so never change sign.
  std::span<const std::size_t> self_limiting() const;
  /// The variable of each ceiling: a level other than zero that a self-limiting one can near but never pass.
  std::span<const std::size_t> ceilings() const;
  Numbers ceiling_levels(std::span<const double> inputs) const;
  /// Makes those variables count from these origins, which are given by variable; with none, from zero.
  void set_origins(std::span<const double> origins, std::span<double> inputs) const;
  /// Whether a slope has a root, a fractional power or the like, which is not analytic where its domain ends.
  bool has_steep_edges() const;
  /// Whether the divergence is known to depend on the parameters alone.
  bool has_constant_divergence() const;

  std::size_t input_count() const;
  /// With every branch 0, and no sliding.
  void write_inputs(std::span<const double> parameters, std::span<double> inputs) const;
  std::size_t constant_count() const;
  /// Computes the terms that depend on the inputs alone.
  void prepare(std::span<const double> inputs, std::span<double> constants) const;
  /// The constants of one set of parameters in every lane, to be shared with a stride of 0.
  std::vector<Pack> shared_constants(std::span<const double> parameters) const;

  const Field& field() const;
  /// Filippov's field, which keeps an orbit on the surfaces that it slides along. For such a switch it
  /// watches the upper branch's share of the slopes, in place of the argument. It takes the same constants.
  const Field& sliding_field() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace equations
}  // namespace dynasweep
