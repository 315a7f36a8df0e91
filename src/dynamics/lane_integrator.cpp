#include "dynasweep/dynamics/lane_integrator.hpp"

#include <algorithm>
#include <limits>

#include "dynasweep/core/pack_math.hpp"

namespace dynasweep {
namespace {

constexpr double first_step = 0.01;
constexpr double safety = 0.8;
constexpr double most_growth = 5;
constexpr double most_shrinkage = 0.1;
/// Tangents have unit length and only feed averages, so they need less accuracy than the orbit. They do need
/// some: at a fixed point nothing else limits the step.
constexpr double tangent_tolerance = 1e-7;
/// An escaped orbit ends within this share of the radius beyond it.
constexpr double escape_margin = 1e-7;

/// A lane's step control.
enum Control : std::size_t {
  stop_time,
  proposal,
  attempts,
  distance,
  farthest,
  least_peak,
  running,
  control_count
};

class LaneIntegrator {
 public:
  LaneIntegrator(const System& system, std::span<const Point> points, const IntegrationOptions& options,
                 OrbitObserver& observer)
      : points_(points),
        options_(options),
        observer_(observer),
        stage_observer_(observer.stage_observer()),
        dimension_(system.dimension()),
        longest_step_(longest_step(system.info(), options)),
        lanes_(system, packs_for(std::min(points.size(), lanes_for(system, observer.tangents()))),
               observer.tangents(), observer.notes()),
        stepper_(system),
        control_(lanes_.packs, control_count),
        step_(lanes_.packs, 1),
        trial_(lanes_.values),
        error_(lanes_.values),
        peaks_(lanes_.packs, dimension_),
        constants_(system.constant_count()) {
    lanes_.tolerance = options.tolerance;
  }

  void run() {
    for (std::size_t lane = 0; lane < lanes_.packs * pack_width; ++lane) {
      load(lane, points_.front());  // Lanes that stay idle then compute on ordinary numbers.
      refill(lane);
    }
    update_slopes();
    while (running_count_ > 0) {
      options_.stop->throw_if_requested();
      attempt_step();
      observer_.adjust_tangents(lanes_);
      update_slopes();
      observer_.after_step(lanes_);
      serve_stopped_lanes();
    }
  }

 private:
  void update_slopes() { lanes_.system.evaluate(lanes_.input(), lanes_.slopes[0]); }

  void load(std::size_t lane, const Point& point) {
    lanes_.system.prepare(point.parameters, constants_);
    lanes_.constants.write(lane, constants_);
    lanes_.values.write(lane, point.initial);
    lanes_.time.set(lane, 0, 0);
  }

  /// Starts the next point that does not begin beyond the escape radius, if there is one.
  void refill(std::size_t lane) {
    while (next_point_ < points_.size()) {
      const Point& point = points_[next_point_];
      lanes_.orbits[lane] = next_point_++;
      load(lane, point);
      double norm = 0;
      for (const double value : point.initial) norm = std::max(norm, std::abs(value));
      for (std::size_t i = 0; i < dimension_; ++i) peaks_.set(lane, i, 0);
      const double stop = observer_.begin(lanes_, lane);
      if (norm <= options_.escape_radius) {
        control_.write(lane, std::array<double, control_count>{stop, std::min(first_step, longest_step_), 0,
                                                               norm, 0, 0, 1});
        ++running_count_;
        return;
      }
      observer_.at_stop(lanes_, lane, Outcome::escaped);
    }
  }

  void attempt_step() {
    for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
      const Pack* control = control_[pack];
      *step_[pack] = control[running] > 0
                         ? math::min(control[proposal], control[stop_time] - *lanes_.time[pack])
                         : Pack{};
      // Most orbits soon have no small variable left, and then their units stay 1.
      if (lane_bits((control[least_peak] < ordinary_size) & (control[running] > 0)) != 0) update_units(pack);
    }
    LaneInput start = lanes_.input();
    start.scale = step_[0];
    stepper_.step(start, lanes_.values, lanes_.slopes, trial_, &error_, stage_observer_);
    for (std::size_t pack = 0; pack < lanes_.packs; ++pack) judge_step(pack);
  }

