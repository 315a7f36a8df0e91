#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "nets/lenn/objective.hpp"

namespace dynasweep::nets {
namespace {

double sum_of_lanes(Pack values) {
  for (std::size_t half = pack_width / 2; half > 0; half /= 2) {
    for (std::size_t lane = 0; lane < half; ++lane) values[lane] += values[lane + half];
  }
  return values[0];
}

/// With B and D the values and slopes of the neurons at the points, and A = df/dx in scaled units, the column
/// of J for neuron p of variable v is D - A_vv B in that variable's rows and -A_rv B in the rows of another.
/// J'J is summed over r first, so J is never formed.
class WindowLeastSquares final : public optim::LeastSquaresProblem {
 public:
  WindowLeastSquares(const WindowProblem& problem, std::span<const double> x)
      : problem_(problem),
        model_(problem.model),
        dimension_(model_.dimension),
        searched_(model_.searched()),
        packs_(packs_for(model_.collocation.points.size())),
        times_(packs_),
        weights_(packs_),
        values_(packs_ * dimension_ * searched_),
        rates_(values_.size()),
        at_start_(dimension_ * searched_),
        states_(packs_ * dimension_),
        slopes_(states_.size()),
        residuals_(states_.size()),
        misses_(dimension_),
        seeds_(states_.size() * (1 + dimension_)),
        jacobians_(seeds_.size()) {
    // Spare lanes repeat the last point, with no weight.
    const Collocation& rule = model_.collocation;
    std::vector<Pack> points(packs_, broadcast(rule.points.back()));
    for (std::size_t point = 0; point < rule.points.size(); ++point) {
      points[point / pack_width][point % pack_width] = rule.points[point];
      weights_[point / pack_width][point % pack_width] = rule.weights[point];
    }
    for (std::size_t pack = 0; pack < packs_; ++pack) {
      times_[pack] = problem.t_start + problem.length() * points[pack];
      for (std::size_t variable = 0; variable < dimension_; ++variable) {
        seeds_[tangent_index(pack, variable, variable)] = broadcast(scale(variable));
      }
    }
    for (std::size_t unknown = 0; unknown < at_start_.size(); ++unknown) tabulate(unknown, x, points);
  }

  double cost(std::span<const double> x) override {
    double missed = 0;
    for (std::size_t variable = 0; variable < dimension_; ++variable) {
      const std::size_t first = variable * searched_;
      for (std::size_t pack = 0; pack < packs_; ++pack) {
        Pack value{};
        Pack rate{};
        for (std::size_t unknown = first + searched_; unknown-- > first;) {
          value += x[unknown] * values_[unknown * packs_ + pack];
          rate += x[unknown] * rates_[unknown * packs_ + pack];
        }
        states_[pack * dimension_ + variable] = problem_.offsets[variable] + scale(variable) * value;
        residuals_[pack * dimension_ + variable] = rate;
      }
      double& miss = misses_[variable] = problem_.offsets[variable] - problem_.initial[variable];
      for (std::size_t unknown = first; unknown < first + searched_; ++unknown)
        miss += x[unknown] * at_start_[unknown];
      missed += miss * miss;
    }
    model_.evaluate(times_, states_.data(), slopes_.data());
    Pack total{};
    for (std::size_t pack = 0, index = 0; pack < packs_; ++pack) {
      for (std::size_t variable = 0; variable < dimension_; ++variable, ++index) {
        residuals_[index] -= slopes_[index] * (1 / problem_.speeds[variable]);
        total += weights_[pack] * residuals_[index] * residuals_[index];
      }
    }
    return sum_of_lanes(total) + problem_.penalty * missed;
  }

  void linearise(std::span<const double> /*x*/, std::span<double> gradient,
                 std::span<double> normal) override {
    differentiate();
    for (std::size_t variable = 0; variable < dimension_; ++variable) {
      model_.stop.throw_if_requested();
      write_gradient(variable, gradient);
      for (std::size_t other = variable; other < dimension_; ++other) write_block(variable, other, normal);
    }
  }

 private:
  static constexpr std::size_t max_packs = packs_for(max_neurons + 1);
  using AtPoints = std::array<Pack, max_packs>;

  double scale(std::size_t variable) const { return problem_.length() * problem_.speeds[variable]; }

  /// Where the derivative of f_row with respect to a variable stands.
  std::size_t tangent_index(std::size_t pack, std::size_t row, std::size_t variable) const {
    return (pack * (1 + dimension_) + 1 + variable) * dimension_ + row;
  }
  Pack jacobian(std::size_t pack, std::size_t row, std::size_t variable) const {
    return jacobians_[tangent_index(pack, row, variable)];
  }

