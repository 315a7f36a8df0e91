// The implicit stepper. A Rosenbrock method has no Newton loop, so all lanes do the same work. The tangents
// take the exact derivative of the state's step, which needs the same matrix and the Jacobian's own
// derivative.

#include <algorithm>
#include <optional>
#include <utility>

#include "dynasweep/core/pack_math.hpp"
#include "rodas5p.hpp"
#include "sparse_lu.hpp"
#include "stepper.hpp"

namespace dynasweep::dynamics {
namespace {

using rodas5p::stages;
constexpr std::size_t degree = 4;

class Rosenbrock final : public Stepper {
 public:
  Rosenbrock(Lanes& lanes, const equations::Field& field)
      : Stepper({.error_order = 5, .safety = 0.85, .degree = degree, .is_implicit = true}),
        lanes_(lanes),
        field_(field),
        dimension_(lanes.dimension),
        places_(field.jacobian_places()),
        lu_(dimension_, places_),
        diagonal_(dimension_),
        jacobian_(lanes.packs, places_.size()),
        factors_(lanes.packs, lu_.entries()),
        changes_(lanes.tangents, jacobian_),
        k_(stages, LaneTable(lanes.packs, lanes.width)),
        bulges_(lanes.packs, 3 * dimension_),
        gathered_(lanes.packs, 2 * dimension_),
        scale_(lanes.packs),
        stage_time_(lanes.packs) {
    traits_.cost = cost_of_control(lanes) + cost();
    for (std::size_t k = 0; k < places_.size(); ++k) {
      if (places_[k].row == places_[k].column) diagonal_[places_[k].row] = k;
      if (places_[k].column == dimension_) by_time_.push_back(k);
    }
  }

  void attempt(LaneTable& error) override {
    linearise();
    [this]<std::size_t... stage>(std::index_sequence<stage...>) { (take_stage<stage>(), ...); }
    (std::make_index_sequence<stages>());
    const Pack* last = k_.back()[0];
    Pack *values = lanes_.values[0], *estimate = error[0];
    for (std::size_t i = 0, size = lanes_.packs * lanes_.width; i < size; ++i) {
      values[i] += last[i];
      estimate[i] = last[i];
    }
    weigh_errors(error);
    // Otherwise the step has passed over a mode that grows, such as the last moments of a blow-up.
    for (std::size_t pack = 0; pack < lanes_.packs; ++pack)
      *error[pack] = lu_.is_positive(factors_[pack]) ? *error[pack] : broadcast(HUGE_VAL);
  }

  void complete(LaneTable& /*error*/) override {
    for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
      for (std::size_t i = 0; i < dimension_; ++i) {
        const Pack change = lanes_.values[pack][i] - lanes_.previous_values[pack][i];
        const Pack* bulge = bulges_[pack] + 3 * i;
        lanes_.rises[pack][i] = change + bulge[0];
        lanes_.rises[pack][dimension_ + i] = change - (bulge[0] + bulge[1] + bulge[2]);
        lanes_.rises[pack][2 * dimension_ + i] = -bulge[2];
      }
    }
  }

  void write_controls(std::size_t pack, Pack* controls) override {
    const std::size_t width = lanes_.width;
    for (std::size_t i = 0; i < width; ++i) {
      const Pack change = lanes_.values[pack][i] - lanes_.previous_values[pack][i];
      const auto [b0, b1, b2] = bulge_of(pack * width + i);
      controls[i] = Pack{};
      controls[width + i] = 0.25 * (change + b0);
      controls[2 * width + i] = 0.5 * change + (1.0 / 3) * (b0 + 0.5 * b1);
      controls[3 * width + i] = 0.75 * change + 0.25 * (b0 + b1 + b2);
      controls[4 * width + i] = change;
    }
  }

  /// The diagonal is the one part of the Jacobian that does not depend on the variables' units.
  Pack stiffness(std::size_t pack) const override {
    Pack fastest{};
    for (std::size_t i = 0; i < dimension_; ++i) fastest = math::max(own_rate(pack, i), fastest);
    return fastest * (1 / rodas5p::gamma);
  }

  Pack damping(std::size_t pack, std::size_t variable) const override {
    return 1 / (1 + own_rate(pack, variable));
  }

 private:
  double cost() const {
    constexpr std::size_t terms_for_each_value = 12;
    const std::size_t vectors = 1 + lanes_.tangents;
    const std::size_t stage = field_.cost(lanes_.tangents) + terms_for_each_value * lanes_.width +
                              2 * vectors * lu_.entries() + 2 * lanes_.tangents * places_.size();
    return static_cast<double>((stages + 1) * stage + 2 * lu_.operations() + 3 * vectors * places_.size());
  }

