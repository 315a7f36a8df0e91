#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dynasweep/core/value.hpp"
#include "dynasweep/equations/flow.hpp"

namespace dynasweep {

struct Parameter {
  std::string name;
  double fallback = 0;
};

/// The default `t_end` of each kind of job.
struct Horizons {
  double series = 100;   ///< an orbit to look at or to learn from
  double regime = 1000;  ///< usually long enough to judge the regime
  double solution = 1;   ///< a solution by a network
};

struct SystemInfo {
  std::string name;
  std::string summary;
  /// The equations as implemented, one a line. Task ids hash this text. A compiled system may leave it
  /// empty, to have it written from its `rhs`.
  std::string equations;
  Words variables;
  std::vector<Parameter> parameters;
  /// The default start; empty if the study must give one.
  Numbers initial;
  /// Whether the equations contain the time. The System finds that out for itself.
  bool forced = false;
  Horizons horizons;
  /// Without one, the default is `auto`.
  std::optional<double> escape_radius;
  /// A generous guess at how often a variable peaks or crosses a plane. It sizes arrays and orders tasks.
  double events_per_time = 10;
  /// False spares the integrator its search for smooth features that a step could pass unseen.
  bool may_be_narrow = true;
  /// Optional code that does what `Field::evaluate` does for one tangent, only faster. The first constants
  /// that it gets are the parameters, or the results of `hoist`. It is not used where the equations have
  /// switches.
  void (*one_tangent)(const LaneInput& input, Pack* slopes) = nullptr;
};

namespace equations {
struct Model;
}

enum class Heading { forward, backward };

/// Writes the slopes at one time and state. It serves one thread at a time.
using ExtendedSlopes =
    std::function<void(long double time, std::span<const long double> state, std::span<long double> slopes)>;

/// Ordinary differential equations x' = f(t, x; parameters), as one graph of operations, whether they were
/// typed in or compiled.
class System {
 public:
  System(equations::Model model, Execution execution);
  ~System();

  const SystemInfo& info() const { return info_; }
  std::size_t dimension() const { return info_.variables.size(); }
  Numbers default_parameters() const;

  /// The equations for an integrator, with each switch held on one branch. The backward flow is that of -t,
  /// so an integrator only ever goes forward.
  const equations::Flow& flow(Heading heading = Heading::forward) const;
  /// The equations with every switch decided anew at each state.
  const equations::Flow& as_written() const;
  /// The same for one orbit in extended precision, for reference solutions.
  ExtendedSlopes extended_slopes(std::span<const double> parameters) const;

  bool has_angles() const;
  /// For each variable, the period with which the equations depend on it; 0 unless it is an angle.
  Numbers periods(std::span<const double> parameters) const;
  /// The same for the time.
  double forcing_period(std::span<const double> parameters) const;

  /// The term of a variable's equation that is not finite at `from`, or that first becomes singular on the
  /// line from there along `move`. Both hold the state and then the time. Empty if there is none.
  std::string singular_term(std::size_t variable, std::span<const double> parameters,
                            std::span<const double> from, std::span<const double> move) const;

 private:
  struct Forms;
  SystemInfo info_;
  std::unique_ptr<const Forms> forms_;
};

}  // namespace dynasweep
