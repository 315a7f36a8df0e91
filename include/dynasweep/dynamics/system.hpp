#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "dynasweep/core/pack.hpp"
#include "dynasweep/core/value.hpp"

namespace dynasweep {

struct Parameter {
  std::string name;
  double fallback = 0;
};

/// The default `t_end` of each kind of job.
struct Horizons {
  double series = 100;   ///< an orbit to look at or to learn from
  double regime = 1000;  ///< long enough to judge the regime
  double solution = 1;   ///< a solution by a network
};

struct SystemInfo {
  std::string name;
  std::string summary;
  /// The equations as implemented, one a line. Task ids hash this text.
  std::string equations;
  Words variables;
  std::vector<Parameter> parameters;
  /// The default start; empty if the study must give one.
  Numbers initial;
  /// Whether the equations contain the time.
  bool forced = false;
  /// Whether the force may come in short pulses, which give no warning to a long step.
  bool pulsed = false;
  /// Whether the slopes may jump as the state crosses a surface.
  bool jumps = false;
  Horizons horizons;
  double escape_radius = 1e6;
  /// A generous guess at how often a variable peaks or crosses a plane. It sizes arrays and orders tasks.
  double events_per_time = 10;
  /// False where that guess was made without knowing the equations.
  bool time_scale_known = true;
};

/// The arguments of a system for several packs of lanes, laid out pack after pack.
struct LaneInput {
  std::size_t packs = 1;
  /// Each pack holds the state and then this many tangent vectors, `dimension()` values each.
  std::size_t tangents = 0;
  const Pack* values = nullptr;
  /// From `System::prepare`. Pack p finds its own at `constants + p * constants_stride`; a stride of 0
  /// shares one set.
  const Pack* constants = nullptr;
  std::size_t constants_stride = 0;
  /// One for each pack.
  const Pack* time = nullptr;
  /// One for each pack: a factor on all its results, such as the lanes' step sizes.
  const Pack* scale = nullptr;
};

/// Ordinary differential equations x' = f(t, x; parameters). Every lane has its own parameters, and its
/// results do not depend on the other lanes or on its place among them.
class System {
 public:
  virtual ~System() = default;

  virtual const SystemInfo& info() const = 0;
  std::size_t dimension() const { return info().variables.size(); }
  Numbers default_parameters() const;

  virtual std::size_t constant_count() const = 0;
  /// Computes, once for an orbit, the terms that depend on the parameters alone.
  virtual void prepare(std::span<const double> parameters, std::span<double> constants) const = 0;

  /// Writes scale * f, and scale * (df/dx) v for each tangent v, in the layout of `input.values`.
  virtual void evaluate(const LaneInput& input, Pack* slopes) const = 0;
  /// Writes the trace of df/dx for each pack. The scale is not applied.
  virtual void divergence(const LaneInput& input, Pack* traces) const = 0;
  /// Whether that trace is known to depend on the parameters alone.
  virtual bool has_constant_divergence() const { return false; }

  /// f at one state in extended precision, for reference solutions.
  virtual void derivative(std::span<const double> parameters, long double time,
                          std::span<const long double> state, std::span<long double> slope) const = 0;

  /// How many packs one call needs to run at full speed.
  virtual std::size_t preferred_packs() const { return 1; }
};

/// The constants of one set of parameters in every lane, to be shared with a stride of 0.
std::vector<Pack> shared_constants(const System& system, std::span<const double> parameters);

}  // namespace dynasweep
