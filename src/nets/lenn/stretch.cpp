#include "nets/lenn/stretch.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "dynasweep/dynamics/lane_integrator.hpp"

namespace dynasweep::nets {
namespace {

class Surveyor final : public OrbitObserver {
 public:
  Surveyor(const Lanes& lanes, std::span<const double> start, const SurveyHints& hints)
      : lanes_(lanes), start_(start), hints_(hints), state_(start.size()) {}

  double begin(std::size_t /*lane*/) override {
    open_stretch();
    return time_after(hints_.first_look);
  }

  void after_step(DenseOutput& /*dense*/) override {
    if (is_done_ || lanes_.taken.get(0) == 0) return;
    if (is_at_switch_) open_stretch();
    const double time = lanes_.time.get(0);
    stretch_.checkpoints.push_back(time);
    is_at_switch_ = lanes_.switched.get(0) > 0;
    if (!is_at_switch_) return;
    stretch_.t_stop = time;
    if (is_now(time)) return;
    is_done_ = lead_.has_value() || !is_at_start();
    if (!is_done_) lead_ = stretch_;
  }

  /// Looks twice as far each time, so that little is integrated beyond the switch.
  std::optional<double> at_stop(std::size_t /*lane*/, Ending /*ending*/) override {
    const double time = lanes_.time.get(0);
    if (is_done_ || time >= lanes_.options.t_end) return std::nullopt;
    return time_after(2 * (time - lanes_.options.t_start));
  }

  Stretch result() {
    // The next stretch takes over the lead's time, which must be a negligible share of its own.
    constexpr double least_share = 1e-11;
    const double t_start = lanes_.options.t_start;
    if (is_now(stretch_.t_stop)) stretch_.t_stop = lanes_.options.t_end;
    const bool keeps_lead = lead_ && lead_->t_stop - t_start > least_share * (stretch_.t_stop - t_start);
    return std::move(keeps_lead ? *lead_ : stretch_);
  }

 private:
  /// A switch is located to a few roundings of the time, so no window could end closer to it.
  bool is_now(double time) const {
    return time - lanes_.options.t_start <= 16 * std::numeric_limits<double>::epsilon() * std::abs(time);
  }

  double time_after(double length) const {
    const IntegrationOptions& options = lanes_.options;
    return std::clamp(options.t_start + length, std::nextafter(options.t_start, HUGE_VAL), options.t_end);
  }

  void open_stretch() {
    stretch_ = {.t_stop = lanes_.options.t_end,
                .field = lanes_.sliding.get(0) > 0 ? &lanes_.flow.sliding_field() : &lanes_.flow.field()};
    for (std::size_t i = 0; i < lanes_.constants.width(); ++i)
      stretch_.constants.push_back(broadcast(lanes_.constants.get(0, i)));
  }

  bool is_at_start() {
    lanes_.read_state(0, state_);
    for (std::size_t i = 0; i < state_.size(); ++i) {
      if (std::abs(state_[i] - start_[i]) > hints_.negligible[i]) return false;
    }
    return true;
  }

  const Lanes& lanes_;
  std::span<const double> start_;
  const SurveyHints& hints_;
  Numbers state_;
  Stretch stretch_;
  /// A first stretch in which the state barely moved, as when the last window ended a little short.
  std::optional<Stretch> lead_;
  bool is_at_switch_ = false, is_done_ = false;
};

}  // namespace

bool needs_survey(const System& system) {
  return !system.flow().switches().empty() || !system.flow().features().empty();
}

Stretch survey(const System& system, const Point& point, const IntegrationOptions& options,
               const SurveyHints& hints) {
  IntegrationOptions stepwise = options;
  stepwise.needs_short_steps = true;
  Lanes lanes(system, stepwise, 1, 0);
  Surveyor surveyor(lanes, point.initial, hints);
  integrate_orbits(lanes, {&point, 1}, surveyor);
  return surveyor.result();
}

}  // namespace dynasweep::nets
