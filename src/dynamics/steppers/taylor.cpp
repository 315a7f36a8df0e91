// The Taylor stepper. It first expands the orbit, and then takes as much of the offered step as the last
// terms allow. Its error estimate is the defect: how far the polynomial's slope at the end is from the
// equations'. That also shows a series that has run on past a kink, or whose last terms happen to vanish.

#include <algorithm>
#include <array>
#include <cmath>

#include "control/error_control.hpp"
#include "control/tangent_frame.hpp"
#include "dynasweep/core/pack_math.hpp"
#include "dynasweep/dynamics/dense_output.hpp"
#include "dynasweep/dynamics/small_size.hpp"
#include "rough_math.hpp"
#include "stepper.hpp"

namespace dynasweep::dynamics {
namespace {

using equations::TangentOrder;

constexpr std::size_t lowest_order = 8, highest_order = DenseOutput::highest_degree;

// The orders at which rough tangents stop. The later exponents of a spectrum are sums of small differences,
// and need more digits than the first.
constexpr std::size_t rough_order_of_one(std::size_t order) { return order / 2 + 1; }
constexpr std::size_t rough_order_of_several(std::size_t order) { return 3 * order / 4 + 1; }

/// What the last term of a rough tangent may be.
double rough_tolerance(const Lanes& lanes) {
  const double tolerance = lanes.options.tolerance;
  return lanes.tangents == 1 ? std::min(10 * std::sqrt(tolerance), 1e-3) : 5 * tangent_tolerance(tolerance);
}

equations::TaylorShape shape_for(const Lanes& lanes, std::size_t order) {
  return {.order = order,
          .rough_order = lanes.tangents == 1 ? rough_order_of_one(order) : rough_order_of_several(order),
          .tangents = lanes.tangents};
}

/// The last term may be this share of the allowed error. The orbit is then about as accurate as with the
/// Runge-Kutta pair, whose estimate is that of its lower order.
constexpr double last_term_share = 0.15;
/// The fifth and sixth terms may be this share of the first two, as it is for a sine over 1.3 radians. Within
/// that, the step's Outline is good to 1e-4 of the motion.
constexpr double most_fifth_term = 0.025;

/// While this lives, results below the normal range are 0. The high terms of a dying exponential are, and a
/// processor takes many times as long over each. No error that small counts.
class FlushToZero {
#if defined(__SSE2__)
 public:
  FlushToZero() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON); }
  ~FlushToZero() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

template <std::size_t order>
class Taylor final : public Stepper {
 public:
  Taylor(Lanes& lanes, const equations::Field& field, double cost)
      : Stepper(
            {.error_order = order + 1, .safety = 0.8, .degree = order, .cost = cost, .shortens_steps = true}),
        lanes_(lanes),
        code_(field.taylor_code(shape_for(lanes, order))),
        dimension_(lanes.dimension),
        rough_order_(shape_for(lanes, order).rough_order),
        state_(lanes.add_state<State>()),
        terms_(lanes.packs, code_.size()),
        rough_(lanes.packs),
        shares_(lanes.packs),
        log_full_tolerance_(std::log2(lanes.options.tolerance)),
        log_rough_tolerance_(std::log2(rough_tolerance(lanes))) {}

  void begin(std::size_t lane) override { state_.clear(lane); }

  [[gnu::flatten]] void attempt(LaneTable& /*error*/) override {
    const std::size_t packs = lanes_.packs;
    for (std::size_t pack = 0; pack < packs; ++pack) rough_[pack] = choose_rough(pack);
    [[maybe_unused]] const FlushToZero flushing;
    // One call serves each run of packs that need the same order.
    for (std::size_t first = 0, stop = 0; first < packs; first = stop) {
      const TangentOrder wanted = tangent_order(first);
      while (stop < packs && tangent_order(stop) == wanted) ++stop;
      LaneInput input = lanes_.input(first);
      input.packs = stop - first;
      input.values = lanes_.previous_values[first];
      input.time = lanes_.previous_time[first];
      input.scale = lanes_.taken[first];
      code_.expand(input, wanted, terms_[first]);
    }
    with_small_size(dimension_, [&](auto dimension) {
      for (std::size_t pack = 0; pack < packs; ++pack) shares_[pack] = share_of_step(pack, dimension);
      for (std::size_t pack = 0; pack < packs; ++pack) advance(pack, dimension);
    });
  }