  void tabulate(std::size_t unknown, std::span<const double> x, const std::vector<Pack>& points) {
    const std::size_t degree = model_.first_searched() + unknown % searched_;
    const Neuron neuron = model_.neuron_at(degree, &x[3 * unknown]);
    const double radius = model_.radii[degree].phi;
    const double start = radius * legendre_derivatives<0>(degree, neuron.beta)[0];
    // A constant neuron that is not searched cancels the others at the start.
    const double cancelled = model_.first_searched() > 0 ? start : 0;
    at_start_[unknown] = scale(unknown / searched_) * (start - cancelled);
    for (std::size_t pack = 0; pack < packs_; ++pack) {
      const auto terms = legendre_derivatives<1>(degree, neuron.omega * points[pack] + neuron.beta);
      values_[unknown * packs_ + pack] = radius * terms[0] - cancelled;
      rates_[unknown * packs_ + pack] = radius * neuron.omega * terms[1];
    }
  }

  void differentiate() {
    const std::size_t stride = dimension_ * (1 + dimension_);
    for (std::size_t pack = 0; pack < packs_; ++pack) {
      std::copy_n(&states_[pack * dimension_], dimension_, &seeds_[pack * stride]);
    }
    model_.evaluate(times_, seeds_.data(), jacobians_.data(), dimension_);
    for (std::size_t row = 0; row < dimension_; ++row) {
      const double inverse_speed = 1 / problem_.speeds[row];
      for (std::size_t index = row; index < jacobians_.size(); index += dimension_)
        jacobians_[index] *= inverse_speed;
    }
  }

  /// The sum over the points of on_value B + on_rate D, for one unknown.
  double project(std::size_t unknown, const AtPoints& on_value, const AtPoints& on_rate) const {
    Pack sum{};
    for (std::size_t pack = 0; pack < packs_; ++pack) {
      sum +=
          on_value[pack] * values_[unknown * packs_ + pack] + on_rate[pack] * rates_[unknown * packs_ + pack];
    }
    return sum_of_lanes(sum);
  }

  void write_gradient(std::size_t variable, std::span<double> gradient) const {
    AtPoints on_value;
    AtPoints on_rate;
    for (std::size_t pack = 0; pack < packs_; ++pack) {
      const Pack* residuals = &residuals_[pack * dimension_];
      Pack pulled{};
      for (std::size_t row = 0; row < dimension_; ++row)
        pulled -= jacobian(pack, row, variable) * residuals[row];
      on_value[pack] = weights_[pack] * pulled;
      on_rate[pack] = weights_[pack] * residuals[variable];
    }
    for (std::size_t unknown = variable * searched_; unknown < (variable + 1) * searched_; ++unknown) {
      gradient[unknown] =
          project(unknown, on_value, on_rate) + problem_.penalty * at_start_[unknown] * misses_[variable];
    }
  }

  /// The columns of one variable, in the rows of another that is not before it.
  void write_block(std::size_t variable, std::size_t other, std::span<double> normal) const {
    AtPoints product;
    for (std::size_t pack = 0; pack < packs_; ++pack) {
      product[pack] = Pack{};
      for (std::size_t row = 0; row < dimension_; ++row) {
        product[pack] += jacobian(pack, row, variable) * jacobian(pack, row, other);
      }
    }
    const double same = variable == other ? 1 : 0;
    for (std::size_t column = variable * searched_; column < (variable + 1) * searched_; ++column) {
      AtPoints on_value;
      AtPoints on_rate;
      for (std::size_t pack = 0; pack < packs_; ++pack) {
        const Pack value = weights_[pack] * values_[column * packs_ + pack];
        const Pack rate = weights_[pack] * rates_[column * packs_ + pack];
        on_value[pack] = product[pack] * value - jacobian(pack, variable, other) * rate;
        on_rate[pack] = same * rate - jacobian(pack, other, variable) * value;
      }
      const double on_start = same * problem_.penalty * at_start_[column];
      for (std::size_t row = std::max(column, other * searched_); row < (other + 1) * searched_; ++row) {
        normal[row + column * at_start_.size()] = project(row, on_value, on_rate) + on_start * at_start_[row];
      }
    }
  }

  const WindowProblem& problem_;
  const LennModel& model_;
  std::size_t dimension_;
  std::size_t searched_;
  std::size_t packs_;
  std::vector<Pack> times_, weights_;
  /// B and D: for each unknown, its packs of points.
  std::vector<Pack> values_, rates_;
  /// What each unknown adds to its variable at the start.
  std::vector<double> at_start_;
  /// From the last `cost`: for each pack of points, its variables.
  std::vector<Pack> states_, slopes_, residuals_;
  std::vector<double> misses_;
  /// In the layout of System::evaluate, with a tangent for each variable.
  std::vector<Pack> seeds_, jacobians_;
};

}  // namespace

std::unique_ptr<optim::LeastSquaresProblem> lenn_least_squares(const WindowProblem& problem,
                                                               std::span<const double> x) {
  return std::make_unique<WindowLeastSquares>(problem, x);
}

}  // namespace dynasweep::nets
