// Over a period, orthonormal tangents undergo one step of the QR algorithm on the monodromy matrix. Once they
// span its invariant subspaces, their growth in one period gives its eigenvalues' moduli, however small those
// are.

#include "cycle_meter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <Eigen/Core>

#include "dynasweep/dynamics/lane_integrator.hpp"
#include "event_watch.hpp"
#include "orbit_meter.hpp"
#include "spectrum.hpp"

namespace dynasweep::chaos {
namespace {

constexpr std::size_t least_periods = 3, most_periods = 32;

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// One over each variable's range, if all of them swing alike in the last two periods. Otherwise some are at
/// rest or dying away, and have no unit of their own.
std::optional<VectorXd> weights_of(const OrbitHistory& history) {
  constexpr double alike = 0.01, jitter = 1000;
  const std::vector<Motion>&now = history.segments.back().variables,
        &before = history.segments[history.last() - 1].variables;
  VectorXd weights(now.size());
  for (std::size_t i = 0; i < now.size(); ++i) {
    const double range = now[i].range();
    const bool swings = now[i].maxima + before[i].maxima > 0 && range > jitter * now[i].noise;
    if (!swings || std::abs(range - before[i].range()) > alike * range) return std::nullopt;
    weights(static_cast<Eigen::Index>(i)) = 1 / range;
  }
  return weights;
}

/// The tangents as columns, made orthonormal again in the given units. The first k span what they did.
MatrixXd in_units(const Numbers& frame, const VectorXd& weights) {
  const Eigen::Index count = std::ssize(frame) / weights.size();
  MatrixXd tangents = weights.asDiagonal() * MatrixXd::Map(frame.data(), weights.size(), count);
  for (Eigen::Index k = 0; k < count; ++k) {
    for (Eigen::Index j = 0; j < k; ++j)
      tangents.col(k) -= tangents.col(j).dot(tangents.col(k)) * tangents.col(j);
    tangents.col(k).normalize();
  }
  return tangents;
}

/// Whether the first `count` tangents span what they did a period ago.
bool is_invariant(const MatrixXd& before, const MatrixXd& now, std::size_t count) {
  constexpr double most_tilt = 1e-3;
  const auto columns = static_cast<Eigen::Index>(count);
  const double kept = before.leftCols(columns).transpose().lazyProduct(now.leftCols(columns)).squaredNorm();
  return kept > static_cast<double>(count) - most_tilt * most_tilt;
}

/// A spiral that is barely damped also comes back almost exactly. Its creep in a period, over 1 - multiplier,
/// is how far it has still to go, which on a cycle is next to nothing.
bool is_spiral(const OrbitHistory& history, const Cycle& cycle) {
  // As a share of the ranges, and in the errors that a step is allowed.
  constexpr double most_left = 0.05, most_error = 300;
  const std::optional<VectorXd> weights = weights_of(history);
  if (!weights || cycle.heading.empty()) return false;
  VectorXd creep(weights->size()), noise(weights->size());
  for (Eigen::Index i = 0; i < creep.size(); ++i) {
    const auto at = [&](std::size_t mark) {
      return history.segments[mark].variables[static_cast<std::size_t>(i)];
    };
    // Two periods, so that closing in from alternate sides cancels.
    creep(i) = (at(history.last()).last - at(history.last() - 2).last) / 2 * (*weights)(i);
    noise(i) = at(history.last()).noise * (*weights)(i);
  }
  // An error of the period only moves the orbit along itself, by little enough to be a straight line.
  const VectorXd along = in_units(cycle.heading, *weights);
  const double slip = along.dot(creep), across = (creep - slip * along).norm();
  return across > most_error * noise.norm() + 0.1 * std::abs(slip) &&
         across > most_left * std::abs(1 - cycle.result.multiplier);
}

class CycleMeter final : public OrbitObserver {
 public:
  CycleMeter(Lanes& lanes, const RegimeOptions& options, std::span<Cycle> cycles)
      : lanes_(lanes),
        options_(options),
        cycles_(cycles),
        laps_(cycles.size()),
        meter_(lanes),
        maxima_(lanes, options.maxima,
                [this](std::size_t lane, std::span<double> event) { count_peak(lane, event[0]); }) {}

