#include "nets/lenn/objective.hpp"

#include <array>
#include <cmath>
#include <vector>

#include "dynasweep/optim/lanes.hpp"

// A network is a polynomial. Collecting its coefficients in u = 2 s - 1 once, and evaluating that at the
// points, takes a tenth of the work of running every neuron's recurrence at every point.

namespace dynasweep::nets {
namespace {

/// L_p(b + y) is the sum over k of y^k b^((p - k) % 2) times a polynomial in b^2. Its coefficient of b^(2 m)
/// is at [p][k][m].
constexpr auto shifted_legendre = [] {
  using Row = std::array<long double, max_neurons>;
  std::array<Row, max_neurons> monomials{Row{1}, Row{0, 1}};
  for (std::size_t p = 1; p + 1 < max_neurons; ++p) {
    for (std::size_t j = 0; j <= p + 1; ++j) {
      const long double raised = j > 0 ? monomials[p][j - 1] : 0;
      monomials[p + 1][j] = ((2 * p + 1) * raised - p * monomials[p - 1][j]) / (p + 1);
    }
  }
  std::array<std::array<std::array<double, max_neurons / 2>, max_neurons>, max_neurons> table{};
  for (std::size_t p = 0; p < max_neurons; ++p) {
    for (std::size_t j = p % 2; j <= p; j += 2) {
      long double binomial = 1;
      for (std::size_t k = 0; k <= j; binomial = binomial * (j - k) / (k + 1), ++k) {
        table[p][k][(j - k) / 2] = static_cast<double>(monomials[p][j] * binomial);
      }
    }
  }
  return table;
}();

template <std::size_t Capacity>
using Polynomial = std::array<Pack, Capacity>;

/// Adds the powers from `Lowest` up of phi L_Degree(b + w u).
template <std::size_t Degree, std::size_t Lowest, std::size_t Capacity>
[[gnu::always_inline]] inline void add_neuron(Pack phi, Pack w, Pack b, Polynomial<Capacity>& sum) {
  const Pack b2 = b * b;
  const Pack w2 = w * w;
  // phi w^k for the next even and odd k, with the odd power of b where the degree leaves one.
  std::array<Pack, 2> factors{phi, phi * w};
  factors[1 - Degree % 2] *= b;
#pragma GCC unroll 32
  for (std::size_t k = 0; k <= Degree; ++k) {
    const auto& coefficients = shifted_legendre[Degree][k];
    const std::size_t top = (Degree - k) / 2;
    Pack value = broadcast(coefficients[top]);
#pragma GCC unroll 16
    for (std::size_t m = top; m > 0; --m) value = value * b2 + coefficients[m - 1];
    if (k >= Lowest) sum[k] += factors[k % 2] * value;
    factors[k % 2] *= w2;
  }
}

/// u^k for each k at one point, and the derivatives of those.
template <std::size_t Capacity>
struct Powers {
  explicit Powers(double u) {
    values[0] = 1;
    for (std::size_t k = 1; k < Capacity; ++k) {
      values[k] = values[k - 1] * u;
      slopes[k] = static_cast<double>(k) * values[k - 1];
    }
  }

  std::array<double, Capacity> values{}, slopes{};
};

/// The even and odd parts of a polynomial and of its derivative, which give their values at u and -u.
struct Parts {
  Pack even, odd, even_slope, odd_slope;
};

template <std::size_t Capacity>
[[gnu::always_inline]] inline Parts parts_at(const Polynomial<Capacity>& c, const Powers<Capacity>& powers) {
  Parts parts{c[0], c[1] * powers.values[1], c[1], c[2] * powers.slopes[2]};
#pragma GCC unroll 32
  for (std::size_t k = 2; k < Capacity; ++k) {
    (k % 2 == 0 ? parts.even : parts.odd) += c[k] * powers.values[k];
    if (k > 2) (k % 2 == 0 ? parts.odd_slope : parts.even_slope) += c[k] * powers.slopes[k];
  }
  return parts;
}

/// For networks of up to `Capacity` neurons, of which the first `First` are not searched.
template <std::size_t Capacity, std::size_t First>
class Fitness final : public optim::Objective {
 public:
  explicit Fitness(const WindowProblem& problem) : problem_(problem), model_(problem.model) {}

  const optim::SearchSpace& space() const override { return model_.space; }

  std::unique_ptr<optim::LeastSquaresProblem> least_squares(std::span<const double> x) override {
    return lenn_least_squares(problem_, x);
  }