  Pack own_rate(std::size_t pack, std::size_t variable) const {
    return diagonal_[variable] ? math::abs(jacobian_[pack][*diagonal_[variable]]) : Pack{};
  }

  /// Computes the matrices at the step's start, each times gamma h.
  void linearise() {
    const std::size_t packs = lanes_.packs;
    for (std::size_t pack = 0; pack < packs; ++pack) scale_[pack] = rodas5p::gamma * *lanes_.taken[pack];
    LaneInput input = lanes_.input();
    input.values = lanes_.previous_values[0];
    input.time = lanes_.previous_time[0];
    input.scale = scale_.data();
    field_.jacobian(input, jacobian_[0]);

    tangent_factors_ = &factors_;
    if (lanes_.may_be_deep && lanes_.tangents > 0) {
      if (!true_factors_) true_factors_.emplace(factors_);
      tangent_factors_ = &*true_factors_;
      lu_.factor(packs, jacobian_, *true_factors_);
    }
    if (lanes_.may_be_deep) slow_deep_rows();
    lu_.factor(packs, jacobian_, factors_);

    input.tangents = 1;
    input.values = gathered_[0];
    for (std::size_t tangent = 0; tangent < lanes_.tangents; ++tangent) {
      for (std::size_t pack = 0; pack < packs; ++pack) {
        const Pack* start = lanes_.previous_values[pack];
        std::copy_n(start, dimension_, gathered_[pack]);
        std::copy_n(start + (1 + tangent) * dimension_, dimension_, gathered_[pack] + dimension_);
      }
      field_.jacobian_change(input, changes_[tangent][0]);
    }
  }

  /// Makes the Jacobian that of the variables as the lanes hold them. The tangents stay those of the true
  /// ones.
  void slow_deep_rows() {
    const std::span<const std::size_t> candidates = lanes_.flow.self_limiting();
    for (std::size_t k = 0; k < places_.size(); ++k) {
      const auto [row, column] = places_[k];
      if (!std::ranges::binary_search(candidates, row)) continue;
      for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
        const Pack share = math::abs(lanes_.previous_values[pack][row]) * (1 / Lanes::deep);
        jacobian_[pack][k] *= share < 1 ? (row == column ? 2 * share : share) : broadcast(1);
      }
    }
  }

  template <std::size_t Count>
  Pack combination(const rodas5p::Row& weights, const std::array<const Pack*, stages>& k,
                   std::size_t i) const {
    Pack sum = weights[0] * k[0][i];
    for (std::size_t j = 1; j < Count; ++j) sum += weights[j] * k[j][i];
    return sum;
  }

  std::array<const Pack*, stages> increments() const {
    std::array<const Pack*, stages> k;
    for (std::size_t j = 0; j < stages; ++j) k[j] = k_[j][0];
    return k;
  }

  std::array<Pack, 3> bulge_of(std::size_t i) const {
    const std::array<const Pack*, stages> k = increments();
    return {combination<stages>(rodas5p::bulge[0], k, i), combination<stages>(rodas5p::bulge[1], k, i),
            combination<stages>(rodas5p::bulge[2], k, i)};
  }

  void evaluate(const Pack* values, std::size_t tangents, double fraction, Pack* scaled_slopes) {
    for (std::size_t pack = 0; pack < lanes_.packs; ++pack)
      stage_time_[pack] = *lanes_.previous_time[pack] + fraction * *lanes_.taken[pack];
    LaneInput input = lanes_.input();
    input.tangents = tangents;
    input.values = values;
    input.time = stage_time_.data();
    input.scale = scale_.data();
    lanes_.evaluate(input, scaled_slopes);
  }

  /// The lanes' values hold the stage's state.
  template <std::size_t Stage>
  void take_stage() {
    const std::size_t packs = lanes_.packs, width = lanes_.width, size = packs * width;
    const std::array<const Pack*, stages> k = increments();
    const Pack* start = lanes_.previous_values[0];
    Pack *state = lanes_.values[0], *right = k_[Stage][0];
    if constexpr (Stage == 0) {
      for (std::size_t pack = 0; pack < packs; ++pack) {
        for (std::size_t i = 0; i < width; ++i)
          right[pack * width + i] = scale_[pack] * lanes_.previous_slopes[pack][i];
      }
    } else {
      for (std::size_t i = 0; i < size; ++i) {
        if constexpr (Stage < rodas5p::a.size()) {
          state[i] = start[i] + combination<Stage>(rodas5p::a[Stage], k, i);
        } else {
          state[i] += k[Stage - 1][i];
        }
      }
      evaluate(state, lanes_.tangents, rodas5p::nodes[Stage], right);
      for (std::size_t i = 0; i < size; ++i)
        right[i] += rodas5p::gamma * combination<Stage>(rodas5p::c[Stage], k, i);
    }
    solve_stage(right, rodas5p::d[Stage]);
  }