  /// Shrinks the absolute part of the tolerance for the variables that have always been small.
  void update_units(std::size_t pack) {
    Pack* control = control_[pack];
    const Pack size = control[farthest] = math::max(control[farthest], control[distance]);
    // An orbit at the origin has no size yet, and the time is too coarse to take a tiny one exactly over a
    // jump.
    const Mask absolute = (size < 1e-280) | (*step_[pack] < 1e-12 * *lanes_.time[pack]);
    // A variable that holds only the rounding errors of the others must not set the step.
    const Pack least_unit = absolute ? broadcast(1) : size * (1e-15 / options_.tolerance);
    control[least_peak] = broadcast(ordinary_size);
    for (std::size_t i = 0; i < dimension_; ++i) {
      const Pack peak = peaks_[pack][i] = math::max(peaks_[pack][i], math::abs(lanes_.values[pack][i]));
      control[least_peak] = math::min(control[least_peak], peak);
      lanes_.units[pack][i] = math::min(math::max(peak * (1 / ordinary_size), least_unit), broadcast(1));
    }
  }

  /// The largest error of the trial step as a share of what is allowed; infinite if anything is not finite.
  Pack error_ratio(std::size_t pack) const {
    const Pack* trial = trial_[pack];
    const Pack* error = error_[pack];
    const Pack* units = lanes_.units[pack];
    Pack state_error{}, tangent_error{}, poison{};
    for (std::size_t i = 0; i < dimension_; ++i) {
      state_error = math::max(state_error, math::abs(error[i]) / (units[i] + math::abs(trial[i])));
      poison += trial[i];
    }
    for (std::size_t i = dimension_; i < error_.width(); ++i) {
      tangent_error = math::max(tangent_error, math::abs(error[i]));
      poison += trial[i];
    }
    const Pack ratio = math::max(state_error * (1 / options_.tolerance),
                                 tangent_error * (1 / std::max(options_.tolerance, tangent_tolerance)));
    return poison * 0 == 0 ? ratio : broadcast(std::numeric_limits<double>::infinity());
  }

  /// Accepts or rejects the trial step in each lane, and proposes the next.
  void judge_step(std::size_t pack) {
    Pack* control = control_[pack];
    const Pack step = *step_[pack];
    const Pack time = *lanes_.time[pack];

    const Pack ratio = error_ratio(pack);
    Pack norm{};
    for (std::size_t i = 0; i < dimension_; ++i) norm = math::max(norm, math::abs(trial_[pack][i]));

    const Mask accurate = (ratio <= 1) & (control[running] > 0);
    const Mask overshot = accurate & (norm > options_.escape_radius * (1 + escape_margin));
    const Mask accepted = accurate & ~overshot;
    const Mask arrived = accepted & (step >= control[stop_time] - time);

    // The error goes as the eighth power of the step.
    const Pack factor = safety / math::sqrt(math::sqrt(math::sqrt(ratio)));
    Pack next = step * math::max(math::min(factor, broadcast(most_growth)), broadcast(most_shrinkage));
    // A step that was cut short to reach the stop says little about the next.
    next = arrived ? math::max(next, control[proposal]) : next;
    if (lane_bits(overshot) != 0) {
      const Pack share =
          (options_.escape_radius * (1 + escape_margin / 2) - control[distance]) / (norm - control[distance]);
      next = overshot ? step * math::max(share, broadcast(1e-3)) : next;
    }
    control[proposal] = math::min(next, broadcast(longest_step_));
    control[attempts] += 1;
    control[distance] = accepted ? norm : control[distance];

    *lanes_.taken[pack] = accepted ? step : Pack{};
    *lanes_.previous_time[pack] = time;
    *lanes_.time[pack] = arrived ? control[stop_time] : time + *lanes_.taken[pack];
    Pack* values = lanes_.values[pack];
    for (std::size_t i = 0; i < dimension_; ++i) {
      lanes_.previous_values[pack][i] = values[i];
      lanes_.previous_slopes[pack][i] = lanes_.slopes[pack][i];
    }
    const Pack* trial = trial_[pack];
    for (std::size_t i = 0, width = trial_.width(); i < width; ++i)
      values[i] = accepted ? trial[i] : values[i];
  }

