#include "dynasweep/dynamics/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include <boost/numeric/odeint/stepper/extrapolation_stepper.hpp>

#include "dynasweep/dynamics/lane_integrator.hpp"

namespace dynasweep {
namespace {

using Real = long double;
using State = std::vector<Real>;

constexpr std::size_t order = 10;
constexpr double tolerance = std::max(2e-18, 16 * static_cast<double>(std::numeric_limits<Real>::epsilon()));

constexpr double lane_tolerance = 1e-14;

/// Records every step of one orbit, and makes a step end at each requested time.
class StepRecorder final : public OrbitObserver {
 public:
  StepRecorder(const Lanes& lanes, std::span<const double> times) : lanes_(lanes), times_(times) {
    orbit.steps.variables = lanes.system.info().variables;
  }

  double begin(std::size_t /*lane*/) override {
    record();
    return times_.front();
  }

  void after_step(DenseOutput& /*dense*/) override { record(); }

  std::optional<double> at_stop(std::size_t /*lane*/, Ending ending) override {
    orbit.outcome = ending.outcome;
    orbit.message = std::move(ending.message);
    if (orbit.outcome != Outcome::reached_end) return std::nullopt;
    orbit.requested.push_back(orbit.steps.size() - 1);
    const std::size_t next = orbit.requested.size();
    return next < times_.size() ? std::optional(times_[next]) : std::nullopt;
  }

  ReferenceOrbit orbit;

 private:
  void record() {
    Series& steps = orbit.steps;
    const double time = lanes_.time.get(0);
    if (steps.size() > 0 && time <= steps.times.back()) return;
    steps.times.push_back(time);
    steps.states.resize(steps.size() * lanes_.dimension);
    lanes_.read_state(0, std::span(steps.states).last(lanes_.dimension));
  }

  const Lanes& lanes_;
  std::span<const double> times_;
};

/// Odeint's own step control would take a NaN for a success. Its Fehlberg stepper would see no error where
/// the equations depend on the time alone.
class ReferenceStepper {
 public:
  ReferenceStepper(const System& system, const Point& point, Numbers peaks)
      : slopes_(system.extended_slopes(point.parameters)),
        state_(point.initial.begin(), point.initial.end()),
        trial_(state_.size()),
        error_(state_.size()),
        floors_(std::move(peaks)) {
    for (const std::size_t variable : system.flow().self_limiting()) floors_[variable] = 0;
  }

  const State& state() const { return state_; }

  /// Tries a step, and returns its error as a share of the tolerance; NaN if it is not finite.
  double attempt(double from, double to) {
    const auto equations = [this](const State& x, State& slope, Real time) { slopes_(time, x, slope); };
    stepper_.do_step(equations, state_, Real{from}, trial_, Real{to} - Real{from}, error_);
    double worst = 0;
    for (std::size_t index = 0; index < trial_.size(); ++index) {
      const Real size = std::abs(trial_[index]), error = std::abs(error_[index]);
      if (!std::isfinite(size + error)) return missing;
      if (error > 0)
        worst = std::max(worst, static_cast<double>(error / (tolerance * (floors_[index] + size))));
    }
    return worst;
  }

  void accept() { state_.swap(trial_); }

 private:
  ExtendedSlopes slopes_;
  State state_, trial_, error_;
  /// The size that each variable has for the absolute part of the tolerance.
  Numbers floors_;
  boost::numeric::odeint::extrapolation_stepper<order, State, Real> stepper_;
};

double step_factor(double error) {
  return std::isnan(error) ? 0.2 : std::clamp(0.85 * std::pow(error, -1.0 / (order - 1)), 0.2, 4.0);
}

/// The orbit's states in extended precision. No step passes one of the orbit's own, which resolve the narrow
/// features. Without a result if that takes far more steps, as on a stiff orbit.
std::optional<Numbers> retrace(const System& system, const Point& point, const ReferenceOrbit& orbit,
                               const StopFlag& stop) {
  constexpr std::size_t attempts_per_step = 8;
  std::size_t attempts_left = 200;
  ReferenceStepper stepper(system, point, orbit.peaks());
  Numbers states;
  double time = orbit.steps.times.front();
  double step = std::numeric_limits<double>::infinity();
  for (const double target : orbit.steps.times) {
    attempts_left += attempts_per_step;
    while (time < target) {
      stop.throw_if_requested();
      // Equal steps to the target leave no sliver at its end.
      const double steps_left = std::ceil((target - time) / step);
      const double next = steps_left <= 1 ? target : time + (target - time) / steps_left;
      if (--attempts_left == 0 || next == time) return std::nullopt;
      const double error = stepper.attempt(time, next);
      const double proposal = (next - time) * step_factor(error);
      // A step that the target has cut short says little about the next.
      step = error <= 1 && steps_left <= 1 ? std::max(step, proposal) : proposal;
      if (error <= 1) {
        stepper.accept();
        time = next;
      }
    }
    states.insert(states.end(), stepper.state().begin(), stepper.state().end());
  }
  return states;
}

}  // namespace

std::vector<double> ReferenceOrbit::peaks() const {
  std::vector<double> largest(steps.variables.size());
  for (std::size_t step = 0; step < steps.size(); ++step) {
    for (std::size_t i = 0; i < largest.size(); ++i)
      largest[i] = std::max(largest[i], std::abs(steps.state(step)[i]));
  }
  return largest;
}

ReferenceOrbit reference_orbit(const System& system, const Point& point, std::span<const double> times,
                               const IntegrationOptions& options) {
  IntegrationOptions tight = options;
  tight.t_end = times.back();
  tight.tolerance = lane_tolerance;
  tight.needs_short_steps = true;
  Lanes lanes(system, tight, 1, 0);
  StepRecorder recorder(lanes, times);
  integrate_orbits(lanes, {&point, 1}, recorder);
  ReferenceOrbit& orbit = recorder.orbit;
  if (orbit.outcome == Outcome::reached_end && system.flow().switches().empty()) {
    if (auto states = retrace(system, point, orbit, *options.stop)) orbit.steps.states = std::move(*states);
  }
  return std::move(orbit);
}

}  // namespace dynasweep