  void place(std::size_t lane) override {
    const Cycle& cycle = cycles_[lanes_.orbits[lane]];
    lanes_.time.set(lane, 0, cycle.result.t_reached);
    // Along the flow the exponent is 0. Starting there keeps the others clear of it, also where one is 0 too.
    const double speed =
        std::sqrt(std::inner_product(cycle.heading.begin(), cycle.heading.end(), cycle.heading.begin(), 0.0));
    for (std::size_t i = 0; speed > 0 && i < cycle.heading.size(); ++i)
      lanes_.values.set(lane, lanes_.dimension + i, cycle.heading[i] / speed);
  }

  double begin(std::size_t lane) override {
    meter_.begin(lane);
    maxima_.begin(lane);
    RegimeResult& result = cycles_[lanes_.orbits[lane]].result;
    result.peaks = 0;
    return result.t_reached + result.period;
  }

  void after_step(DenseOutput& dense) override {
    meter_.after_step();
    maxima_.after_step(dense);
  }

  std::optional<double> at_stop(std::size_t lane, Ending ending) override {
    Cycle& cycle = cycles_[lanes_.orbits[lane]];
    Laps& laps = laps_[lanes_.orbits[lane]];
    // The exponents of the orbit's own tangents then stand.
    if (ending.outcome != Outcome::reached_end) {
      cycle.result.peaks = missing;
      return std::nullopt;
    }
    meter_.close_segment(lane, laps.history.segments.emplace_back());
    Numbers frame(lanes_.width - lanes_.dimension);
    lanes_.values.read(lane, frame, lanes_.dimension);
    const std::size_t done = laps.history.segments.size();
    if (done >= least_periods) {
      std::vector<Exponent> spectrum;
      const bool is_settled = exponents_of(laps, frame, cycle, spectrum);
      if (is_settled || done == most_periods) {
        complete(lane, cycle, laps.history, std::move(spectrum));
        laps = {};
        return std::nullopt;
      }
    }
    laps.frame = std::move(frame);
    return cycle.result.t_reached + static_cast<double>(done + 1) * cycle.result.period;
  }

 private:
  struct Laps {
    /// A segment for each period.
    OrbitHistory history;
    /// The tangents a period ago.
    Numbers frame;
  };

  void count_peak(std::size_t lane, double time) {
    // The orbit may have ended at a switch, and so at a peak. No peak is likely to lie at this phase.
    constexpr double first_phase = 0.381966;
    RegimeResult& result = cycles_[lanes_.orbits[lane]].result;
    const double phase = (time - result.t_reached) / result.period - first_phase;
    if (phase > 0 && phase <= 1) ++result.peaks;
  }

  /// Tangents that keep turning into one another, as those of a complex pair do, share their mean. Returns
  /// whether each has settled by itself.
  bool exponents_of(const Laps& laps, const Numbers& frame, const Cycle& cycle,
                    std::vector<Exponent>& spectrum) const {
    // In the log growth of a period; the first is what the tangents' own errors leave.
    constexpr double accuracy = 1e-4, relative_accuracy = 1e-3;
    const OrbitHistory& history = laps.history;
    const std::size_t last = history.last(), count = lanes_.tangents;
    const double period = cycle.result.period;
    // Where one variable's numbers dwarf another's, every tangent seems to keep to its axis.
    const VectorXd weights =
        weights_of(history).value_or(VectorXd::Ones(static_cast<Eigen::Index>(lanes_.dimension)));
    const MatrixXd before = in_units(laps.frame, weights), now = in_units(frame, weights);
    const std::size_t needed = std::min(
        {count, lanes_.dimension - history.lost_dimensions(), std::max<std::size_t>(options_.exponents, 2)});
    bool is_settled = true;
    if (!cycle.heading.empty()) spectrum.push_back({0, 0});
    while (spectrum.size() < count) {
      const std::size_t first = spectrum.size();
      std::size_t stop = first + 1;
      while (stop < count && !is_invariant(before, now, stop)) ++stop;
      const bool is_closed = is_invariant(before, now, stop);
      const auto mean_rate = [&](std::size_t from, std::size_t to) {
        double sum = 0;
        for (std::size_t k = first; k < stop; ++k) sum += history.rate(from, to, k);
        return sum / static_cast<double>(stop - first);
      };
      const double rate = is_closed ? mean_rate(last - 1, last) : mean_rate(0, last);
      const double change =
          std::abs(rate - (is_closed ? mean_rate(last - 2, last - 1) : mean_rate(last / 2, last)));
      const bool is_steady = change * period < accuracy + relative_accuracy * std::abs(rate) * period;
      if (first < needed) is_settled = is_settled && is_steady && is_closed && stop == first + 1;
      spectrum.resize(stop, {rate, change + accuracy / period});
    }
    return is_settled;
  }