  void complete(LaneTable& error) override {
    with_small_size(dimension_, [&](auto dimension) {
      for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
        const Pack step = *lanes_.taken[pack];
        const Pack* slopes = lanes_.slopes[pack];
        Pack *last_rises = lanes_.rises[pack] + dimension, *estimate = error[pack];
        for (std::size_t i = 0; i < dimension; ++i) {
          const Pack rise = step * slopes[i];
          estimate[i] = (rise - last_rises[i]) * (1.0 / (order + 1));
          last_rises[i] = rise;
        }
      }
    });
  }

  void write_controls(std::size_t pack, Pack* controls) override {
    // Only a step that is cut at a switch needs the tangents within it.
    const std::size_t width = lanes_.width, count = lanes_.flow.switches().empty() ? dimension_ : width;
    Powers weights = powers_of(shares_[pack]);
    for (std::size_t k = 1; k <= order; ++k) weights[k] *= 1 / binomials[order][k];
    for (std::size_t i = 0; i < count; ++i) {
      const Pack* terms = terms_[pack] + i / dimension_ * order * dimension_ + i % dimension_;
      const Mask stops_early = i < dimension_ ? Mask{} : rough_[pack];
      Powers points{};
#pragma GCC unroll 32
      for (std::size_t k = 1; k <= order; ++k) {
        const Pack term = weights[k] * terms[(k - 1) * dimension_];
        points[k] = k > rough_order_ ? (stops_early ? Pack{} : term) : term;
      }
#pragma GCC unroll 32
      for (std::size_t level = 1; level <= order; ++level) {
#pragma GCC unroll 32
        for (std::size_t k = order; k >= level; --k) points[k] += points[k - 1];
      }
#pragma GCC unroll 32
      for (std::size_t k = 0; k <= order; ++k) controls[k * width + i] = points[k];
    }
  }

  /// The last terms fall as those of the fastest mode do, but so do those of any singularity nearby. It is
  /// stiffness only if the orbit itself bends so little that a step of fifth order could follow it.
  Pack stiffness(std::size_t pack) const override {
    const Pack* terms = terms_[pack];
    Pack bend{}, last{}, last_but_one{};
    for (std::size_t i = 0; i < dimension_; ++i) {
      const Pack weight = 1 / lanes_.allowed[pack][i];
      bend = math::max(weight * math::abs(lanes_.rises[pack][dimension_ + i] - lanes_.rises[pack][i]), bend);
      last = math::max(weight * math::abs(terms[(order - 1) * dimension_ + i]), last);
      last_but_one = math::max(weight * math::abs(terms[(order - 2) * dimension_ + i]), last_but_one);
    }
    return bend < most_stiff_bend_ ? double{order} * shares_[pack] * last / last_but_one : Pack{};
  }

 private:
  using Powers = std::array<Pack, order + 1>;

  struct State {
    /// The steps of the present round, and the first tangent's log growth at its start.
    Pack steps, growth;
    /// The growth in excess of what errors could make, with each round's share bounded.
    Pack credit;
  };

  /// A tangent only feeds averages, so a lower order serves it. But an error e in each step turns the shear
  /// of a regular orbit into growth at a rate of up to sqrt(e), which would pass for weak chaos. So only a
  /// tangent that grows faster than that in round after round is rough.
  Mask choose_rough(std::size_t pack) {
    // The last three are in logs.
    constexpr double round = 128, by_errors = 1, most_gain = 4, proof = 12;
    if (lanes_.tangents == 0) return ~Mask{};
    State& state = state_[pack];
    const Mask steps = *lanes_.taken[pack] > 0;
    state.steps = steps ? state.steps + 1 : state.steps;
    const Mask ends = state.steps == round;
    const Pack growth = *lanes_.growth[pack];
    const Pack credit = state.credit + math::min(growth - state.growth, broadcast(most_gain)) - by_errors;
    state.credit = ends ? math::min(math::max(credit, Pack{}), broadcast(2 * proof)) : state.credit;
    state.growth = ends ? growth : state.growth;
    state.steps = ends ? Pack{} : state.steps;
    return ~steps | (state.credit > proof);
  }