  Pack evaluate(const Pack* x) override {
    if (times_.empty()) prepare();
    Pack misses{};
    for (std::size_t variable = 0; variable < model_.dimension; ++variable) {
      misses += sample(variable, x + variable * 3 * model_.searched());
    }
    model_.evaluate(times_, states_.data(), slopes_.data());
    return problem_.penalty * misses + squared_residuals();
  }

 private:
  /// Left until a population needs it, since least squares alone does not.
  void prepare() {
    const Collocation& rule = model_.collocation;
    for (std::size_t point = 0; point < rule.points.size(); ++point) {
      times_.push_back(broadcast(problem_.t_start + problem_.length() * rule.points[point]));
      if (point < rule.points.size() / 2) powers_.emplace_back(2 * rule.points[point] - 1);
      for (const double speed : problem_.speeds)
        root_weights_.push_back(std::sqrt(rule.weights[point]) / speed);
    }
    for (auto* buffer : {&states_, &rates_, &slopes_}) buffer->resize(root_weights_.size());
    for (const double speed : problem_.speeds) {
      for (const Neuron& radius : model_.radii) {
        radii_.push_back({problem_.length() * speed * radius.phi, radius.omega / 2, radius.beta});
      }
    }
  }

  template <std::size_t Degree>
  [[gnu::always_inline]] void add_neurons_from(const Pack* x, const Neuron* radii,
                                               Polynomial<Capacity>& sum) const {
    if constexpr (Degree < Capacity) {
      if (Degree >= model_.neurons) return;
      const Neuron& radius = radii[Degree];
      const Pack w = model_.centre.omega / 2 + radius.omega * x[1];
      const Pack b = w + (model_.centre.beta + radius.beta * x[2]);
      add_neuron<Degree, First>(radius.phi * x[0], w, b, sum);
      add_neurons_from<Degree + 1>(x + 3, radii, sum);
    }
  }

  /// Writes one variable and its derivative by u at all points. Returns its squared error at the start.
  Pack sample(std::size_t variable, const Pack* x) {
    Polynomial<Capacity> c{};
    add_neurons_from<First>(x, &radii_[variable * model_.neurons], c);
    std::array<Pack, 2> sums{};
#pragma GCC unroll 32
    for (std::size_t k = First; k < Capacity; ++k) sums[k % 2] += c[k];
    const Pack miss = (sums[0] - sums[1]) + (problem_.offsets[variable] - problem_.initial[variable]);
    c[0] = problem_.offsets[variable] + (First > 0 ? -miss : c[0]);

    const std::size_t dimension = model_.dimension;
    Pack* states = states_.data();
    Pack* rates = rates_.data();
    std::size_t early = variable;
    std::size_t late = states_.size() - dimension + variable;
    for (const Powers<Capacity>& powers : powers_) {
      const Parts parts = parts_at(c, powers);
      states[early] = parts.even + parts.odd;
      states[late] = parts.even - parts.odd;
      rates[early] = parts.even_slope + parts.odd_slope;
      rates[late] = parts.even_slope - parts.odd_slope;
      early += dimension;
      late -= dimension;
    }
    if (early == late) {
      states[early] = c[0];
      rates[early] = c[1];
    }
    return First > 0 ? Pack{} : miss * miss;
  }

  Pack squared_residuals() const {
    const double u_per_time = 2 / problem_.length();
    return optim::sum_of_squares(rates_.size(), [&](std::size_t index) {
      return root_weights_[index] * (u_per_time * rates_[index] - slopes_[index]);
    });
  }

  const WindowProblem& problem_;
  const LennModel& model_;
  /// For the points before the middle; those after it mirror them.
  std::vector<Powers<Capacity>> powers_;
  /// For each variable and neuron, with the variable's scale in phi, and omega per unit of u.
  std::vector<Neuron> radii_;
  std::vector<Pack> times_;
  /// For each point and variable.
  std::vector<Pack> states_, rates_, slopes_;
  std::vector<double> root_weights_;
};

template <std::size_t Capacity>
std::unique_ptr<optim::Objective> fitness_within(const WindowProblem& problem) {
  if (problem.model.first_searched() == 0) return std::make_unique<Fitness<Capacity, 0>>(problem);
  return std::make_unique<Fitness<Capacity, 1>>(problem);
}

}  // namespace

std::unique_ptr<optim::Objective> lenn_objective(const WindowProblem& problem) {
  // With a fixed capacity the coefficients stay in registers.
  if (problem.model.neurons <= 10) return fitness_within<10>(problem);
  if (problem.model.neurons <= 16) return fitness_within<16>(problem);
  return fitness_within<max_neurons>(problem);
}

}  // namespace dynasweep::nets