  /// The period was taken while the orbit was still closing in. By now that has left it a little ahead or
  /// behind after each lap, by the time that this returns.
  double lead_of_a_lap(std::size_t lane, const OrbitHistory& history) const {
    const std::size_t last = history.last();
    double along = 0, speed = 0;
    for (std::size_t i = 0; i < lanes_.dimension; ++i) {
      const Motion& motion = history.segments[last].variables[i];
      const double turn = lanes_.periods.get(lane, i), unit = std::min(motion.range(), turn);
      const double slope = lanes_.rises.get(lane, lanes_.dimension + i) / lanes_.taken.get(lane) / unit;
      along +=
          slope * std::remainder(motion.last - history.segments[last - 2].variables[i].last, turn) / unit;
      speed += slope * slope;
    }
    return along / speed / 2;
  }

  void complete(std::size_t lane, Cycle& cycle, OrbitHistory& history, std::vector<Exponent> spectrum) const {
    RegimeResult& result = cycle.result;
    const std::size_t trivial = cycle.heading.empty() ? 0 : 1;
    std::vector<Exponent> others(spectrum.begin() + static_cast<std::ptrdiff_t>(trivial), spectrum.end());
    complete_spectrum(others, lanes_.dimension - trivial, history.lost_dimensions());
    if (!others.empty()) result.multiplier = std::exp(others.front().value * result.period);
    if (is_spiral(history, cycle)) {
      result.regime = Regime::undecided;
      result.period = result.peaks = result.multiplier = missing;
      return;
    }
    // A larger lead is no straight line.
    constexpr double most_lead = 1e-3;
    const double lead = trivial > 0 && weights_of(history) ? lead_of_a_lap(lane, history) : 0;
    if (std::abs(lead) < most_lead * result.period) result.period -= lead;
    history.segments.erase(history.segments.begin(), history.segments.end() - 2);
    complete_spectrum(spectrum, lanes_.dimension, history.lost_dimensions());
    spectrum.resize(options_.exponents);
    result.spectrum = std::move(spectrum);
    result.divergence = history.log_volume() / history.span();
    if (std::isinf(options_.integration.t_end)) result.statistics = history.statistics();
    result.rotation = missing;
    for (std::size_t i = lanes_.dimension; i-- > 0;) {
      const double advance = history.segments[1].variables[i].last - history.segments[0].variables[i].last;
      const double turn = lanes_.periods.get(lane, i);
      if (std::abs(advance) > turn / 2) result.rotation = std::round(advance / turn) * turn / result.period;
    }
  }

  Lanes& lanes_;
  const RegimeOptions& options_;
  std::span<Cycle> cycles_;
  std::vector<Laps> laps_;
  OrbitMeter meter_;
  MaximaWatch maxima_;
};

}  // namespace

void measure_cycles(const System& system, std::span<const Point> points, const RegimeOptions& options,
                    std::span<Cycle> cycles) {
  // The multiplier needs the tangent after the flow's own, and a third if the two are a complex pair.
  constexpr std::size_t least_tangents = 3;
  if (cycles.empty()) return;
  std::vector<Point> ends;
  for (const Cycle& cycle : cycles) ends.push_back({points[cycle.point].parameters, cycle.result.end});
  // So few periods can afford more digits than the search for the cycle needed.
  constexpr double loosest_tolerance = 1e-9;
  IntegrationOptions integration = options.integration;
  integration.tolerance = std::min(integration.tolerance, loosest_tolerance);
  Lanes lanes(system, integration, ends.size(),
              std::min(system.dimension(), std::max(options.exponents, least_tangents)));
  CycleMeter meter(lanes, options, cycles);
  integrate_orbits(lanes, ends, meter);
}

}  // namespace dynasweep::chaos