  TangentOrder tangent_order(std::size_t pack) const {
    return any(~rough_[pack]) ? TangentOrder::full : TangentOrder::rough;
  }

  /// The log of the share of the step at which the last two of `count` terms are as large as they may be.
  Pack log_share_for_tangents(std::size_t pack, std::size_t count, double log_tolerance,
                              auto dimension) const {
    Pack largest{};
    for (std::size_t k = 1; k <= lanes_.tangents; ++k) {
      const Pack* last = terms_[pack] + (k * order + count - 1) * dimension;
      for (std::size_t i = 0; i < dimension; ++i)
        largest = math::max(largest, last_terms(last[i], (last - dimension)[i]));
    }
    return (log_tolerance - rough_log2(largest)) * (1 / static_cast<double>(count));
  }

  /// Every other term can vanish. Over the offered step, each is usually about half the one before.
  static Pack last_terms(Pack last, Pack last_but_one) {
    return math::max(0.5 * math::abs(last_but_one), math::abs(last));
  }

  Pack share_of_step(std::size_t pack, auto dimension) const {
    constexpr double least_log_share = -20;
    const Pack *start = lanes_.previous_values[pack], *periods = lanes_.periods[pack], *terms = terms_[pack];
    const double tolerance = last_term_share * lanes_.options.tolerance;
    Pack first{}, fifth{}, last{};
    for (std::size_t i = 0; i < dimension; ++i) {
      const auto term = [&](std::size_t power) { return terms[(power - 1) * dimension + i]; };
      // What ErrorControl will take for the size, if about half the step is taken.
      const Pack motion = math::abs(term(1)) + 0.25 * math::abs(term(2));
      const Pack size = math::min(math::abs(start[i]) + 2 * motion, periods[i]);
      const Pack weight = rough_reciprocal(tolerance * size + least_error);
      first = math::max(first, weight * motion);
      fifth = math::max(fifth, weight * math::max(math::abs(term(5)), math::abs(term(6))));
      last = math::max(last, weight * last_terms(term(order), term(order - 1)));
    }
    // A motion within this many errors has no outline to speak of.
    constexpr double noise = 1e4;
    Pack log_share = math::min(rough_log2(last) * (-1.0 / order),
                               0.25 * (rough_log2(most_fifth_term * first + noise) - rough_log2(fifth)));
    if (lanes_.tangents > 0) {
      Pack own = log_share_for_tangents(pack, rough_order_, log_rough_tolerance_, dimension);
      if (any(~rough_[pack]))
        own = rough_[pack] ? own : log_share_for_tangents(pack, order, log_full_tolerance_, dimension);
      log_share = math::min(log_share, own);
    }
    return log_share < 0 ? rough_exp2(math::max(log_share, broadcast(least_log_share))) : broadcast(1);
  }

  [[gnu::always_inline]] static Powers powers_of(Pack share) {
    Powers powers{broadcast(1), share};
#pragma GCC unroll 32
    for (std::size_t k = 2; k <= order; ++k) powers[k] = powers[k / 2] * powers[k - k / 2];
    return powers;
  }

  void advance(std::size_t pack, auto dimension) {
    // Halving the step makes the later terms negligible.
    constexpr std::size_t terms_of_middle = 8;
    const Pack share = shares_[pack], half = 0.5 * share;
    const Powers powers = powers_of(share);
    const Pack *start = lanes_.previous_values[pack], *terms = terms_[pack];
    Pack* __restrict end = lanes_.values[pack], * __restrict rises = lanes_.rises[pack];
    *lanes_.taken[pack] *= share;
    for (std::size_t i = 0; i < dimension; ++i) {
      // The sum of the partial sums, from the highest power down, is the derivative.
      Pack change{}, rise{}, middle{};
#pragma GCC unroll 32
      for (std::size_t k = order; k > 0; --k) {
        const Pack term = terms[(k - 1) * dimension + i];
        change = math::multiply_add(term, powers[k], change);
        rise += change;
        if (k <= terms_of_middle) middle = math::multiply_add(middle, half, term);
      }
      const Pack first_rise = share * terms[i];
      end[i] = start[i] + change;
      rises[i] = first_rise;
      rises[dimension + i] = rise;
      rises[2 * dimension + i] = Outline::bulge_for(change, first_rise, rise, half * middle);
    }

    if (lanes_.tangents == 1) return advance_tangents<rough_order_of_one(order)>(pack, powers, dimension);
    advance_tangents<rough_order_of_several(order)>(pack, powers, dimension);
  }