  void solve_stage(Pack* right, double time_weight) {
    const std::size_t packs = lanes_.packs, width = lanes_.width;
    const auto add_time_column = [&](const LaneTable& matrix, Pack* vectors) {
      for (const std::size_t k : by_time_) {
        for (std::size_t pack = 0; pack < packs; ++pack)
          vectors[pack * width + places_[k].row] += time_weight * *lanes_.taken[pack] * matrix[pack][k];
      }
    };
    add_time_column(jacobian_, right);
    lu_.solve(packs, factors_, right, width);
    for (std::size_t tangent = 0; tangent < lanes_.tangents; ++tangent) {
      Pack* vectors = right + (1 + tangent) * dimension_;
      add_time_column(changes_[tangent], vectors);
      for (std::size_t pack = 0; pack < packs; ++pack) {
        const Pack* change = changes_[tangent][pack];
        // The time's column comes last.
        for (std::size_t k = 0; k < places_.size() - by_time_.size(); ++k)
          vectors[pack * width + places_[k].row] += change[k] * right[pack * width + places_[k].column];
      }
      lu_.solve(packs, *tangent_factors_, vectors, width);
    }
  }

  /// A fast variable that only follows the others is exact at the end of any step, however long, and the
  /// estimate says nothing of the way there. The dense output's defect does, once the matrix has turned it
  /// into an error.
  const Pack* interior_error() {
    // Off the middle, where an error that is odd would vanish.
    constexpr double s = 0.4;
    const std::size_t packs = lanes_.packs, size = packs * dimension_;
    Pack *state = gathered_[0], *defect = state + size;
    for (std::size_t pack = 0; pack < packs; ++pack) {
      for (std::size_t i = 0; i < dimension_; ++i) {
        const std::array<Pack, 3> b = bulge_of(pack * lanes_.width + i);
        std::ranges::copy(b, bulges_[pack] + 3 * i);
        const Pack start = lanes_.previous_values[pack][i];
        state[pack * dimension_ + i] =
            start + s * (lanes_.values[pack][i] - start + (1 - s) * (b[0] + s * (b[1] + s * b[2])));
      }
    }
    evaluate(state, 0, s, defect);
    for (std::size_t pack = 0; pack < packs; ++pack) {
      for (std::size_t i = 0; i < dimension_; ++i) {
        const Pack* b = bulges_[pack] + 3 * i;
        const Pack rise = lanes_.values[pack][i] - lanes_.previous_values[pack][i] + (1 - 2 * s) * b[0] +
                          s * (2 - 3 * s) * b[1] + s * s * (3 - 4 * s) * b[2];
        defect[pack * dimension_ + i] -= rodas5p::gamma * rise;
      }
    }
    lu_.solve(packs, factors_, defect, dimension_);
    return defect;
  }

  /// What is left of an error after the next step's damping adds up along the orbit. The rest, and the error
  /// within the step, are soon forgotten and may be larger.
  void weigh_errors(LaneTable& error) {
    constexpr double weight_of_passing = 0.03;
    const Pack* interior = interior_error();
    lu_.solve(lanes_.packs, factors_, error[0], lanes_.width);
    for (std::size_t pack = 0; pack < lanes_.packs; ++pack) {
      for (std::size_t i = 0; i < dimension_; ++i) {
        const Pack passing = math::abs(k_.back()[pack][i]) + math::abs(interior[pack * dimension_ + i]);
        error[pack][i] = math::abs(error[pack][i]) + weight_of_passing * passing;
      }
    }
  }

  Lanes& lanes_;
  const equations::Field& field_;
  std::size_t dimension_;
  std::span<const equations::MatrixPlace> places_;
  SparseLu lu_;
  /// Indices into the places.
  std::vector<std::optional<std::size_t>> diagonal_;
  std::vector<std::size_t> by_time_;
  LaneTable jacobian_, factors_;
  /// Of the Jacobian before `slow_deep_rows`.
  std::optional<LaneTable> true_factors_;
  const LaneTable* tangent_factors_ = nullptr;
  /// The Jacobian's derivative along each tangent.
  std::vector<LaneTable> changes_;
  std::vector<LaneTable> k_;
  LaneTable bulges_, gathered_;
  std::vector<Pack> scale_, stage_time_;
};

}  // namespace

std::unique_ptr<Stepper> make_rosenbrock(Lanes& lanes, const equations::Field& field) {
  return field.has_jacobian() ? std::make_unique<Rosenbrock>(lanes, field) : nullptr;
}

}  // namespace dynasweep::dynamics