  void serve_stopped_lanes() {
    const std::size_t started = next_point_;
    for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
      const Pack* control = control_[pack];
      const Pack time = *lanes_.time[pack];
      const Mask escaped = control[distance] > options_.escape_radius;
      const Mask arrived = time >= control[stop_time];
      // The step has shrunk to nothing at a pole, or at the edge of a function's domain.
      const Mask stuck = control[proposal] <= time * 1e-15 + 1e-200;
      const Mask spent = control[attempts] >= static_cast<double>(options_.max_steps);
      for_each_lane(pack, (escaped | arrived | stuck | spent) & (control[running] > 0),
                    [&](std::size_t lane) {
                      const std::size_t i = lane % pack_width;
                      serve(lane, escaped[i] != 0   ? Outcome::escaped
                                  : arrived[i] != 0 ? Outcome::reached_end
                                  : stuck[i] != 0   ? Outcome::non_finite
                                                    : Outcome::step_limit);
                    });
    }
    if (next_point_ != started) update_slopes();
    while (lanes_.packs > std::max<std::size_t>(1, packs_for(running_count_))) drop_last_pack();
  }

  void serve(std::size_t lane, Outcome outcome) {
    const std::optional<double> next_stop = observer_.at_stop(lanes_, lane, outcome);
    if (next_stop && outcome == Outcome::reached_end) return control_.set(lane, stop_time, *next_stop);
    control_.set(lane, running, 0);
    --running_count_;
    refill(lane);
  }

  /// At the end of a batch, gathers the orbits that are left into fewer packs.
  void drop_last_pack() {
    const std::array tables{&lanes_.constants, &lanes_.time, &lanes_.values, &lanes_.slopes,
                            &lanes_.notes,     &control_,    &peaks_,        &lanes_.units};
    const std::size_t last = --lanes_.packs;
    std::size_t vacant = 0;
    for_each_lane(last, control_[last][running] > 0, [&](std::size_t lane) {
      while (control_.get(vacant, running) > 0) ++vacant;
      for (LaneTable* table : tables) table->copy_lane(vacant, *table, lane);
      lanes_.orbits[vacant] = lanes_.orbits[lane];
    });
    for (LaneTable* table : {&lanes_.values, &trial_, &error_}) table->resize(lanes_.packs);
  }

  std::span<const Point> points_;
  IntegrationOptions options_;
  OrbitObserver& observer_;
  StageObserver* stage_observer_;
  std::size_t dimension_;
  double longest_step_;
  Lanes lanes_;
  LaneStepper stepper_;
  LaneTable control_, step_, trial_, error_;
  /// The largest magnitude that each variable has had.
  LaneTable peaks_;
  std::vector<double> constants_;
  std::size_t next_point_ = 0;
  std::size_t running_count_ = 0;
};

}  // namespace

Lanes::Lanes(const System& equations, std::size_t pack_count, std::size_t tangent_count,
             std::size_t note_count)
    : system(equations),
      packs(pack_count),
      tangents(tangent_count),
      orbits(packs * pack_width),
      constants(packs, system.constant_count()),
      time(packs, 1),
      values(packs, system.dimension() * (1 + tangents)),
      slopes(values),
      taken(packs, 1),
      previous_time(packs, 1),
      previous_values(packs, system.dimension()),
      previous_slopes(previous_values),
      units(previous_values),
      notes(packs, note_count),
      ones(packs, broadcast(1)) {}

LaneInput Lanes::input() const {
  return {.packs = packs,
          .tangents = tangents,
          .values = values[0],
          .constants = constants[0],
          .constants_stride = constants.width(),
          .time = time[0],
          .scale = ones.data()};
}

Pack Lanes::allowed_error(std::size_t pack, std::size_t variable) const {
  return tolerance * (units[pack][variable] + math::abs(values[pack][variable]));
}

Numbers Lanes::slopes_at(std::size_t lane, std::span<const double> state, double at) const {
  std::vector<Pack> spread(state.size());
  std::ranges::transform(state, spread.begin(), broadcast);
  const Pack now = broadcast(at);
  LaneTable result(1, state.size());
  system.evaluate({.values = spread.data(),
                   .constants = constants[lane / pack_width],
                   .time = &now,
                   .scale = ones.data()},
                  result[0]);
  Numbers own(state.size());
  result.read(lane % pack_width, own);
  return own;
}

std::size_t lanes_for(const System& system, std::size_t tangents) {
  // More packs hide the latency of a stage, until the thirteen stages no longer fit the first-level cache.
  const std::size_t fitting = 1792 / (system.dimension() * (1 + tangents) * sizeof(Pack));
  return std::max(system.preferred_packs(), std::clamp<std::size_t>(fitting, 2, 4)) * pack_width;
}

void integrate_orbits(const System& system, std::span<const Point> points, const IntegrationOptions& options,
                      OrbitObserver& observer) {
  if (!points.empty()) LaneIntegrator(system, points, options, observer).run();
}

}  // namespace dynasweep