  template <std::size_t rough_order>
  void advance_tangents(std::size_t pack, const Powers& powers, auto dimension) {
    const Pack* start = lanes_.previous_values[pack];
    Pack* __restrict end = lanes_.values[pack];
    const Mask rough = rough_[pack];
    const bool are_all_rough = !any(~rough);
    for (std::size_t first = dimension; first < lanes_.width; first += dimension) {
      const Pack* terms = terms_[pack] + first * order;
      for (std::size_t i = 0; i < dimension; ++i) {
        Pack change{};
        if (!are_all_rough) {
#pragma GCC unroll 32
          for (std::size_t k = order; k > rough_order; --k)
            change = math::multiply_add(terms[(k - 1) * dimension + i], powers[k], change);
          change = rough ? Pack{} : change;
        }
#pragma GCC unroll 32
        for (std::size_t k = rough_order; k > 0; --k)
          change = math::multiply_add(terms[(k - 1) * dimension + i], powers[k], change);
        end[first + i] = start[first + i] + change;
      }
    }
  }

  Lanes& lanes_;
  const equations::TaylorCode& code_;
  std::size_t dimension_, rough_order_;
  LaneState<State> state_;
  /// Of the attempt: the coefficients for the offered step, the lanes whose tangents are rough, and the share
  /// of the offered step that was taken.
  LaneTable terms_;
  std::vector<Mask> rough_;
  std::vector<Pack> shares_;
  double log_full_tolerance_, log_rough_tolerance_;
  /// In allowed errors.
  double most_stiff_bend_ = 10 * std::pow(lanes_.options.tolerance, -0.6);
};

template <std::size_t order = lowest_order>
std::unique_ptr<Stepper> make_of_order(Lanes& lanes, const equations::Field& field, const TaylorPlan& plan) {
  if constexpr (order < highest_order) {
    if (plan.order > order) return make_of_order<order + 2>(lanes, field, plan);
  }
  return std::make_unique<Taylor<order>>(lanes, field, plan.cost);
}

}  // namespace

// A rough model. bench/published_flows.py shows what its choices cost.
std::optional<TaylorPlan> plan_taylor(const Lanes& lanes, const equations::Field& field) {
  constexpr std::size_t sampled_order = 12;
  const std::optional<double> sampled = field.taylor_cost(shape_for(lanes, sampled_order));
  if (!sampled) return std::nullopt;
  const auto cost_at = [&](std::size_t order) {
    // Code that outgrows the processor's cache of instructions runs at about half the speed.
    constexpr double cached = 5000;
    const double series = *sampled * std::pow(static_cast<double>(order) / sampled_order, 1.75);
    return 1.3 * series + std::max(series - cached, 0.0) + cost_of_control(lanes) +
           static_cast<double>(2 * field.cost(lanes.tangents) + order * (2 * lanes.dimension + lanes.width));
  };
  // Steps are in units of the series' radius of convergence.
  const double tolerance = lanes.options.tolerance;
  const auto cost_of_time = [&](std::size_t order) {
    const double step = std::pow(0.5 * tolerance, 1 / static_cast<double>(order));
    return cost_at(order) / std::min(step, std::pow(most_fifth_term, 0.25));
  };
  std::size_t order = lowest_order;
  while (order < highest_order && cost_of_time(order + 2) < cost_of_time(order)) order += 2;
  // Beyond this the series' code is too long.
  while (order > sampled_order && !field.taylor_cost(shape_for(lanes, order))) order -= 2;
  const double runge_kutta_step = 1.8 * std::pow(tolerance, 1.0 / 8);
  const double gain = cost_of_runge_kutta(lanes, field) / runge_kutta_step / cost_of_time(order);
  // Where the two come close, the equations have many quotients, on which the pair does better than this
  // says.
  constexpr double least_gain = 1.3;
  return TaylorPlan{.order = order, .cost = cost_at(order), .beats_runge_kutta = gain > least_gain};
}

std::unique_ptr<Stepper> make_taylor(Lanes& lanes, const equations::Field& field, const TaylorPlan& plan) {
  return make_of_order(lanes, field, plan);
}

}  // namespace dynasweep::dynamics
