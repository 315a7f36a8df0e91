#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "dynasweep/dynamics/integration.hpp"
#include "dynasweep/dynamics/point.hpp"

namespace dynasweep {

/// Archives store these numbers.
enum class Regime { fixed_point, periodic, quasiperiodic, chaotic, escaped, undecided };

/// The names of the regimes, by number.
const Words& regime_names();

/// How many segments follow the transient in an orbit's history.
inline constexpr std::size_t segment_count = 16;

struct RegimeOptions {
  /// With an infinite `t_end`, each orbit is followed until its verdict is settled.
  IntegrationOptions integration;
  std::size_t exponents = 1;
  /// How long the averages leave out at the start, at least.
  double transient = 0;
  /// An orbit that is undecided at `t_end` doubles its time until it is decided or reaches this. Without a
  /// `t_end`, no orbit goes further.
  std::optional<double> t_max;
  /// Without a `t_end`, a chaotic orbit goes on until the error of its largest exponent is this share of it.
  double precision = 0.05;
  /// The variable whose maxima `peaks` counts.
  std::size_t maxima = 0;
};

struct Exponent {
  /// Minus infinity for a direction that sliding has flattened.
  double value = 0;
  double error = 0;
};

/// What a variable did after the transient, or over one period of a cycle that ended its orbit.
struct Statistics {
  double lowest, highest, mean, rms;
};

/// What does not apply to an orbit is `missing` or empty.
struct RegimeResult {
  Ending ending;
  /// None for an orbit that failed.
  std::optional<Regime> regime;
  double t_reached = 0, turns = 0, escape_time = missing;
  Numbers end;
  std::vector<Statistics> statistics;
  /// Largest first.
  std::vector<Exponent> spectrum;
  double divergence = missing, megno = missing;
  /// The mean rate of the first angle that winds.
  double rotation = missing;
  double period = missing, peaks = missing, forcing_periods = missing, multiplier = missing;
  /// Rows of a time and the largest exponent up to it.
  std::vector<double> convergence;
};

/// Follows each point with its tangents, and hands over each result once, in no particular order.
void map_regimes(const System& system, std::span<const Point> points, const RegimeOptions& options,
                 const std::function<void(std::size_t point, const RegimeResult& result)>& deliver);

/// The Kaplan-Yorke dimension, with exponents that are within their error of zero taken as zero. `missing` if
/// it needs more of the system's exponents than are given.
double kaplan_yorke_dimension(std::span<const Exponent> spectrum, std::size_t dimension);

}  // namespace dynasweep
