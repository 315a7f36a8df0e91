#include "dynasweep/dynamics/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <boost/numeric/odeint/stepper/extrapolation_stepper.hpp>

namespace dynasweep {
namespace {

using Real = long double;
using State = std::vector<Real>;

constexpr std::size_t order = 10;
constexpr double tolerance = std::max(2e-18, 16 * static_cast<double>(std::numeric_limits<Real>::epsilon()));

/// Odeint's own step control would take a NaN for a success. Its Fehlberg stepper would see no error where
/// the equations depend on the time alone.
class ReferenceStepper {
 public:
  ReferenceStepper(const System& system, const Point& point)
      : system_(system),
        parameters_(point.parameters),
        state_(point.initial.begin(), point.initial.end()),
        trial_(state_.size()),
        error_(state_.size()) {
    note_size(state_);
  }

  const State& state() const { return state_; }

  /// Tries a step, and returns its error as a share of the tolerance; NaN if it is not finite.
  double attempt(double from, double to) {
    const auto equations = [this](const State& x, State& slope, Real time) {
      system_.derivative(parameters_, time, x, slope);
    };
    stepper_.do_step(equations, state_, Real{from}, trial_, Real{to} - Real{from}, error_);
    // A start at the origin has no size of its own.
    if (peak_ == 0) note_size(trial_);
    double worst = 0;
    for (std::size_t index = 0; index < trial_.size(); ++index) {
      const double size = std::abs(static_cast<double>(trial_[index]));
      const double error = std::abs(static_cast<double>(error_[index]));
      if (!std::isfinite(size + error)) return missing;
      if (error > 0) worst = std::max(worst, error / (tolerance * (peak_ + size)));
    }
    return worst;
  }

  void accept() {
    state_.swap(trial_);
    note_size(state_);
  }

 private:
  void note_size(const State& state) {
    for (const Real value : state)
      peak_ = std::max(peak_, std::min(1.0, std::abs(static_cast<double>(value))));
  }

  const System& system_;
  std::span<const double> parameters_;
  State state_, trial_, error_;
  /// The absolute part of the tolerance shrinks with an orbit that is small throughout.
  double peak_ = 0;
  boost::numeric::odeint::extrapolation_stepper<order, State, Real> stepper_;
};

double step_factor(double error) {
  return std::isnan(error) ? 0.2 : std::clamp(0.85 * std::pow(error, -1.0 / (order - 1)), 0.2, 4.0);
}

}  // namespace

ReferenceOrbit reference_orbit(const System& system, const Point& point, std::span<const double> times,
                               const IntegrationOptions& options) {
  ReferenceStepper stepper(system, point);
  ReferenceOrbit orbit{.steps = {.variables = system.info().variables}};
  const auto end_with = [&orbit](Outcome outcome) {
    orbit.outcome = outcome;
    return std::move(orbit);
  };
  // Stores the state, and says whether it is still within the escape radius.
  const auto record = [&](double time) {
    const State& state = stepper.state();
    orbit.steps.times.push_back(time);
    orbit.steps.states.insert(orbit.steps.states.end(), state.begin(), state.end());
    return std::all_of(state.begin(), state.end(),
                       [&](Real x) { return std::abs(x) <= options.escape_radius; });
  };

  double time = 0;
  double step = std::numeric_limits<double>::infinity();
  std::size_t attempts = 0;
  if (!record(time)) return end_with(Outcome::escaped);
  for (const double target : times) {
    while (time < target) {
      options.stop->throw_if_requested();
      if (++attempts > options.max_steps) return end_with(Outcome::step_limit);
      // Equal steps to the target leave no sliver at its end.
      const double steps_left = std::ceil((target - time) / step);
      const double next = steps_left <= 1 ? target : time + (target - time) / steps_left;
      const double error = stepper.attempt(time, next);
      step = (next - time) * step_factor(error);
      if (error <= 1) {
        stepper.accept();
        time = next;
        if (!record(time)) return end_with(Outcome::escaped);
      }
      if (step <= std::numeric_limits<double>::epsilon() * std::max(time, 1e-30 * target)) {
        return end_with(std::isnan(error) ? Outcome::non_finite : Outcome::step_limit);
      }
    }
    orbit.requested.push_back(orbit.steps.size() - 1);
  }
  return orbit;
}

}  // namespace dynasweep
